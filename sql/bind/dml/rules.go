package dml

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// ruleBinder binds a table's rules, and those of the tables that its foreign keys reach.
type ruleBinder struct {
	*Binder
	targets  map[catalog.OID]*logical.Target
	complete map[catalog.OID]bool
	// fires is set for a user's statement, to which triggers apply, and whatever disables them.
	fires bool
}

// Rules binds what a table's rows must keep, without its triggers.
func (b *Binder) Rules(table *catalog.Table) *logical.Target {
	return ruleBinder{Binder: b}.bindFrom(table, false)
}

// changeRules binds what inserting into a table needs or, if rows may go, what any change does.
func (b *Binder) changeRules(table *catalog.Table, rowsGo bool) *logical.Target {
	return ruleBinder{Binder: b, fires: true}.bindFrom(table, rowsGo)
}

func (r ruleBinder) bindFrom(table *catalog.Table, rowsGo bool) *logical.Target {
	r.targets = map[catalog.OID]*logical.Target{}
	r.complete = map[catalog.OID]bool{}
	target := r.targetOf(table)
	r.bind(target, rowsGo)
	return target
}

// targetOf returns the one target of a table, which may yet lack its rules.
func (r ruleBinder) targetOf(table *catalog.Table) *logical.Target {
	if r.targets[table.OID] == nil {
		r.targets[table.OID] = &logical.Target{Table: table, Row: r.TableColumns(table)}
	}
	return r.targets[table.OID]
}

// enforces reports whether one side of a foreign key applies. In PostgreSQL it is a trigger, and is turned off as one.
func (r ruleBinder) enforces(unchecked bool) bool {
	return !r.fires || !unchecked && !r.Env.Scope().Replica
}

// reach returns the table at the other end of a foreign key, or nil if it was dropped.
func (r ruleBinder) reach(oid catalog.OID) *logical.Target {
	if r.targets[oid] == nil {
		if table := r.LockForRows(oid, 0, r.Role); table != nil {
			return r.targetOf(table)
		}
	}
	return r.targets[oid]
}

// bind gives a target its rules. Foreign keys may form cycles, so it does each table once.
func (r ruleBinder) bind(t *logical.Target, rowsGo bool) {
	table := t.Table
	if r.complete[table.OID] {
		return
	}
	r.complete[table.OID] = true
	r.Descend()
	defer r.Ascend()

	r.bindGenerated(t)
	if marker := table.DeleteMarker(); marker != nil {
		t.DeleteMarker = t.Row[table.Position(marker.ID)]
	}
	all := r.Env.Scope().Catalog
	constraints := catalog.Dependents[*catalog.Constraint](all, table.OID)
	r.bindKeys(t, constraints)
	for _, key := range t.Keys {
		if key.Across != nil {
			r.reach(key.Across.OID) // for its lock, which keeps DDL from the partitions that the key looks into
		}
	}
	for _, c := range constraints {
		r.bindConstraint(t, c)
	}
	if rowsGo {
		r.bindReferencing(t)
	}
	// PostgreSQL tests checks in the order of their names, which decides the one that an error blames.
	slices.SortFunc(t.Checks, func(a, b logical.Check) int { return cmp.Compare(a.Name, b.Name) })
	if r.fires && rowsGo {
		r.BindTriggers(t, rowEvents)
	} else if r.fires {
		r.BindTriggers(t, catalog.OnInsert)
	}
	// The rows that DDL gives a leaf are its own already.
	if r.fires || table.IsPartitioned() {
		t.Partitions = r.Partitions(table, t.Row)
	}
	if table.IsPartitioned() {
		r.bindLeaves(t, rowsGo)
	}
}

// Keys binds only a table's Keys and Indexes.
func (b *Binder) Keys(table *catalog.Table) *logical.Target {
	target := &logical.Target{Table: table, Row: b.TableColumns(table)}
	ruleBinder{Binder: b}.bindKeys(target, nil)
	return target
}

