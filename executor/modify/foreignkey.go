package modify

import (
	"cmp"
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/lock"
)

// foreignKey enforces a foreign key from either side. A child holds its parent
// FOR KEY SHARE, so whoever removes the parent sees every child.
type foreignKey struct {
	*logical.ForeignKey
	ws *writers
	// child and parent give the same values for rows that belong together.
	child, parent tableKey
	// moved has the children that have followed their parent, and so must not
	// follow another that had the same key before.
	moved idset.Set
	// causes has one for each kind of action that has changed the child.
	causes map[actionKind]*cause
	// toParent reorders the rows of a partition of the parent.
	toParent []int
}

func newForeignKey(ws *writers, bound *logical.ForeignKey) *foreignKey {
	fk := &foreignKey{
		ForeignKey: bound, ws: ws,
		child:  columnKey(bound.Child.Table, bound.Columns),
		parent: columnKey(bound.Parent.Table, bound.RefColumns),
	}
	isConverted := func(e logical.Expr) bool {
		_, isColumn := e.(*logical.Column)
		return !isColumn
	}
	if slices.ContainsFunc(bound.ChildKey, isConverted) {
		labels := fk.child.labels
		fk.child = exprKey(ws.keyEval, bound.Child, bound.ChildKey, bound.OID, fk.parent.Name)
		fk.child.labels = labels
	}
	return fk
}

// matched marks the rows of a probe that a lookup found.
func matched(m *index.Matches, rows int) []bool {
	marks := make([]bool, rows)
	for _, row := range m.Probes {
		marks[row] = true
	}
	return marks
}

// lookup marks the values that are a key of some row that a snapshot sees, and closes it.
func lookup(s *storage.Snapshot, table *catalog.Table, key tableKey, values []*vector.Vector) ([]bool, error) {
	defer s.Close()
	m, err := s.Lookup(table, index.NewProbe(key.Key, values, nil))
	if err != nil {
		return nil, err
	}
	return matched(m, values[0].Len()), nil
}

// orphans locks the parents of some children's keys, and returns the rows that need one and have none.
func (fk *foreignKey) orphans(ctx context.Context, values []*vector.Vector) ([]int32, error) {
	parents, err := fk.ws.lockMatches(ctx, fk.Parent.Table, index.NewProbe(fk.parent.Key, values, nil), lock.ForKeyShare)
	if err != nil {
		return nil, err
	}
	defer parents.snapshot.Close()
	return fk.lacking(values, matched(parents.Matches, values[0].Len())), nil
}

// lacking returns the rows that need a parent, given those that have one.
func (fk *foreignKey) lacking(values []*vector.Vector, has []bool) []int32 {
	return where(len(has), func(row int) bool {
		nulls := countNulls(values, row)
		return nulls == 0 && !has[row] || fk.MatchFull && 0 < nulls && nulls < len(values)
	})
}

func countNulls(values []*vector.Vector, row int) (nulls int) {
	for _, v := range values {
		nulls += vector.Bit(v.IsNull(row))
	}
	return nulls
}

// childrenWritten checks the given new rows of the child, or all if that is nil.
func (fk *foreignKey) childrenWritten(ctx context.Context, rows *vector.Batch, changed []int32) error {
	if changed != nil {
		rows = gather(rows, changed)
	}
	values, err := fk.child.of(rows)
	if err != nil {
		return err
	}
	orphans, err := fk.orphans(ctx, values)
	if err == nil && fk.ws.txn.Isolation() != storage.ReadCommitted {
		err = fk.compareWithSnapshot(values, orphans)
	}
	if err != nil || len(orphans) == 0 {
		return err
	}
	suspects := copyOf(values, orphans).Columns
	fk.ws.later(task{deferrable: fk.Constraint, run: func(ctx context.Context) error { return fk.recheckOrphans(ctx, suspects) }})
	return nil
}

// compareWithSnapshot fails if a parent has come or gone since the transaction's snapshot.
func (fk *foreignKey) compareWithSnapshot(values []*vector.Vector, orphans []int32) error {
	seen, err := lookup(fk.ws.snapshot.WithLaterWrites(), fk.Parent.Table, fk.parent, values)
	for row, visible := range seen {
		switch _, orphan := slices.BinarySearch(orphans, int32(row)); {
		case visible && orphan:
			return errConcurrentUpdate("update")
		case !visible && !orphan && countNulls(values, row) == 0:
			return fk.orphanError(values, int32(row))
		}
	}
	return err
}

