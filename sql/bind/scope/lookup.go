package scope

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// sees reports whether an entry can be named now.
func (l *Level) sees(e Entry) bool { return !e.LateralOnly || l.Lateral }

func (e Entry) checkAllowed(location int32) {
	if e.Forbidden {
		panic(pgerr.New(pgerr.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, e.Name).
			Detail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.").At(location))
	}
}

// FindItem resolves the qualifier of a column, or returns nil.
func (s *State) FindItem(qualifier []string, location int32) *Item {
	name := pgerr.MustAt(catalog.Qualify(qualifier))(location)
	var object catalog.Object
	if name.Schema != "" {
		object, _ = s.Find(catalog.Relations, name, location)
		if object == nil {
			return nil
		}
	}
	for l := s.Level; l != nil; l = l.Parent {
		var found *Item
		for _, e := range l.Namespace {
			if e.Name != name.Name || !l.sees(e) || object != nil && !e.isUnaliased(object) {
				continue
			}
			if found != nil {
				panic(pgerr.New(pgerr.AmbiguousAlias, `table reference "%s" is ambiguous`, name.Name).At(location))
			}
			e.checkAllowed(location)
			found = e.Item
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func (s *State) requireItem(qualifier []string, location int32) *Item {
	if it := s.FindItem(qualifier, location); it != nil {
		return it
	}
	name := qualifier[len(qualifier)-1]
	for l := s.Level; l != nil; l = l.Parent {
		for _, it := range l.Items {
			invalid := pgerr.New(pgerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name).At(location)
			switch {
			case it.Name == name:
				invalid = invalid.Detail(`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, name)
				if slices.ContainsFunc(l.Namespace, func(e Entry) bool { return e.Item == it && e.LateralOnly }) {
					invalid = invalid.Hint("To reference that table, you must mark this subquery with LATERAL.")
				}
				panic(invalid)
			case it.Object != nil && it.Object.Head().Name == name:
				panic(invalid.Hint(`Perhaps you meant to reference the table alias "%s".`, it.Name))
			}
		}
	}
	panic(pgerr.New(pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name).At(location))
}

// FindColumn resolves a bare name, in the levels from l outwards or in l alone.
func (s *State) FindColumn(l *Level, name string, outwards bool, location int32) (found Column, ok bool) {
	for ; l != nil; l = l.Parent {
		for _, e := range l.Namespace {
			// A join takes over its sides' columns, but not their meta fields.
			if e.QualifiedOnly && (e.KeyedTable() == nil || !catalog.IsMetaField(name)) || !l.sees(e) {
				continue
			}
			if c, has := s.columnOf(e.Item, name, location); has {
				if ok {
					panic(ambiguousColumn(name, location))
				}
				e.checkAllowed(location)
				found, ok = c, true
			}
		}
		if ok || !outwards {
			break
		}
	}
	return found, ok
}

func ambiguousColumn(name string, location int32) *pgerr.Error {
	return pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, name).At(location)
}

// columnOf finds a column of an item, be it one that * leaves out.
func (s *State) columnOf(it *Item, name string, location int32) (found Column, ok bool) {
	for i := range it.Columns {
		if it.Columns[i].Name == name {
			if ok {
				panic(ambiguousColumn(name, location))
			}
			found, ok = it.Columns[i], true
		}
	}
	if ok {
		return found, true
	}
	return s.SystemColumn(it, name)
}

// Read returns the expression for a column, and notes that the statement reads it.
func (s *State) Read(c Column) logical.Expr {
	if c.Untyped != nil {
		return c.Untyped
	}
	for _, u := range c.Uses {
		u.use.Need(catalog.PrivSelect, u.number)
		s.Names.DependOn(u.use.Object.Head().OID, u.number)
	}
	switch {
	case c.Computed == nil:
		return s.Ref(c.ID)
	case logical.HasSubquery(c.Computed):
		panic(pgerr.Unsupported(`reading "%s", which a subquery computes, while changing its view`, c.Name))
	}
	return c.Computed
}

// MissingColumn returns the parts of a reference whose item has no such column, or a nil item.
func (s *State) MissingColumn(ref *pg.ColumnRef) (*Item, string) {
	names, star := syntax.SplitRef(ref)
	if star || len(names) < 2 {
		return nil, ""
	}
	it, name := s.requireItem(names[:len(names)-1], ref.Location), names[len(names)-1]
	if _, ok := s.columnOf(it, name, ref.Location); ok {
		return nil, ""
	}
	return it, name
}

// ResolveColumn returns the column that a reference names or else, if it names a whole row, the item.
func (s *State) ResolveColumn(ref *pg.ColumnRef) (Column, *Item) {
	names, star := syntax.SplitRef(ref)
	if star {
		return Column{}, s.requireItem(names, ref.Location)
	}
	qualifier, name := names[:len(names)-1], names[len(names)-1]
	if len(qualifier) > 0 {
		it := s.requireItem(qualifier, ref.Location)
		if c, ok := s.columnOf(it, name, ref.Location); ok {
			return c, nil
		}
		panic(s.undefinedColumn(strings.Join(names[len(names)-2:], "."), name, ref.Location))
	}
	if c, ok := s.FindColumn(s.Level, name, true, ref.Location); ok {
		return c, nil
	}
	if it := s.FindItem(names, ref.Location); it != nil {
		return Column{}, it
	}
	panic(s.undefinedColumn(`"`+name+`"`, name, ref.Location))
}

// StarColumns returns the columns that * or t.* stands for.
func (s *State) StarColumns(ref *pg.ColumnRef) (columns []Column) {
	if qualifier, _ := syntax.SplitRef(ref); qualifier != nil {
		return s.requireItem(qualifier, ref.Location).Columns
	}
	if len(s.Level.Namespace) == 0 {
		panic(pgerr.New(pgerr.SyntaxError, "SELECT * with no tables specified is not valid").At(ref.Location))
	}
	for _, e := range s.Level.Namespace {
		if !e.QualifiedOnly {
			columns = append(columns, e.Columns...)
		}
	}
	return columns
}
