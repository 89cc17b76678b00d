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

// relation is a tree and the columns that SQL sees of it.
type relation struct {
	node    logical.Node
	columns []column
}

func (r relation) ids() []logical.ColumnID {
	ids := make([]logical.ColumnID, len(r.columns))
	for i, c := range r.columns {
		ids[i] = c.id
	}
	return ids
}

// column is a named column of a relation or of a FROM item.
type column struct {
	name string
	id   logical.ColumnID
	// untyped stands in for id while the column is a literal or parameter whose
	// type the query around it may still choose.
	untyped logical.Expr
	// computed stands in for id in a column of an item that no tree holds, such as tableoid.
	computed logical.Expr
	// table and number say which stored column this is, if any.
	table  catalog.OID
	number catalog.ColumnID
	// uses are charged with the column when something reads it.
	uses   []columnUse
	source *pg.Node
}

type columnUse struct {
	use    *Use
	number catalog.ColumnID
}

// item is an entry of FROM, under the name that the query gives it.
type item struct {
	name    string
	columns []column
	// object is the relation behind the item, if there is one; scan is its Scan if it is a table.
	object  catalog.Object
	scan    *logical.Scan
	use     *Use
	aliased bool
	// past is set if the item is a keyed table's rows as they once were.
	past *pastScan
	// scalar is set for a function whose one column is also its whole row.
	scalar bool
	level  *level
	// place is where the item's tree hangs in a join, which may have padded it with NULLs.
	place   *logical.Node
	padded  bool
	present logical.ColumnID
}

// entry is an item's place in a namespace.
type entry struct {
	*item
	// qualifiedOnly hides the columns from bare names, as those of a join's sides are.
	qualifiedOnly bool
	// lateralOnly marks what precedes the item being bound in the same FROM.
	lateralOnly bool
	// forbidden marks the left side of a RIGHT or FULL join, seen from its right.
	forbidden bool
}

// level is one SELECT, or other statement, of those nested in each other.
type level struct {
	parent *level
	depth  int
	// namespace is what can be named now, and items is all that FROM has had.
	namespace []entry
	items     []*item
	lateral   bool
	ctes      []*cte
	clause    *clause

	aggregates []*aggregateCall
	groupings  []*groupingCall
	windowDefs []*pg.WindowDef
	windows    []*window
	setCalls   []*setCall
	// pending has the columns that stand for the calls above.
	pending logical.Set
}

// clause says what the expressions of a part of a statement may hold.
type clause struct {
	name                      string
	aggregates, windows, sets bool
	// standalone names a clause that is stored on its own, and takes no subquery.
	standalone string
}

var (
	selectClause   = &clause{name: "SELECT", aggregates: true, windows: true, sets: true}
	havingClause   = &clause{name: "HAVING", aggregates: true}
	windowClause   = &clause{name: "window definitions", aggregates: true}
	groupClause    = &clause{name: "GROUP BY", sets: true}
	whereClause    = &clause{name: "WHERE"}
	joinClause     = &clause{name: "JOIN conditions"}
	fromClause     = &clause{name: "FROM clause of their own query level"}
	functionClause = &clause{name: "functions in FROM"}
	filterClause   = &clause{name: "FILTER"}
	valuesClause   = &clause{name: "VALUES"}
)

// enter starts a nested level; leave ends it.
func (b *binder) enter() *level {
	b.descend()
	l := &level{parent: b.level, clause: fromClause}
	if l.parent != nil {
		l.depth = l.parent.depth + 1
	}
	b.level = l
	return l
}

func (b *binder) leave() {
	b.level = b.level.parent
	b.ascend()
}

// exprIn binds an expression of the given clause.
func (b *binder) exprIn(c *clause, n *pg.Node) logical.Expr {
	defer b.within(c)()
	return b.expr(n)
}

// within switches to a clause until the returned function is called.
func (b *binder) within(c *clause) (restore func()) {
	l := b.level
	outer := l.clause
	l.clause = c
	return func() { l.clause = outer }
}

// newItem makes columns an item of the current level, renamed as alias says.
func (b *binder) newItem(name string, columns []column, alias *pg.Alias) *item {
	it := &item{name: name, columns: slices.Clone(columns), aliased: alias != nil, level: b.level}
	if alias != nil {
		it.name = alias.Aliasname
		if len(alias.Colnames) > len(columns) {
			panic(pgerr.New(pgerr.InvalidColumnReference, `table "%s" has %d columns available but %d columns specified`,
				it.name, len(columns), len(alias.Colnames)))
		}
		for i, n := range alias.Colnames {
			it.columns[i].name = n.GetString_().Sval
		}
	}
	for _, c := range columns {
		b.owners[c.id] = b.level
	}
	b.level.items = append(b.level.items, it)
	return it
}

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
		return column{name: name, id: b.hiddenColumn(it, catalog.SegmentID, name, types.Int4)}, true
	case it.scan != nil && name == "ctid":
		rowID := b.columns.Ref(b.hiddenColumn(it, catalog.RowID, "row_id", types.Int8))
		return column{name: name, computed: &logical.Cast{Arg: rowID, T: types.Tid}}, true
	case it.object != nil && name == "tableoid":
		var oid logical.Expr = &logical.Const{Value: types.IntValue(int64(it.object.Head().OID)), T: types.Oid}
		if it.padded {
			oid = unless(&logical.IsNull{Arg: b.columns.Ref(b.presence(it))}, oid)
		}
		return column{name: name, computed: oid}, true
	}
	return b.metaField(it, name)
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

func (b *binder) undefinedColumn(shown, name string, location int32) *pgerr.Error {
	if slices.Contains([]string{"xmin", "xmax", "cmin", "cmax"}, name) {
		return pgerr.Unsupported("system column %s", name).At(location)
	}
	err := pgerr.New(pgerr.UndefinedColumn, "column %s does not exist", shown).At(location)
	var closest []string
	least := min(len(name)/2, 3)
	for l := b.level; l != nil; l = l.parent {
		for _, it := range l.items {
			for _, c := range it.columns {
				distance := editDistance(name, c.name)
				if it.name == "" || distance > least {
					continue
				}
				if distance == 0 && shown[0] == '"' {
					return err.Detail(`There is a column named "%s" in table "%s", but it cannot be referenced from this part of the query.`, name, it.name)
				}
				if distance < least {
					closest, least = nil, distance
				}
				closest = append(closest, `the column "`+it.name+"."+c.name+`"`)
			}
		}
	}
	if len(closest) == 1 || len(closest) == 2 {
		err = err.Hint("Perhaps you meant to reference %s.", strings.Join(closest, " or "))
	}
	return err
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
