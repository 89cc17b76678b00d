package bind

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// respelling collects, while stored text is bound, the edits that make it mean the
// same under today's names and search path. They are applied afterwards.
type respelling struct {
	edits []func()
	// keepNames is set if the text matches columns by name or renames them by position.
	// A changed relation then gets its old column names back, in an alias.
	keepNames bool
	// changed is set once a relation's columns are not what they were.
	changed bool
}

func (r *respelling) edit(f func()) {
	if r != nil {
		r.edits = append(r.edits, f)
	}
}

// Respell returns SQL for a stored query whose columns are to have the given names.
func Respell(env Env, stored *catalog.Expr, columns []catalog.Column) (_ string, err error) {
	defer pgerr.Catch(&err)
	b, s := respell(env, stored)
	rel := b.query(s)
	b.respelling.apply()
	if !slices.EqualFunc(rel.columns, columns, func(a column, b catalog.Column) bool { return a.name == b.Name }) {
		s = renameOutputs(s, columns)
	}
	return parse.Print(&pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: s}})
}

// RespellExpr returns SQL for a stored expression of a table, as it was written. See parse.PrintExpr for enclosed.
func RespellExpr(env Env, table *catalog.Table, stored *catalog.Expr, enclosed bool) (_ string, err error) {
	defer pgerr.Catch(&err)
	b, s := respell(env, stored)
	b.overTable(table, b.tableColumns(table), &Check.clause, onlyTarget(s))
	b.respelling.apply()
	return parse.PrintExpr(onlyTarget(s), enclosed)
}

func respell(env Env, stored *catalog.Expr) (*binder, *pg.SelectStmt) {
	b, tree := newBinder(env, Params{}), must(parse.One(stored.SQL))(nowhere).Node
	b.definition = definition{stored: stored, respelling: newRespelling(tree)}
	return b, tree.GetSelectStmt()
}

func newRespelling(tree *pg.Node) *respelling {
	r := &respelling{}
	parse.Walk(tree, func(m proto.Message) bool {
		switch n := m.(type) {
		case *pg.JoinExpr:
			r.keepNames = r.keepNames || n.IsNatural || n.UsingClause != nil || n.Alias != nil
		case *pg.RangeVar:
			r.keepNames = r.keepNames || n.Alias.GetColnames() != nil
		}
		return true
	})
	return r
}

// keepsNames reports whether a relation gets its old column names. One that is written to cannot be given any.
func (r *respelling) keepsNames(access Access) bool { return r.keepNames && access != Write }

func (r *respelling) apply() {
	for _, edit := range r.edits {
		edit()
	}
}

func nameNodes(parts ...string) (nodes []*pg.Node) {
	for _, part := range parts {
		if part != "" {
			nodes = append(nodes, pg.MakeStrNode(part))
		}
	}
	return nodes
}

// respellName notes that a list of names stands for an object.
func (b *binder) respellName(names *[]*pg.Node, o catalog.Object) {
	if o != nil {
		b.respelling.edit(func() {
			name := b.env.Scope().ShortName(o)
			*names = nameNodes(name.Schema, name.Name)
		})
	}
}

// respellRelation notes that a name stands for an item's relation.
func (b *binder) respellRelation(n *pg.RangeVar, it *item, access Access) {
	r := b.respelling
	if r == nil {
		return
	}
	var names []string
	changed := false
	for _, c := range catalog.ColumnsOf(it.object) {
		name := fmt.Sprint("added_", c.ID)
		if at := slices.IndexFunc(it.columns, func(then column) bool { return then.number == c.ID }); at >= 0 {
			name = it.columns[at].name
		}
		names, changed = append(names, name), changed || name != c.Name
	}
	r.changed = r.changed || changed
	name := b.env.Scope().ShortName(it.object)
	if b.findCTE(name.Name) != nil {
		name = b.env.Scope().FullName(it.object)
	}
	r.edit(func() {
		if n.Catalogname, n.Schemaname, n.Relname = "", name.Schema, name.Name; it.name != name.Name || changed && r.keepsNames(access) {
			n.Alias = &pg.Alias{Aliasname: it.name, Colnames: n.Alias.GetColnames()}
		}
		if changed && r.keepsNames(access) {
			n.Alias.Colnames = nameNodes(names...)
		}
	})
}

