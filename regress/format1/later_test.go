package format1

import (
	"errors"
	"strings"
	"testing"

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
	serve(t, dir, 2, func(url string) {
		run(t, url, "postgres", setup)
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
