package modify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
	"github.com/gpgo/gpgo/storage/usage"
)

// writer is the one way in which rows get into and out of a table. Its batches
// have a vector for each of the table's columns. It belongs to one goroutine.
type writer struct {
	*writers
	table  *catalog.Table
	target *logical.Target

	generated    []*eval.Expr
	checks       []check
	keys         []*uniqueKey
	indexes      []tableKey // which are computed only to raise their errors
	references   []*foreignKey
	referencedBy []*foreignKey
	// watched are the columns whose old values an update must see.
	watched []int
	// lenient treats an inserted duplicate as an updated one: a later delete may put it right.
	lenient bool
	// rights limits the writer of the table that the statement names. A foreign key's actions take no privilege.
	rights rights
	// policies bind that writer too, and merges says that its statement is a MERGE.
	policies policies
	merges   bool
	// cause is the statement or the action that is using the writer, and triggers are those that it fires, or nil.
	cause    *cause
	triggers *triggers

	// These are for a table in a tree of partitions.
	leafLink
	router       *router
	leaves       map[*partition.Node]*writer
	hasMovedRows bool
}

// check is a compiled logical.Check.
type check struct {
	logical.Check
	violated *eval.Expr
}

// addCheck takes one that reads the table's columns as row.
func (w *writer) addCheck(c logical.Check, row []logical.ColumnID) {
	w.checks = append(w.checks, check{c, eval.Compile(w.eval, &logical.Not{Arg: c.Expr}, row)})
}

// writers is an operator's writers: its own, and those that foreign keys reach.
type writers struct {
	*Statement
	txn  sharedTxn
	eval *eval.Context
	// keyEval is for the expressions of keys, which storage may evaluate while a writer has the turn.
	keyEval  *eval.Context
	byTarget map[*logical.Target]*writer
}

func newWriters(env Env) *writers {
	holder, ctx := env.Statement.turn.NewHolder(env.Eval.Ctx)
	return &writers{
		Statement: env.Statement,
		txn:       sharedTxn{env.Statement.txn, holder},
		eval:      env.Eval,
		keyEval:   &eval.Context{Ctx: ctx, Env: env.Eval.Env},
		byTarget:  map[*logical.Target]*writer{},
	}
}

func (ws *writers) writerOf(target *logical.Target) *writer {
	if ws.byTarget[target] == nil {
		ws.byTarget[target] = ws.newWriter(target)
	}
	return ws.byTarget[target]
}

func (ws *writers) newWriter(target *logical.Target) *writer {
	w := &writer{writers: ws, table: target.Table, target: target}
	if w.table.IsPartitioned() {
		return w
	}
	ws.writes(w.table)
	for _, e := range target.Generated {
		var compiled *eval.Expr
		if e != nil {
			compiled = eval.Compile(ws.eval, e, target.Row)
		}
		w.generated = append(w.generated, compiled)
	}
	for _, check := range target.Checks {
		w.addCheck(check, target.Row)
	}
	for i := range target.Keys {
		key := newUniqueKey(ws.keyEval, target, &target.Keys[i])
		w.keys = append(w.keys, key)
		w.watched = append(w.watched, key.columns...)
	}
	for i := range target.Indexes {
		w.indexes = append(w.indexes, indexKey(ws.keyEval, target, &target.Indexes[i]))
	}
	for _, bound := range target.References {
		fk := newForeignKey(ws, bound)
		w.references = append(w.references, fk)
		w.watched = append(w.watched, fk.child.columns...)
	}
	for _, bound := range target.ReferencedBy {
		fk := newForeignKey(ws, bound)
		fk.toParent = catalog.Positions(w.table, bound.Parent.Table)
		w.referencedBy = append(w.referencedBy, fk)
	}
	slices.Sort(w.watched)
	w.watched = slices.Compact(w.watched)
	return w
}

// rowError is a violation by one row of a batch, or the error of its trigger.
type rowError struct {
	row int
	err *pgerr.Error
}

func (e *rowError) Error() string { return e.err.Error() }

func (e *rowError) Unwrap() error { return e.err }

// renumbered makes an error about one of some rows name it as the batch that they came from does.
func renumbered(err error, rows []int32) error {
	if failure, ok := errors.AsType[*rowError](err); ok {
		failure.row = int(rows[failure.row])
	}
	return err
}

// naming fills in the fields that tell programs what was violated.
func (ws *writers) naming(err *pgerr.Error, table *catalog.Table, constraint string) *pgerr.Error {
	if schema := ws.txn.Catalog().Object(table.Schema); schema != nil {
		err.Schema = schema.Head().Name
	}
	err.Table = table.Name
	err.Constraint = constraint
	return err
}

