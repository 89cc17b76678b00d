package crash

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// plant writes a row of integers straight to storage, past every constraint. Zero stands for NULL.
func plant(t *testing.T, store *storage.Store, name string, values ...int64) {
	table, row := store.Catalog().Relation(catalog.BootstrapSchema, name).(*catalog.Table), &vector.Batch{Rows: 1}
	for _, value := range values {
		row.Columns = append(row.Columns, &vector.Vector{Words: []int64{value}, Nulls: []bool{value == 0}})
	}
	txn := store.Begin()
	_, err := txn.Insert(t.Context(), table, row, nil)
	if err = errors.Join(err, txn.Commit(t.Context())); err != nil {
		t.Fatal(err)
	}
}

func TestCheckFindsBrokenRules(t *testing.T) {
	b := &bank{t: t, dir: t.TempDir()}
	server, err := gpgo.Start(gpgo.Config{Dir: b.dir})
	b.must(err)
	conn, err := pgx.Connect(t.Context(), server.URL())
	b.must(err)
	_, err = conn.Exec(t.Context(), `
		CREATE TABLE sound (a int PRIMARY KEY);
		CREATE TABLE primary_key (a int PRIMARY KEY);
		CREATE TABLE expression (a int); CREATE UNIQUE INDEX ON expression (abs(a));
		CREATE TABLE partial (a int); CREATE UNIQUE INDEX ON partial (a) WHERE a > 0;
		CREATE TABLE keyed (a int) WITH (record_key = a);
		CREATE TABLE child (a int REFERENCES sound);
		CREATE TABLE not_null (a int NOT NULL);
		INSERT INTO primary_key VALUES (1); INSERT INTO expression VALUES (-1); INSERT INTO partial VALUES (1); INSERT INTO keyed VALUES (1)`)
	b.must(errors.Join(err, conn.Close(t.Context()), server.Close()))

	store, err := storage.Open(b.dir, storage.Options{})
	b.must(err)
	b.must(store.Checkpoint(t.Context())) // so that each duplicate lies in another part than the first row
	for _, name := range []string{"primary_key", "expression", "partial", "keyed", "child"} {
		plant(t, store, name, 1)
	}
	plant(t, store, "not_null", 0)
	plant(t, store, "sound", 2)
	b.must(store.Close())

	report, err := session.Check(t.Context(), b.dir)
	b.must(err)
	var got []string
	for _, problem := range report.Problems {
		table, _, _ := strings.Cut(problem.Error(), ":")
		got = append(got, table+" "+string(pgerr.From(problem).Code))
	}
	want := []string{
		`table "primary_key" 23505`, `table "expression" 23505`, `table "partial" 23505`, `table "keyed" 23505`, `table "child" 23503`, `table "not_null" 23502`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q from %v", got, report.Problems)
	}
}
