package parse

import (
	"slices"
	"testing"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		sql    string
		code   pgerr.Code
		offset int
	}{
		{"select 'é' form t", pgerr.SyntaxError, 18},
		{"select 1\x00; drop table t", pgerr.CharacterNotInRepertoire, 0},
		{"select '\xff'", pgerr.CharacterNotInRepertoire, 0},
		{"create table t (a int) distributed by ()", pgerr.SyntaxError, 40},
		{"create table t (a int) distributed by (é) x", pgerr.SyntaxError, 44},
		{"select 1 distributed by (a)", pgerr.SyntaxError, 22},
		{"create external web table t (a int) execute 'ls'", pgerr.FeatureNotSupported, 37},
	} {
		_, err := Script(c.sql)
		if !pgerr.Is(err, c.code) || pgerr.From(err).Offset != c.offset {
			t.Errorf("%q: got %#v, want %s at %d", c.sql, err, c.code, c.offset)
		}
	}
}

const greenplumScript = `
	create table a (x int encoding (compresstype=zlib), "Y" int) with (orientation=row) distributed by (X, "Y");
	select 'distributed randomly';
	create temp table b as select * from a distributed replicated;
	alter table a set distributed randomly;
	alter table a set with (reorganize=true) distributed by (x)`

func TestGreenplumClauses(t *testing.T) {
	statements, err := Script(greenplumScript)
	if err != nil {
		t.Fatal(err)
	}
	want := []*Distribution{{Columns: []string{"x", "Y"}}, nil, {Replicated: true}, {}, {Columns: []string{"x"}}}
	if len(statements) != len(want) {
		t.Fatalf("got %d statements", len(statements))
	}
	for i, s := range statements {
		got := s.Distribution
		if (got == nil) != (want[i] == nil) || got != nil && (got.Replicated != want[i].Replicated || !slices.Equal(got.Columns, want[i].Columns)) {
			t.Errorf("%s: got %+v, want %+v", s.Text(), got, want[i])
		}
	}
}

func TestClausesAreNotOptions(t *testing.T) {
	statements, err := Script("create incremental materialized view v as select 1; copy t from stdin segment reject limit 5 rows")
	if err != nil {
		t.Fatal(err)
	}
	view, load := statements[0], statements[1]
	if !view.Incremental || view.RejectLimit != nil || view.Node.GetCreateTableAsStmt().Into.Options != nil {
		t.Errorf("got %+v", view)
	}
	if load.Incremental || *load.RejectLimit != (RejectLimit{Count: 5}) || load.Node.GetCopyStmt().Options != nil {
		t.Errorf("got %+v", load)
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{"a1": "a1", "A": `"A"`, "select": `"select"`, "int": `"int"`, "name": "name", `a"b`: `"a""b"`} {
		if got := Quote(name); got != want {
			t.Errorf("Quote(%q) = %s, want %s", name, got, want)
		}
		if back, _ := SplitNames("S . "+want, '.'); !slices.Equal(back, []string{"s", name}) {
			t.Errorf("SplitNames of %s = %q", want, back)
		}
	}
}

func FuzzScript(f *testing.F) {
	f.Add(greenplumScript)
	f.Add(`create readable external web temp table t (a numeric(3), like u) location ('a|', E'\\') on all format 'csv' (header delimiter as ';',
		null='' force not null a, "B" fill missing fields) options () encoding 'utf8' log errors segment reject limit 5 percent; drop external table t`)
	f.Add(`create writable external table t (a int) location ('a') format 'text' (force quote *) distributed by (a); copy t to stdout (format json)`)
	f.Add(`create table t (a int, b text) partition by range (a) subpartition by list (b) subpartition template (values ('x', null))
		(start (1) end (5) inclusive every (1), partition p end (9), default partition d)`)
	f.Fuzz(func(t *testing.T, sql string) {
		if _, err := Script(sql); pgerr.Is(err, pgerr.InternalError) {
			t.Fatal(err)
		}
	})
}