// complete returns rows with their generated columns, if each passes the checks that need no other row.
func (w *writer) complete(rows *vector.Batch) (_ *vector.Batch, err error) {
	if w.generated != nil {
		given := rows
		rows = beside(rows)
		for i, e := range w.generated {
			if e == nil {
				continue
			}
			if rows.Columns[i], err = e.Eval(given); err != nil {
				return nil, err
			}
		}
	}
	marked := w.tombstones(rows)
	if marked == nil {
		return rows, w.check(rows)
	}
	if row := w.firstKeyless(rows); row >= 0 {
		return nil, &rowError{row, w.errKeyless()}
	}
	if live, _ := split(marked); len(live) > 0 {
		err = renumbered(w.check(gather(rows, live)), live)
	}
	return rows, err
}

func (w *writer) errKeyless() *pgerr.Error {
	return w.naming(pgerr.New(pgerr.NotNullViolation, `record key of relation "%s" is null`, w.table.Name), w.table, "")
}

// check returns the error of the first row that breaks a rule by itself.
func (w *writer) check(rows *vector.Batch) error {
	var first *rowError
	fail := func(row int, err *pgerr.Error) {
		if first == nil || row < first.row {
			first = &rowError{row, err}
		}
	}
	for i := range w.table.Columns {
		if column := &w.table.Columns[i]; column.NotNull && rows.Columns[i].HasNulls() {
			err := pgerr.New(pgerr.NotNullViolation,
				`null value in column "%s" of relation "%s" violates not-null constraint`, column.Name, w.table.Name)
			err.Column = column.Name
			fail(slices.Index(rows.Columns[i].Nulls, true), w.naming(err, w.table, ""))
		}
	}
	if row := w.firstKeyless(rows); row >= 0 {
		fail(row, w.errKeyless())
	}
	for _, c := range w.checks {
		failing, err := c.violated.Select(rows)
		if err != nil {
			return err
		}
		switch {
		case len(failing) == 0:
		case c.View != "":
			fail(int(failing[0]), pgerr.New(pgerr.WithCheckOptionViolation, `new row violates check option for view "%s"`, c.View))
		default:
			err := pgerr.New(pgerr.CheckViolation, `new row for relation "%s" violates check constraint "%s"`, w.table.Name, c.Name)
			fail(int(failing[0]), w.naming(err, w.table, c.Name))
		}
	}
	if first == nil {
		return w.checkIndexes(rows)
	}
	first.err = w.withFailingRow(first.err, rows, first.row)
	return first
}

// withFailingRow adds a row's values to its error, if the role may read them.
func (w *writer) withFailingRow(err *pgerr.Error, rows *vector.Batch, row int) *pgerr.Error {
	if w.root != nil {
		return w.root.withFailingRow(err, reordered(rows, w.toRoot), row)
	}
	if !mayRead(w.eval.Env, w.table, w.allColumns()) {
		return err
	}
	ts := make([]types.T, len(w.table.Columns))
	for i := range ts {
		ts[i] = w.table.Columns[i].Type
	}
	return err.Detail("Failing row contains (%s).", describe(w.eval.Env.Format(), ts, rows.Columns, row, 64))
}

// checkIndexes returns the error of an index's expression, since a row for which that fails could not be found.
func (w *writer) checkIndexes(rows *vector.Batch) error {
	for _, key := range w.indexes {
		if _, err := key.of(rows); err != nil {
			return err
		}
	}
	return nil
}

// firstKeyless returns a row of a keyed table whose whole record key is NULL, or -1.
func (w *writer) firstKeyless(rows *vector.Batch) int {
	if w.table.Keyed == nil {
		return -1
	}
	var key []*vector.Vector
	for _, id := range w.table.Keyed.RecordKey {
		key = append(key, rows.Columns[w.table.Position(id)])
	}
	for row, null := range key[0].Nulls {
		if null && countNulls(key, row) == len(key) {
			return row
		}
	}
	return -1
}

// insert adds rows that are complete, and no tombstones.
func (w *writer) insert(ctx context.Context, rows *vector.Batch) error {
	ids, err := w.store(ctx, rows, nil, w.keys)
	if err != nil {
		return err
	}
	return w.inserted(ctx, ids, rows)
}

// inserted follows up new rows.
func (w *writer) inserted(ctx context.Context, ids []int64, rows *vector.Batch) error {
	if err := w.checkReferences(ctx, nil, rows); err != nil {
		return err
	}
	return w.afterRows(rowChange{event: catalog.OnInsert, new: rows, ids: ids})
}