// spell returns the names that reach a column from the current level.
func (b *binder) spell(c column) (qualifier, name string) {
	name = c.name
	if c.uses != nil && !b.respelling.keepsNames(c.uses[0].use.Access) {
		columns := catalog.ColumnsOf(c.uses[0].use.Object)
		// System columns and meta fields are not among them, and keep their names.
		if at := slices.IndexFunc(columns, func(now catalog.Column) bool { return now.ID == c.number }); at >= 0 {
			name = columns[at].Name
		}
	}
	for l := b.level; l != nil; l = l.parent {
		for _, e := range l.namespace {
			has := slices.ContainsFunc(e.columns, func(other column) bool { return other.id == c.id && other.name == c.name })
			if has && e.name != "" && l.clause.standalone == "" && b.findItem([]string{e.name}, nowhere) == e.item {
				return e.name, name
			}
		}
	}
	return "", name
}

// respellColumn notes what a reference stands for. Once a relation has changed, all are qualified.
func (b *binder) respellColumn(ref *pg.ColumnRef, c column) {
	if r := b.respelling; r != nil {
		qualifier, name := b.spell(c)
		r.edit(func() {
			if r.changed || len(ref.Fields) > 1 || name != c.name {
				ref.Fields = nameNodes(qualifier, name)
			}
		})
	}
}

// respellArgument notes that a reference stands for an argument of the function whose body this is.
// Once a relation has changed, one of its columns may have the argument's name.
func (b *binder) respellArgument(ref *pg.ColumnRef, names []string) {
	r, function := b.respelling, b.invocation.function.Name
	if r == nil {
		return
	}
	qualifierIsTaken := b.findItem([]string{function}, nowhere) != nil
	r.edit(func() {
		if parameter := names[len(names)-1]; qualifierIsTaken {
			ref.Fields = nameNodes(parameter)
		} else if r.changed || len(names) > 1 {
			ref.Fields = nameNodes(function, parameter)
		}
	})
}

// respellList spells out the stars of a select list or of RETURNING, and keeps the names of its columns.
func (b *binder) respellList(written *[]*pg.Node, targets []target) {
	r := b.respelling
	if r == nil {
		return
	}
	var list []*pg.Node
	for _, n := range *written {
		ref := n.GetResTarget().Val.GetColumnRef()
		if ref == nil || ref.Fields[len(ref.Fields)-1].GetAStar() == nil {
			list = append(list, n)
			continue
		}
		columns := b.starColumns(ref)
		if !slices.ContainsFunc(columns, func(c column) bool { return c.uses != nil }) {
			list = append(list, n)
			continue
		}
		for _, c := range columns {
			qualifier, name := b.spell(c)
			list = append(list, pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode(nameNodes(qualifier, name), nowhere), nowhere))
		}
	}
	r.edit(func() {
		*written = list
		for i, n := range list {
			if res := n.GetResTarget(); len(list) == len(targets) && ColumnName(res.Val) != "" && ColumnName(res.Val) != targets[i].name {
				res.Name = targets[i].name
			}
		}
	})
}

// renameOutputs returns a query with the columns of s under other names.
func renameOutputs(s *pg.SelectStmt, columns []catalog.Column) *pg.SelectStmt {
	first := s
	for first.Larg != nil {
		first = first.Larg
	}
	// Other clauses may refer to the old names.
	if len(first.TargetList) == len(columns) && s.SortClause == nil && first.SortClause == nil && first.GroupClause == nil && first.DistinctClause == nil &&
		!slices.ContainsFunc(first.TargetList, func(n *pg.Node) bool { return isStar(n.GetResTarget().Val) }) {
		for i, n := range first.TargetList {
			n.GetResTarget().Name = columns[i].Name
		}
		return s
	}
	outer := must(parse.One("SELECT * FROM (SELECT) AS query"))(nowhere).Node.GetSelectStmt()
	inner := outer.FromClause[0].GetRangeSubselect()
	inner.Subquery = &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: s}}
	for _, c := range columns {
		inner.Alias.Colnames = append(inner.Alias.Colnames, pg.MakeStrNode(c.Name))
	}
	return outer
}