// recheckOrphans fails if one of the keys still has a child, and no parent.
func (fk *foreignKey) recheckOrphans(ctx context.Context, values []*vector.Vector) error {
	orphans, err := fk.orphans(ctx, values)
	if err != nil || len(orphans) == 0 {
		return err
	}
	withNulls := *fk.child.Key
	withNulls.NullsEqual = len(values)
	remains, err := lookup(fk.ws.txn.Latest(), fk.Child.Table, tableKey{Key: &withNulls}, values)
	if err != nil {
		return err
	}
	for _, row := range orphans {
		if remains[row] {
			return fk.orphanError(values, row)
		}
	}
	return nil
}

func (fk *foreignKey) orphanError(values []*vector.Vector, row int32) error {
	err := pgerr.New(pgerr.ForeignKeyViolation,
		`insert or update on table "%s" violates foreign key constraint "%s"`, fk.Child.Table.Name, fk.Name).
		Detail(`%s is not present in table "%s".`, fk.child.show(fk.ws.eval.Env, values, row), fk.Parent.Table.Name)
	if countNulls(values, int(row)) > 0 {
		err = err.Detail("MATCH FULL does not allow mixing of null and nonnull key values.")
	}
	return fk.ws.naming(err, fk.Child.Table, fk.Name)
}

// parentsChanged follows up rows of the parent that were replaced, or deleted if replaced is nil.
func (fk *foreignKey) parentsChanged(old, replaced *vector.Batch) error {
	old, replaced = reordered(old, fk.toParent), reordered(replaced, fk.toParent)
	action := fk.OnDelete
	if replaced != nil {
		changed := differing(old, replaced, fk.parent.columns)
		if len(changed) == 0 {
			return nil
		}
		action = fk.OnUpdate
		old = gather(old, changed)
		replaced = gather(replaced, changed)
	}
	values := project(old, fk.parent.columns).Columns
	referenced, err := lookup(fk.ws.txn.Latest(), fk.Child.Table, fk.child, values)
	// An action is a statement on the child, whose triggers fire even if it has no rows, and may add some first.
	fires := fk.Child.HasTriggers() && action != catalog.NoAction && action != catalog.Restrict
	rows := where(len(referenced), func(row int) bool { return referenced[row] || fires && countNulls(values, row) == 0 })
	if err != nil || len(rows) == 0 {
		return err
	}
	values = copyOf(values, rows).Columns
	if replaced != nil {
		replaced = copyOf(replaced.Columns, rows)
	}
	switch action {
	case catalog.Restrict:
		fk.ws.later(task{run: func(ctx context.Context) error { return fk.requireNoChildren(ctx, values, true) }})
		return nil
	case catalog.Cascade, catalog.SetNull, catalog.SetDefault:
		fk.ws.later(task{run: func(ctx context.Context) error { return fk.act(ctx, action, values, replaced) }})
		if action != catalog.SetDefault { // whose default may be the very key that went
			return nil
		}
	default:
	}
	fk.ws.later(task{deferrable: fk.Constraint, run: func(ctx context.Context) error { return fk.requireNoChildren(ctx, values, false) }})
	return nil
}

// requireNoChildren fails if a key that a parent gave up has a child. Unless it
// restricts, another parent may have taken the key.
func (fk *foreignKey) requireNoChildren(ctx context.Context, values []*vector.Vector, restrict bool) error {
	taken, err := lookup(fk.ws.txn.Latest(), fk.Parent.Table, fk.parent, values)
	if err != nil {
		return err
	}
	gone := where(len(taken), func(row int) bool { return restrict || !taken[row] })
	children, err := fk.ws.lockMatches(ctx, fk.Child.Table, index.NewProbe(fk.child.Key, values, gone), lock.ForKeyShare)
	if err != nil {
		return err
	}
	if children.snapshot.Close(); len(children.Probes) == 0 {
		return nil
	}
	parent := fk.Parent.Table.Name
	child := fk.Child.Table.Name
	key := fk.parent.show(fk.ws.eval.Env, values, slices.Min(children.Probes))
	failure := pgerr.New(pgerr.ForeignKeyViolation,
		`update or delete on table "%s" violates foreign key constraint "%s" on table "%s"`, parent, fk.Name, child).
		Detail(`%s is still referenced from table "%s".`, key, child)
	if restrict {
		failure = pgerr.New(pgerr.RestrictViolation,
			`update or delete on table "%s" violates RESTRICT setting of foreign key constraint "%s" on table "%s"`, parent, fk.Name, child).
			Detail(`%s is referenced from table "%s".`, key, child)
	}
	return fk.ws.naming(failure, fk.Child.Table, fk.Name)
}