func (r ruleBinder) bindKeys(t *logical.Target, constraints []*catalog.Constraint) {
	if t.Table.Keyed != nil {
		t.Keys = append(t.Keys, r.recordKey(t))
	}
	for _, index := range catalog.IndexesOf(r.Env.Scope().Catalog, t.Table.OID) {
		if index.Incomplete {
			continue
		}
		if index.Constrains() {
			t.Keys = append(t.Keys, r.indexKey(t, index, constraints))
		} else if index.IsSorted() && index.Columns() == nil {
			t.Indexes = append(t.Indexes, r.indexKey(t, index, nil))
		}
	}
}

func (r ruleBinder) bindGenerated(t *logical.Target) {
	for i := range t.Table.Columns {
		c := &t.Table.Columns[i]
		if !c.Generated {
			continue
		}
		if t.Generated == nil {
			t.Generated = make([]logical.Expr, len(t.Table.Columns))
		}
		value := r.queries.TableExpr(c.Default, t.Table, t.Row)
		t.Generated[i] = r.coerce.Assign(value, c.Type, c.Name, "default expression")
	}
}

// bindConstraint adds a check or a foreign key of the target's table.
func (r ruleBinder) bindConstraint(t *logical.Target, c *catalog.Constraint) {
	switch {
	case c.Table != t.Table.OID:
	case c.Type == catalog.Check:
		holds := r.coerce.Boolean(r.queries.TableExpr(c.Check, t.Table, t.Row), "CHECK")
		t.Checks = append(t.Checks, logical.Check{Constraint: c, Expr: holds})
	case c.Type == catalog.ForeignKey && r.enforces(c.ChildUnchecked) && r.reach(c.RefTable) != nil:
		t.References = append(t.References, r.foreignKey(c))
	}
}

// bindReferencing adds the foreign keys that refer to the target's rows.
func (r ruleBinder) bindReferencing(t *logical.Target) {
	for _, c := range catalog.KeysReferencing(r.Env.Scope().Catalog, t.Table) {
		if r.enforces(c.ParentUnchecked) && r.reach(c.Table) != nil && r.reach(c.RefTable) != nil {
			t.ReferencedBy = append(t.ReferencedBy, r.withActions(r.foreignKey(c)))
		}
	}
}

func (r ruleBinder) ref(t *logical.Target, id catalog.ColumnID) logical.Expr {
	return r.Columns.Ref(t.Row[t.Table.Position(id)])
}

func (r ruleBinder) indexKey(t *logical.Target, index *catalog.Index, constraints []*catalog.Constraint) logical.IndexKey {
	key := logical.IndexKey{Index: index}
	if index.Constrains() {
		key.Across = catalog.UniqueAcross(r.Env.Scope().Catalog, index)
	}
	for _, c := range constraints {
		if c.Index == index.OID && c.Type != catalog.ForeignKey {
			key.Constraint = c
		}
	}
	for _, part := range index.Keys {
		if part.Column != 0 {
			key.Exprs = append(key.Exprs, r.ref(t, part.Column))
			key.Labels = append(key.Labels, parse.Quote(t.Table.Column(part.Column).Name))
		} else {
			key.Exprs = append(key.Exprs, r.coerce.Typed(r.queries.TableExpr(part.Expr, t.Table, t.Row)))
			key.Labels = append(key.Labels, strings.TrimPrefix(part.Expr.SQL, "SELECT "))
		}
	}
	if index.Where != nil {
		key.Where = r.coerce.Boolean(r.queries.TableExpr(index.Where, t.Table, t.Row), "WHERE")
	}
	if index.IsExclusion() {
		r.bindConflict(&key)
	}
	if index.Columns() == nil {
		key.Spelling = spelling(t.Row, append(slices.Clip(key.Exprs), cmp.Or[logical.Expr](key.Where, logical.True)))
	}
	return key
}

