package incremental

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// stateVersion must rise when the same operators come to store their state differently.
const stateVersion = 1

// fingerprintOf changes whenever a plan would keep other state, as it may when a later
// release rewrites the query by other rules. The view is then built again, so a needless
// change only costs time. It depends on no name that a user can alter.
func fingerprintOf(p *Plan) uint64 {
	d := new(description)
	d.add(stateVersion)
	d.places(p.root.columns, p.result...)
	p.root.walk(0, func(n *node, depth int) {
		d.add(depth)
		for _, t := range p.typesOf(n.columns) {
			d.add(t.OID)
			d.collation(t)
		}
		n.describe(d, n)
	})
	return xxh3.HashString(d.String())
}

// description spells out operators. A column is known by its place in an input.
type description struct{ strings.Builder }

func (d *description) add(facts ...any) { fmt.Fprintln(d, facts...) }

// collation mentions one that a type's key follows, since state has such keys.
func (d *description) collation(t types.T) {
	if oid := t.KeyCollation(); oid != 0 {
		d.add(oid, collate.Version)
	}
}

func (d *description) places(input []logical.ColumnID, ids ...logical.ColumnID) {
	places := make([]int, len(ids))
	for i, id := range ids {
		// Such a plan would fail the first write to a source, so its CREATE fails instead.
		places[i] = slices.Index(input, id)
		if places[i] < 0 {
			panic(pgerr.Internal("a view's operator reads a column that its input lacks"))
		}
	}
	d.add(places)
}

func (d *description) exprs(input []logical.ColumnID, exprs ...logical.Expr) {
	d.add(len(exprs))
	for _, e := range exprs {
		d.add(storedKind(e), e.Type().OID, e.Type().Mod)
		d.collation(e.Type())
		switch e := e.(type) {
		case *logical.Column:
			d.places(input, e.ID)
		case *logical.Const:
			d.add(e.Value.Null, e.Value.Word, e.Value.Bytes)
		case *logical.Call:
			d.add(e.Fn.Name)
			if e.Fn.Name == function.SortKeyName {
				d.add(collate.Version)
			}
		case *logical.Compare:
			d.add(int(e.Op))
		case *logical.IsNull:
			d.add(e.Negated)
		case *logical.Let:
			input = append(slices.Clip(input), e.ID)
		}
		d.exprs(input, e.Operands()...)
	}
}

// storedKind names a kind of expression. The names are part of the data format:
// another would rebuild every view that has such an expression.
func storedKind(e logical.Expr) string {
	switch e.(type) {
	case *logical.Column:
		return "*logical.Column"
	case *logical.Const:
		return "*logical.Const"
	case *logical.Call:
		return "*logical.Call"
	case *logical.Cast:
		return "*logical.Cast"
	case *logical.Compare:
		return "*logical.Compare"
	case *logical.And:
		return "*logical.And"
	case *logical.Or:
		return "*logical.Or"
	case *logical.Not:
		return "*logical.Not"
	case *logical.IsNull:
		return "*logical.IsNull"
	case *logical.In:
		return "*logical.In"
	case *logical.Case:
		return "*logical.Case"
	case *logical.Coalesce:
		return "*logical.Coalesce"
	case *logical.Let:
		return "*logical.Let"
	case *logical.Try:
		return "*logical.Try"
	case *logical.Recheck:
		return "*logical.Recheck"
	}
	panic(pgerr.Internal("a view cannot hold an expression of type %T", e))
}

func (s scan) describe(d *description, _ *node) { d.add("scan", s.Table.OID, s.Stored) }

func (v values) describe(d *description, _ *node) {
	d.add("values")
	d.exprs(nil, slices.Concat(v.Rows...)...)
}

func (f filter) describe(d *description, n *node) {
	d.add("filter")
	d.exprs(n.inputs[0].columns, f.condition)
}

func (p compute) describe(d *description, n *node) {
	d.add("compute")
	d.exprs(n.inputs[0].columns, p.exprs...)
}

func (u union) describe(d *description, n *node) {
	d.add("union")
	for i, arm := range n.inputs {
		d.places(arm.columns, u.armColumns[i]...)
	}
}

func (e expand) describe(d *description, n *node) {
	d.add("expand")
	d.exprs(n.inputs[0].columns, e.Call)
}

func (a *aggregate) describe(d *description, n *node) {
	d.add("aggregate", a.isWindow)
	d.places(n.inputs[0].columns, a.keys...)
	for _, call := range a.calls {
		d.add(call.name, call.distinct)
		d.exprs(n.inputs[0].columns, call.arg)
	}
}

func (j *join) describe(d *description, n *node) {
	d.add(joinTitles[j.kind], j.nullsMatch, j.isWindow)
	for side, input := range n.inputs {
		d.exprs(input.columns, j.keys[side]...)
		d.places(input.columns, j.kept[side]...)
	}
	if j.residual != nil {
		d.exprs(slices.Concat(j.kept[left], j.kept[right]), j.residual)
	}
}

func (t topN) describe(d *description, n *node) {
	d.add("top", t.isWindow, t.calls, t.bounded, t.bound)
	d.places(n.inputs[0].columns, t.partition...)
	d.places(n.inputs[0].columns, t.kept...)
	for _, key := range t.order {
		d.add(key.Desc, key.NullsFirst)
		d.places(n.inputs[0].columns, key.Column)
	}
}
