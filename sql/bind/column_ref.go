package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// sees reports whether an entry can be named now.
func (l *level) sees(e entry) bool { return !e.lateralOnly || l.lateral }

func (e entry) checkAllowed(location int32) {
	if e.forbidden {
		panic(pgerr.New(pgerr.InvalidColumnReference, `invalid reference to FROM-clause entry for table "%s"`, e.name).
			Detail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.").At(location))
	}
}

// findItem resolves the qualifier of a column, or returns nil.
func (b *binder) findItem(qualifier []string, location int32) *item {
	name := must(catalog.Qualify(qualifier))(location)
	var object catalog.Object
	if name.Schema != "" {
		if object, _ = b.find(catalog.Relations, name, location); object == nil {
			return nil
		}
	}
	for l := b.level; l != nil; l = l.parent {
		var found *item
		for _, e := range l.namespace {
			if e.name != name.Name || !l.sees(e) || object != nil && (e.aliased || e.object == nil || e.object.Head().OID != object.Head().OID) {
				continue
			}
			if found != nil {
				panic(pgerr.New(pgerr.AmbiguousAlias, `table reference "%s" is ambiguous`, name.Name).At(location))
			}
			e.checkAllowed(location)
			found = e.item
		}
		if found != nil {
			return found
		}
	}
	return nil
}

func (b *binder) requireItem(qualifier []string, location int32) *item {
	if it := b.findItem(qualifier, location); it != nil {
		return it
	}
	name := qualifier[len(qualifier)-1]
	for l := b.level; l != nil; l = l.parent {
		for _, it := range l.items {
			invalid := pgerr.New(pgerr.UndefinedTable, `invalid reference to FROM-clause entry for table "%s"`, name).At(location)
			switch {
			case it.name == name:
				invalid = invalid.Detail(`There is an entry for table "%s", but it cannot be referenced from this part of the query.`, name)
				if slices.ContainsFunc(l.namespace, func(e entry) bool { return e.item == it && e.lateralOnly }) {
					invalid = invalid.Hint("To reference that table, you must mark this subquery with LATERAL.")
				}
				panic(invalid)
			case it.object != nil && it.object.Head().Name == name:
				panic(invalid.Hint(`Perhaps you meant to reference the table alias "%s".`, it.name))
			}
		}
	}
	panic(pgerr.New(pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, name).At(location))
}

// findColumn resolves a bare name, in the levels from l outwards or in l alone.
func (b *binder) findColumn(l *level, name string, outwards bool, location int32) (found column, ok bool) {
	for ; l != nil; l = l.parent {
		for _, e := range l.namespace {
			// A join takes over its sides' columns, but not their meta fields.
			if e.qualifiedOnly && (e.keyedTable() == nil || !catalog.IsMetaField(name)) || !l.sees(e) {
				continue
			}
			if c, has := b.columnOf(e.item, name, location); has {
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
func (b *binder) columnOf(it *item, name string, location int32) (found column, ok bool) {
	for i := range it.columns {
		if it.columns[i].name == name {
			if ok {
				panic(ambiguousColumn(name, location))
			}
			found, ok = it.columns[i], true
		}
	}
	if ok {
		return found, true
	}
	return b.systemColumn(it, name)
}

// systemColumn finds one of the columns that a table has besides its own.
func (b *binder) systemColumn(it *item, name string) (_ column, ok bool) {
	switch {
	case it.scan != nil && name == "gp_segment_id":
		// It tells of the distribution key, so a grant on other columns does not cover it.
		uses := []columnUse{{it.use, catalog.SegmentID}}
		return column{name: name, id: b.hiddenColumn(it, catalog.SegmentID, name, types.Int4), uses: uses}, true
	case it.scan != nil && name == "ctid":
		rowID := b.columns.Ref(b.rowID(it))
		return column{name: name, computed: &logical.Cast{Arg: rowID, T: types.Tid}, uses: []columnUse{{it.use, catalog.RowID}}}, true
	case it.object != nil && name == "tableoid":
		oid := &logical.Const{Value: types.IntValue(int64(it.object.Head().OID)), T: types.Oid}
		return column{name: name, computed: b.unlessPadded(it, oid)}, true
	}
	return b.metaField(it, name)
}

func (b *binder) rowID(it *item) logical.ColumnID {
	return b.hiddenColumn(it, catalog.RowID, "row_id", types.Int8)
}

// hiddenColumn makes a table's scan read one of the columns that every table has.
func (b *binder) hiddenColumn(it *item, stored catalog.ColumnID, name string, t types.T) logical.ColumnID {
	if at := slices.Index(it.scan.Stored, stored); at >= 0 {
		return it.scan.Columns[at]
	}
	id := b.newColumn(it.name, name, t)
	b.owners[id] = it.level
	it.scan.Stored, it.scan.Columns = append(it.scan.Stored, stored), append(it.scan.Columns, id)
	return id
}

// read returns the expression for a column, and notes that the statement reads it.
func (b *binder) read(c column) logical.Expr {
	if c.untyped != nil {
		return c.untyped
	}
	for _, u := range c.uses {
		u.use.need(catalog.PrivSelect, u.number)
		b.dependOn(u.use.Object.Head().OID, u.number)
	}
	switch {
	case c.computed == nil:
		return b.columns.Ref(c.id)
	case hasSubquery(c.computed):
		panic(pgerr.Unsupported(`reading "%s", which a subquery computes, while changing its view`, c.name))
	}
	return c.computed
}

// splitRef returns the names in a column reference, and whether a star follows them.
func splitRef(ref *pg.ColumnRef) (names []string, star bool) {
	for _, field := range ref.Fields {
		if s := field.GetString_(); s != nil {
			names = append(names, s.Sval)
		}
	}
	return names, len(names) < len(ref.Fields)
}

// missingColumn returns the parts of a reference whose item has no such column, or a nil item.
func (b *binder) missingColumn(ref *pg.ColumnRef) (*item, string) {
	names, star := splitRef(ref)
	if star || len(names) < 2 {
		return nil, ""
	}
	it, name := b.requireItem(names[:len(names)-1], ref.Location), names[len(names)-1]
	if _, ok := b.columnOf(it, name, ref.Location); ok {
		return nil, ""
	}
	return it, name
}

// resolveColumn returns the column that a reference names or else, if it names a whole row, the item.
func (b *binder) resolveColumn(ref *pg.ColumnRef) (column, *item) {
	names, star := splitRef(ref)
	if star {
		return column{}, b.requireItem(names, ref.Location)
	}
	qualifier, name := names[:len(names)-1], names[len(names)-1]
	if len(qualifier) > 0 {
		it := b.requireItem(qualifier, ref.Location)
		if c, ok := b.columnOf(it, name, ref.Location); ok {
			return c, nil
		}
		panic(b.undefinedColumn(strings.Join(names[len(names)-2:], "."), name, ref.Location))
	}
	if c, ok := b.findColumn(b.level, name, true, ref.Location); ok {
		return c, nil
	}
	if it := b.findItem(names, ref.Location); it != nil {
		return column{}, it
	}
	panic(b.undefinedColumn(`"`+name+`"`, name, ref.Location))
}

func (b *binder) columnRef(ref *pg.ColumnRef) logical.Expr {
	if b.level.clause == &Default.clause {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot use column reference in DEFAULT expression").At(ref.Location))
	}
	if e := b.argumentRef(ref); e != nil {
		return e
	}
	if it, name := b.missingColumn(ref); it != nil {
		if call := b.attributeCall(b.wholeRow(it), name, ref.Location); call != nil {
			return call
		}
	}
	c, whole := b.resolveColumn(ref)
	if whole != nil {
		return b.wholeRow(whole)
	}
	b.respellColumn(ref, c)
	if b.level.clause == &Generated.clause {
		if table, ok := b.level.items[0].object.(*catalog.Table); ok && table.Column(c.number).Generated {
			panic(pgerr.New(pgerr.InvalidObjectDefinition, `cannot use generated column "%s" in column generation expression`, c.name).
				Detail("A generated column cannot reference another generated column.").At(ref.Location))
		}
	}
	return b.read(c)
}