// bindConflict binds the operators of an exclusion constraint.
func (r ruleBinder) bindConflict(key *logical.IndexKey) {
	for _, e := range slices.Concat(key.Exprs, key.Exprs) {
		key.Pair = append(key.Pair, r.NewColumn("", "", e.Type()))
	}
	var tests []logical.Expr
	for i, part := range key.Index.Keys {
		left, right := r.Columns.Ref(key.Pair[i]), r.Columns.Ref(key.Pair[len(key.Exprs)+i])
		// Equality is the type's own, whether or not the search path has its extension.
		switch part.Operator {
		case "=":
			tests = append(tests, &logical.Compare{Op: function.Equal, Left: left, Right: right})
		case "<>":
			tests = append(tests, &logical.Compare{Op: function.NotEqual, Left: left, Right: right})
		default:
			tests = append(tests, r.queries.Operator(part.Operator, left, right))
		}
	}
	key.Conflict = build.And(tests...)
}

// spelling writes out what some expressions over a row compute.
func spelling(row []logical.ColumnID, exprs []logical.Expr) string {
	var text []byte
	for _, e := range exprs {
		text = fmt.Appendf(text, "%T %d %d ", e, e.Type().OID, e.Type().Mod)
		inner := row
		switch e := e.(type) {
		case *logical.Column:
			text = fmt.Append(text, slices.Index(row, e.ID))
		case *logical.Const:
			text = fmt.Append(text, e.Value.Null, e.Value.Word, e.Value.Bytes)
		case *logical.Call:
			text = fmt.Appendf(text, "%d %q", e.Fn.Schema, e.Fn.Name)
		case *logical.Compare:
			text = fmt.Append(text, int(e.Op))
		case *logical.IsNull:
			text = fmt.Append(text, e.Negated)
		case *logical.Let:
			inner = append(slices.Clip(row), e.ID)
		}
		text = fmt.Appendf(text, "(%s)", spelling(inner, e.Operands()))
	}
	return string(text)
}

func (r ruleBinder) foreignKey(c *catalog.Constraint) *logical.ForeignKey {
	fk := &logical.ForeignKey{Constraint: c, Child: r.targets[c.Table], Parent: r.targets[c.RefTable]}
	for i, id := range c.Columns {
		e := r.ref(fk.Child, id)
		to := fk.Parent.Table.Column(c.RefColumns[i]).Type.Underlying().Plain()
		if !heldAlike(e.Type().Underlying(), to) {
			converted, ok := r.coerce.Try(e, to, function.Assignment)
			if !ok {
				panic(pgerr.New(pgerr.DatatypeMismatch, `foreign key constraint "%s" cannot be implemented`, c.Name))
			}
			e = converted
		}
		fk.ChildKey = append(fk.ChildKey, e)
	}
	return fk
}

// heldAlike reports whether equal values of two types have the same key, so neither needs a cast.
func heldAlike(a, b types.T) bool {
	return a.Is(b) || a.Category == types.CategoryNumeric && b.Category == types.CategoryNumeric && a.Rep == b.Rep ||
		a.Category == types.CategoryString && b.Category == types.CategoryString && a.Key == nil && b.Key == nil
}

// withActions binds what ON DELETE and ON UPDATE need to change the child.
func (r ruleBinder) withActions(fk *logical.ForeignKey) *logical.ForeignKey {
	actions := []catalog.Action{fk.OnDelete, fk.OnUpdate}
	for i, id := range fk.Columns {
		c := fk.Child.Table.Column(id)
		if fk.OnUpdate == catalog.Cascade {
			fk.Cascaded = append(fk.Cascaded, r.coerce.Assign(r.ref(fk.Parent, fk.RefColumns[i]), c.Type, c.Name, "expression"))
		}
		if slices.Contains(actions, catalog.SetDefault) {
			fk.Defaults = append(fk.Defaults, r.queries.ColumnDefault(fk.Child.Table, c))
		}
	}
	if slices.ContainsFunc(actions, func(a catalog.Action) bool {
		return a == catalog.Cascade || a == catalog.SetNull || a == catalog.SetDefault
	}) {
		r.bind(fk.Child, true)
	}
	return fk
}
