package scope

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
)

// keepsNames reports whether a relation gets its old column names. One that is written to cannot be given any.
func (s *State) keepsNames(access Access) bool { return s.Deparser.KeepNames && access != Write }

// DeparseName notes that a list of names stands for an object.
func (s *State) DeparseName(names *[]*pg.Node, o catalog.Object) {
	if o != nil {
		s.Deparser.Edit(func() {
			name := s.Env.Scope().ShortName(o)
			*names = syntax.NameNodes(name.Schema, name.Name)
		})
	}
}

// DeparseRelation notes that a name stands for an item's relation.
func (s *State) DeparseRelation(n *pg.RangeVar, it *Item, access Access) {
	d := s.Deparser
	if d == nil {
		return
	}
	var names []string
	changed := false
	for _, c := range catalog.ColumnsOf(it.Object) {
		name := fmt.Sprint("added_", c.ID)
		if at := slices.IndexFunc(it.Columns, func(then Column) bool { return then.Number == c.ID }); at >= 0 {
			name = it.Columns[at].Name
		}
		names = append(names, name)
		changed = changed || name != c.Name
	}
	d.Changed = d.Changed || changed
	name := s.Env.Scope().ShortName(it.Object)
	if s.FindCTE(name.Name) != nil {
		name = s.Env.Scope().FullName(it.Object)
	}
	d.Edit(func() {
		n.Catalogname, n.Schemaname, n.Relname = "", name.Schema, name.Name
		if it.Name != name.Name || changed && s.keepsNames(access) {
			n.Alias = &pg.Alias{Aliasname: it.Name, Colnames: n.Alias.GetColnames()}
		}
		if changed && s.keepsNames(access) {
			n.Alias.Colnames = syntax.NameNodes(names...)
		}
	})
}

// spell returns the names that reach a column from the current level.
func (s *State) spell(c Column) (qualifier, name string) {
	name = c.Name
	if c.Uses != nil && !s.keepsNames(c.Uses[0].use.Access) {
		columns := catalog.ColumnsOf(c.Uses[0].use.Object)
		// System columns and meta fields are not among them, and keep their names.
		if at := slices.IndexFunc(columns, func(now catalog.Column) bool { return now.ID == c.Number }); at >= 0 {
			name = columns[at].Name
		}
	}
	for l := s.Level; l != nil; l = l.Parent {
		qualifies := l.Clause.Standalone == "" || l.Clause.KeepsQualifiers
		for _, e := range l.Namespace {
			has := slices.ContainsFunc(e.Columns, func(other Column) bool { return other.ID == c.ID && other.Name == c.Name })
			if has && e.Name != "" && qualifies && s.FindItem([]string{e.Name}, syntax.Nowhere) == e.Item {
				return e.Name, name
			}
		}
	}
	return "", name
}

// DeparseColumn notes what a reference stands for. Once a relation has changed, all are qualified.
func (s *State) DeparseColumn(ref *pg.ColumnRef, c Column) {
	if d := s.Deparser; d != nil {
		qualifier, name := s.spell(c)
		d.Edit(func() {
			if d.Changed || len(ref.Fields) > 1 || name != c.Name {
				ref.Fields = syntax.NameNodes(qualifier, name)
			}
		})
	}
}

// DeparseTargets spells out the stars of a select list or of RETURNING, and keeps the names of its columns.
func (s *State) DeparseTargets(written *[]*pg.Node, targets []Target) {
	d := s.Deparser
	if d == nil {
		return
	}
	var list []*pg.Node
	for _, n := range *written {
		ref := n.GetResTarget().Val.GetColumnRef()
		if ref == nil || ref.Fields[len(ref.Fields)-1].GetAStar() == nil {
			list = append(list, n)
			continue
		}
		columns := s.StarColumns(ref)
		if !slices.ContainsFunc(columns, func(c Column) bool { return c.Uses != nil }) {
			list = append(list, n)
			continue
		}
		for _, c := range columns {
			qualifier, name := s.spell(c)
			list = append(list, pg.MakeResTargetNodeWithVal(pg.MakeColumnRefNode(syntax.NameNodes(qualifier, name), syntax.Nowhere), syntax.Nowhere))
		}
	}
	d.Edit(func() {
		*written = list
		for i, n := range list {
			res := n.GetResTarget()
			suggested := syntax.ColumnName(res.Val)
			if len(list) == len(targets) && suggested != "" && suggested != targets[i].Name {
				res.Name = targets[i].Name
			}
		}
	})
}