// update replaces rows that are locked and have not changed, and returns them as they were written.
func (w *writer) update(ctx context.Context, ids []int64, rows *vector.Batch) (written *vector.Batch, err error) {
	if written, err = w.complete(rows); err != nil {
		return nil, err
	}
	if ids, rows, err = w.deleteMarked(ctx, ids, written); err != nil || len(ids) == 0 {
		return written, err
	}
	old, _, err := w.fetch(ids, w.watched)
	if err != nil {
		return nil, err
	}
	var changedKeys []*uniqueKey
	for _, key := range w.keys {
		changed := differing(old, rows, key.columns)
		if len(changed) == 0 {
			continue
		}
		changedKeys = append(changedKeys, key)
		// Foreign keys hold their rows against this change alone.
		if key.Compute == nil {
			if _, err := w.lockRows(ctx, w.table, pick(ids, changed), lock.ForUpdate, lock.Wait); err != nil {
				return nil, err
			}
		}
	}
	if err := w.txn.Delete(ctx, w.table, ids, usage.Updated); err != nil {
		return nil, err
	}
	if _, err := w.store(ctx, rows, ids, changedKeys); err != nil {
		return nil, err
	}
	for _, fk := range w.referencedBy {
		if err := fk.parentsChanged(old, rows); err != nil {
			return nil, err
		}
	}
	return written, w.checkReferences(ctx, old, rows)
}

// replace is update for rows whose watched columns stay as they are, so that no other row is concerned.
func (w *writer) replace(ctx context.Context, ids []int64, rows *vector.Batch) (written *vector.Batch, err error) {
	if written, err = w.complete(rows); err != nil {
		return nil, err
	}
	if ids, rows, err = w.deleteMarked(ctx, ids, written); err != nil || len(ids) == 0 {
		return written, err
	}
	if err := w.txn.Delete(ctx, w.table, ids, usage.Updated); err != nil {
		return nil, err
	}
	_, err = w.txn.Insert(ctx, w.table, rows, ids)
	return written, err
}

// delete removes rows that are locked and have not changed. It returns them if asked to.
func (w *writer) delete(ctx context.Context, ids []int64, returning bool) (old *vector.Batch, err error) {
	var needed []int
	if returning {
		needed = w.allColumns()
	} else if len(w.referencedBy) > 0 {
		needed = w.watched
	}
	if old, _, err = w.fetch(ids, needed); err != nil {
		return nil, err
	}
	if err := w.txn.Delete(ctx, w.table, ids, usage.Deleted); err != nil {
		return nil, err
	}
	for _, fk := range w.referencedBy {
		if err := fk.parentsChanged(old, nil); err != nil {
			return nil, err
		}
	}
	return old, nil
}

func (w *writer) checkReferences(ctx context.Context, old, rows *vector.Batch) error {
	for _, fk := range w.references {
		var changed []int32
		if old != nil {
			if changed = differing(old, rows, fk.child.columns); len(changed) == 0 {
				continue
			}
		}
		if err := fk.childrenWritten(ctx, rows, changed); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) allColumns() []int {
	all := make([]int, len(w.table.Columns))
	for i := range all {
		all[i] = i
	}
	return all
}

// fetch returns the newest version of those rows that still exist, in the order of
// ids, and their places in it. Columns other than the given ones are NULL. With
// none given, it takes all rows to exist.
func (w *writer) fetch(ids []int64, columns []int) (rows *vector.Batch, found []int32, _ error) {
	if len(columns) == 0 {
		return &vector.Batch{Rows: len(ids)}, vector.Sequence(nil, len(ids)), nil
	}
	latest := w.txn.Latest()
	defer latest.Close()
	matches, err := latest.Find(w.table, ids)
	if err != nil {
		return nil, nil, err
	}
	return w.read(matches, columns)
}

// read is fetch for the matches of a lookup. It returns the probe's row for each.
func (w *writer) read(matches *index.Matches, columns []int) (rows *vector.Batch, probes []int32, _ error) {
	stored, err := matches.Read(columnIDs(w.table, columns)...)
	if err != nil {
		return nil, nil, err
	}
	probes = matches.Probes
	if !slices.IsSorted(probes) {
		order := orderOf(probes)
		stored = gather(stored, order)
		probes = pick(probes, order)
	}
	rows = &vector.Batch{Rows: len(probes), Columns: make([]*vector.Vector, len(w.table.Columns))}
	for i, at := range columns {
		rows.Columns[at] = stored.Columns[i]
	}
	if len(columns) < len(rows.Columns) {
		unread := &vector.Vector{Words: make([]int64, rows.Rows), Nulls: slices.Repeat([]bool{true}, rows.Rows)}
		for i, v := range rows.Columns {
			rows.Columns[i] = cmp.Or(v, unread)
		}
	}
	return rows, probes, nil
}

func columnIDs(table *catalog.Table, columns []int) []catalog.ColumnID {
	ids := make([]catalog.ColumnID, len(columns))
	for i, at := range columns {
		ids[i] = table.Columns[at].ID
	}
	return ids
}

func rowIDs(matches *index.Matches) ([]int64, error) {
	ids, err := matches.Read(catalog.RowID)
	return ids.Columns[0].Words, err
}