// act deletes or updates the children of some keys. Replaced has the new parent
// for each, or is nil if they were deleted.
func (fk *foreignKey) act(ctx context.Context, action catalog.Action, values []*vector.Vector, replaced *vector.Batch) error {
	fk.ws.hasActed = true
	w := fk.ws.writerOf(fk.Child)
	deleting := action == catalog.Cascade && replaced == nil
	mode, event := lock.ForNoKeyUpdate, catalog.OnUpdate
	if deleting {
		mode, event = lock.ForUpdate, catalog.OnDelete
	}
	assigned := fk.Columns
	if replaced == nil && fk.SetOnDelete != nil {
		assigned = fk.ColumnsSetOnDelete()
	}
	w.useTriggersOf(fk.causeOf(ctx, event, assigned))
	if err := w.triggers.beginStatement(ctx); err != nil {
		return err
	}
	mark := w.txn.Mark()
	children, err := w.lockMatches(ctx, w.table, index.NewProbe(fk.child.Key, values, nil), mode)
	if err != nil {
		return err
	}
	defer children.snapshot.Close()
	if err := w.requireUnchanged(w.table, children.ids); err != nil {
		return err
	}
	due := where(len(children.ids), func(i int) bool { return deleting || fk.moved.Add(children.ids[i]) })
	if w.cause != nil {
		slices.SortFunc(due, func(a, b int32) int {
			return cmp.Or(cmp.Compare(children.Probes[a], children.Probes[b]), cmp.Compare(children.ids[a], children.ids[b]))
		})
	}
	err = w.eachHolder(children, due, func(w *writer, due []int32) (err error) {
		for rows := range slices.Chunk(due, w.stepRows()) {
			ids := pick(children.ids, rows)
			if err := w.requireUntouched(ids, mark, event); err != nil {
				return err
			}
			switch {
			case deleting:
				_, err = w.deleteRows(ctx, ids, false)
			case action == catalog.Cascade:
				err = fk.setKeys(ctx, w, ids, assigned, fk.Cascaded, gather(replaced, pick(children.Probes, rows)))
			case action == catalog.SetDefault:
				err = fk.setKeys(ctx, w, ids, assigned, fk.Defaults, nil)
			default:
				err = fk.setKeys(ctx, w, ids, assigned, fk.nulls(), nil)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.triggers.endStatement()
}

// actionKind tells a foreign key's actions apart. An update sets all its columns, or those that ON DELETE names.
type actionKind struct {
	event    catalog.Event
	assigned int
}

// causeOf returns an action as the child's triggers know it, or nil if it has none.
func (fk *foreignKey) causeOf(ctx context.Context, event catalog.Event, assigned []catalog.ColumnID) *cause {
	kind := actionKind{event, len(assigned)}
	if fk.Child.HasTriggers() && fk.causes[kind] == nil {
		c := &eval.Context{Ctx: ctx, Env: fk.ws.events.host.ForAction(ctx, fk.Child.Table.Owner)}
		lazymap.Set(&fk.causes, kind, &cause{eval: c, events: event, assigned: assigned})
	}
	return fk.causes[kind]
}

func (fk *foreignKey) nulls() (nulls []logical.Expr) {
	for _, id := range fk.Columns {
		nulls = append(nulls, logical.Null(fk.Child.Table.Column(id).Type))
	}
	return nulls
}

// setKeys assigns some of the children's key columns. Each column of the key has an expression, which may read the new parent.
func (fk *foreignKey) setKeys(ctx context.Context, w *writer, ids []int64, assigned []catalog.ColumnID, exprs []logical.Expr, parents *vector.Batch) error {
	rows, _, err := w.fetch(ids, w.allColumns())
	if err != nil {
		return err
	}
	if parents == nil {
		parents = &vector.Batch{Rows: len(ids)}
	}
	exprs = sliceutil.Map(assigned, func(id catalog.ColumnID) logical.Expr { return exprs[slices.Index(fk.Columns, id)] })
	keys, err := evalAll(eval.CompileAll(w.eval, exprs, fk.Parent.Row[:len(parents.Columns)]), parents)
	if err != nil {
		return err
	}
	for i, id := range catalog.MapColumns(fk.Child.Table, w.table).All(assigned) {
		rows.Columns[w.table.Position(id)] = keys.Columns[i]
	}
	_, err = w.updateRows(ctx, ids, rows, false)
	return err
}
