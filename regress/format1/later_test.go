package format1

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/regress/frozen"
	"github.com/gpgo/gpgo/regress/rig"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage"
)

// reword edits a relation's stored query, to show how a release will meet what an earlier one stored.
func reword(t *testing.T, dir, relation string, oldAndNew ...string) {
	store, err := storage.Open(dir, storage.Options{})
	rig.Must(t, err)
	o, edit := catalog.Clone(store.Catalog().Relation(catalog.BootstrapSchema, relation)), strings.NewReplacer(oldAndNew...)
	query := catalog.Exprs(o)[0]
	query.SQL = edit.Replace(query.SQL)
	for i := range query.Names {
		query.Names[i].Name.Name = edit.Replace(query.Names[i].Name.Name)
	}
	txn := store.Begin()
	rig.Must(t, errors.Join(txn.Put(t.Context(), o), txn.Commit(t.Context()), store.Close()))
}

func answer(t *testing.T, dir, setup, query string) (text string) {
	frozen.Serve(t, dir, 2, func(url string) {
		frozen.Run(t, url, "postgres", setup)
		rig.Must(t, rig.Connect(t, url).QueryRow(t.Context(), query).Scan(&text))
	})
	return text
}

func TestStoredTextKeepsNamesThatBecomeBuiltIn(t *testing.T) {
	dir := t.TempDir()
	before := answer(t, dir, `
		create function own_function(int) returns int language sql return $1 * 10;
		create type own_type as enum ('x');
		create view v as select own_function(-1) as a, 'x'::own_type as b;`, "select v::text from v")
	reword(t, dir, "v", "own_function", "abs", "own_type", "uuid")
	if after := answer(t, dir, "", "select v::text from v"); before != "(-10,x)" || after != before {
		t.Errorf("the view gave %s, and then %s", before, after)
	}
}

func TestViewIsBuiltAgainUnderAnotherPlan(t *testing.T) {
	dir := t.TempDir()
	const state = "select concat_ws(' ', sum, builds) from v, gpgo_incremental_views"
	before := answer(t, dir, `
		create table t as select 10 as a, 200 as b;
		create incremental materialized view v as select sum(a - b) from t;
		insert into t values (1, 0);`, state)
	reword(t, dir, "v", "a - b", "b - a")
	if after := answer(t, dir, "insert into t values (0, 3000);", state); before != "-189 1" || after != "3189 2" {
		t.Errorf("the sum and the number of builds were %s, and then %s", before, after)
	}
}

// asFormat1 makes all definitions look as format 1 stored them: with no mark of exactness, bodies in strings and none of Greenplum's storage options.
func asFormat1(t *testing.T, dir string) {
	store, err := storage.Open(dir, storage.Options{})
	rig.Must(t, err)
	txn := store.Begin()
	for _, o := range catalog.All[catalog.Object](store.Catalog()) {
		if o.Head().Owner == catalog.DatabaseOwner { // the schema public was its database's owner's
			schema := catalog.Clone(o).Head()
			schema.Owner = store.Catalog().Object(schema.Database).Head().Owner
			schema.Grants = catalog.PublicSchemaGrants(schema.Owner)
			rig.Must(t, txn.Put(t.Context(), &catalog.Schema{Header: *schema}))
		}
		if o.Kind() != catalog.KindFunction && o.Kind() != catalog.KindTable && len(catalog.Exprs(o)) == 0 {
			continue
		}
		o = catalog.Clone(o)
		if table, ok := o.(*catalog.Table); ok {
			table.Options = slices.DeleteFunc(table.Options, catalog.IsStorageOption)
		}
		for _, e := range catalog.Exprs(o) {
			e.Exact = false
		}
		if f, ok := o.(*catalog.Function); ok {
			if f.Bound != nil {
				var texts []string
				for _, statement := range f.Bound.Statements {
					texts = append(texts, statement.SQL)
				}
				f.Body = strings.Join(texts, "; ")
			}
			f.Bound, f.Exact = nil, false
		}
		rig.Must(t, txn.Put(t.Context(), o))
	}
	rig.Must(t, errors.Join(txn.Commit(t.Context()), store.Close()))
}

func TestSuspectDefinitions(t *testing.T) {
	dir := t.TempDir()
	const list = "select coalesce(string_agg(name || ' ' || part, '; ' order by name, part), '') from gpgo_suspect_definitions"
	fresh := answer(t, dir, `
		create table t (p bool, q bool, n int, d bool default (not true is null),
			constraint doubtful check (p or q is not null), constraint sure check (p or n is not null));
		create view doubtful as select p and q in (false) as e from t;
		create view sure as select p and n in (1, 2) and n between 1 and 2 as e from t;
		create index i on t (n) where p is not distinct from q and n > 0;
		create domain flag as bool check (false or value is null);
		create function doubtful(a bool) returns bool return not a is null;
		create function sure(a int) returns bool return not a is null;
		create function quoted(a bool) returns bool language sql as 'select not a is null';`, list)
	if fresh != "" {
		t.Errorf("new definitions are suspect: %s", fresh)
	}
	asFormat1(t, dir)
	const kept = "public.flag constraint flag_check; public.i predicate; public.t constraint doubtful"
	const all = "doubtful(boolean) body; public.doubtful query; public.flag constraint flag_check; public.i predicate; public.t column d; public.t constraint doubtful"
	if got := answer(t, dir, "select doubtful(true), sure(1);", list); got != all {
		t.Errorf("got  %s\nwant %s", got, all)
	}
	remade := answer(t, dir, `
		create or replace view doubtful as select p and q in (false) as e from t;
		create or replace function doubtful(a bool) returns bool return (not a) is null;
		alter table t alter d set default (not true is null);`, list)
	if remade != kept {
		t.Errorf("got  %s\nwant %s", remade, kept)
	}
}
