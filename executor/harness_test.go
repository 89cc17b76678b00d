package executor_test

import (
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/executor"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/spill"
)

// database runs statements without a session, so that tests can reach every option.
type database struct {
	t        *testing.T
	dir      string
	store    *storage.Store
	segments int
	spillDir string
	spill    *spill.Dir
}

// config is what must never change an answer.
type config struct {
	motion  optimizer.MotionChoice
	without []string
	depth   int
	memory  int64
	params  []int64
	// source has the rows of any view without a query.
	source logical.RowSource
	// stop, if set, is asked before each batch whether the client goes away.
	stop func(cancel func()) bool
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newDatabase(t *testing.T, segments int) *database {
	db := &database{t: t, dir: t.TempDir(), spillDir: t.TempDir()}
	db.spill = must(spill.OpenDir(vfs.Default, db.spillDir))
	db.restart(segments)
	t.Cleanup(db.close)
	return db
}

func (db *database) close() {
	if err := db.store.Close(); err != nil {
		db.t.Error(err)
	}
}

func (db *database) restart(segments int) {
	if db.store != nil {
		db.close()
	}
	db.store, db.segments = must(storage.Open(db.dir, storage.Options{Segments: segments})), segments
}

// create makes a table from "name type" pairs. A hashed one is distributed by its first column.
func (db *database) create(name string, kind catalog.DistributionKind, columns ...string) {
	table := &catalog.Table{
		Header:       db.header(name),
		Distribution: catalog.Distribution{Kind: kind},
	}
	if kind == catalog.Hashed {
		table.Distribution.Keys = []catalog.ColumnID{1}
	}
	for i, column := range columns {
		name, typeName, _ := strings.Cut(column, " ")
		t, _ := types.ByName(typeName)
		table.Columns = append(table.Columns, catalog.Column{ID: catalog.ColumnID(i + 1), Name: name, Type: t})
	}
	db.put(table)
}

func (db *database) header(name string) catalog.Header {
	return catalog.Header{OID: db.store.NewOID(), Database: catalog.BootstrapDatabase, Schema: catalog.BootstrapSchema, Name: name}
}

func (db *database) put(o catalog.Object) {
	txn := db.store.Begin()
	must(0, txn.Put(db.t.Context(), o))
	must(0, txn.Commit(db.t.Context()))
}

// env is the binder's and the functions' view of a transaction.
type env struct {
	*storage.Txn
	source logical.RowSource
}

func (e env) Scope() *catalog.Scope {
	c := e.Catalog()
	return &catalog.Scope{Catalog: c, System: &catalog.Catalog{}, Database: c.Database("postgres"), Path: []string{"public"}, MayUse: func(*catalog.Schema) bool { return true }}
}

func (e env) Lock(relation catalog.OID, _ bind.Access) error {
	return e.LockTable(context.Background(), relation, storage.RowExclusive, storage.Wait)
}
func (env) Context() context.Context { return context.Background() }
func (env) Files() bind.Files        { return nil }

func (e env) Source(catalog.Object) logical.RowSource { return e.source }
func (env) Format() *types.Format                     { return types.DefaultFormat() }

type outcome struct {
	rows    []string
	plan    *plan.Plan
	profile *plan.Profile
}

func (o outcome) explain() string {
	return strings.Join(o.plan.Explain(plan.ExplainOptions{Profile: o.profile}), "\n")
}

// try runs a statement, and checks that it leaves no memory reserved and no temporary file.
func (db *database) try(sql string, c config) (o outcome, err error) {
	ctx, cancel := context.WithCancel(db.t.Context())
	defer cancel()
	txn := db.store.Begin()
	defer txn.Rollback()
	options := executor.Options{Txn: txn, Env: env{txn, c.source}, Spill: db.spill, QueueDepth: c.depth, Memory: memory.NewBudget(1 << 30)}
	if c.memory > 0 {
		options.Memory = memory.NewBudget(c.memory)
	}
	var params bind.Params
	for _, value := range c.params {
		params.Types, options.Params = append(params.Types, types.Int8), append(options.Params, types.IntValue(value))
	}
	bound, err := bind.Statement(env{txn, c.source}, must(parse.Script(sql))[0].Node, params)
	if err != nil {
		db.t.Fatalf("%s: %v", sql, err)
	}
	options.Snapshot = txn.Snapshot()
	defer options.Snapshot.Close()
	o.plan, err = optimizer.Optimize(ctx, bound.Query, optimizer.Options{Segments: db.segments, Stats: options.Snapshot.Stats, Env: env{txn, c.source}, Motion: c.motion, Disabled: c.without})
	if err != nil {
		return o, err
	}

	o.profile = plan.NewProfile(o.plan, db.segments)
	options.Profile = o.profile
	run := executor.Start(ctx, o.plan, options)
	o.rows, err = readRows(run, bound.Fields, func() bool { return c.stop != nil && c.stop(cancel) })
	run.Close()
	if used := options.Memory.Used(); used != 0 {
		db.t.Errorf("%s: %d bytes are still reserved", sql, used)
	}
	must(0, filepath.WalkDir(db.spillDir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			db.t.Errorf("%s: left the temporary file %s", sql, path)
		}
		return err
	}))
	if err == nil && c.stop == nil {
		err = txn.Commit(ctx)
	}
	return o, err
}

func readRows(run *executor.Run, fields []bind.Field, stop func() bool) (rows []string, _ error) {
	for format := types.DefaultFormat(); !stop(); {
		b, err := run.Next()
		if b == nil {
			return rows, err
		}
		for i := range b.Rows {
			var row []byte
			for j, v := range b.Columns {
				if value := v.Value(i, nil); !value.Null {
					row = fields[j].Type.Print(row, value, format)
				}
				row = append(row, '|')
			}
			rows = append(rows, strings.TrimSuffix(string(row), "|"))
		}
	}
	return rows, nil
}

func (db *database) run(sql string, c config) outcome {
	db.t.Helper()
	o, err := db.try(sql, c)
	if err != nil {
		db.t.Fatalf("%s: %#v", sql, err)
	}
	return o
}

func (db *database) exec(statements ...string) {
	db.t.Helper()
	for _, sql := range statements {
		db.run(sql, config{})
	}
}

func (db *database) expect(sql string, c config, want ...string) outcome {
	db.t.Helper()
	o := db.run(sql, c)
	if !slices.Equal(o.rows, want) {
		db.t.Errorf("%s\n got %.300q\nwant %.300q\n%s", sql, strings.Join(o.rows, "; "), strings.Join(want, "; "), o.explain())
	}
	return o
}

// requireNoWorkers fails if a goroutine of some statement stays behind.
func requireNoWorkers(t *testing.T) {
	t.Helper()
	var stacks string
	// One that has reported its end may still be on its way out.
	for range 500 {
		buf := make([]byte, 1<<20)
		if stacks = string(buf[:runtime.Stack(buf, true)]); !strings.Contains(stacks, "gpgo/executor.") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("goroutines are left:\n%s", stacks)
}
