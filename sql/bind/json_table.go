package bind

import (
	"cmp"
	"encoding/json"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// jsonTable is the arguments of JSON_TABLE that all of its paths share.
type jsonTable struct {
	*binder
	variables jsonVariables
	// failOnError is ERROR ON ERROR. Without it a path that fails yields no rows.
	failOnError bool
}

// jsonTable binds JSON_TABLE as a set-returning call for each of its paths.
func (b *binder) jsonTable(n *pg.JsonTable) (logical.Node, *item) {
	defer b.laterally()()
	arguments := b.projection(logical.OneRow())
	document := b.columns.Ref(arguments.add("", b.jsonDocument(n.ContextItem, types.JSONB)))
	t := jsonTable{binder: b, variables: b.jsonVariables(n.Passing)}
	t.variables.values = b.columns.Ref(arguments.add("", t.variables.values))
	switch n.OnError.GetBtype() {
	case behaveError:
		t.failOnError = true
	case pg.JsonBehaviorType_JSON_BEHAVIOR_TYPE_UNDEFINED, behaveEmpty, behaveEmptyArray:
	default:
		panic(pgerr.New(pgerr.SyntaxError, "invalid ON ERROR behavior").At(n.OnError.Location))
	}
	checkJSONTableNames(map[string]bool{n.Pathspec.Name: true}, n.Columns)
	rel := t.rows(arguments.node(), document, n.Pathspec, n.Columns)
	return rel.node, b.newItem("json_table", rel.columns, n.Alias)
}

// checkJSONTableNames refuses a name that two columns or paths share, and a second FOR ORDINALITY.
func checkJSONTableNames(seen map[string]bool, definitions []*pg.Node) {
	numbered := false
	for _, n := range definitions {
		c := n.GetJsonTableColumn()
		name, numbers := cmp.Or(c.Name, c.Pathspec.GetName()), c.Coltype == pg.JsonTableColumnType_JTC_FOR_ORDINALITY
		switch {
		case name != "" && seen[name]:
			panic(pgerr.New(pgerr.DuplicateAlias, "duplicate JSON_TABLE column or path name: %s", name).At(c.Location))
		case numbers && numbered:
			panic(pgerr.New(pgerr.SyntaxError, "only one FOR ORDINALITY column is allowed").At(c.Location))
		}
		seen[name], numbered = true, numbered || numbers
		checkJSONTableNames(seen, c.Columns)
	}
}

// rows returns a row for each item that a path finds, joined with the rows of the paths nested in it.
func (t jsonTable) rows(input logical.Node, document logical.Expr, path *pg.JsonTablePathSpec, definitions []*pg.Node) (rel relation) {
	found := t.callNamed("SQL/JSON rows", nowhere, document, t.expr(path.String_), t.variables.values, t.variables.times, flag(!t.failOnError))
	item, number := t.newColumn("", "item", types.JSONB), t.newColumn("", "ordinality", types.Int8)
	p := t.projection(&logical.Expand{Input: input, Calls: []logical.SetCall{{Call: found, Columns: []logical.ColumnID{item}}}, Ordinality: number})
	var nested []relation
	for _, n := range definitions {
		switch c := n.GetJsonTableColumn(); c.Coltype {
		case pg.JsonTableColumnType_JTC_NESTED:
			nested = append(nested, t.rows(logical.OneRow(), t.columns.Ref(item), c.Pathspec, c.Columns))
		case pg.JsonTableColumnType_JTC_FOR_ORDINALITY:
			rel.columns = append(rel.columns, column{name: c.Name, id: p.add(c.Name, t.coerce(t.columns.Ref(number), types.Int4))})
		default:
			rel.columns = append(rel.columns, column{name: c.Name, id: p.add(c.Name, t.value(c, t.columns.Ref(item)))})
		}
	}
	if rel.node = p.node(); nested != nil {
		siblings := t.sideBySide(nested)
		rel = relation{&logical.Join{Kind: logical.LeftJoin, Left: rel.node, Right: siblings.node}, append(rel.columns, siblings.columns...)}
	}
	return rel
}

// value binds a column as the JSON_EXISTS, JSON_VALUE or JSON_QUERY that it stands for.
func (t jsonTable) value(c *pg.JsonTableColumn, item logical.Expr) logical.Expr {
	query := &pg.JsonFuncExpr{
		Op: pg.JsonExprOp_JSON_VALUE_OP, Pathspec: c.Pathspec.GetString_(), Output: &pg.JsonOutput{TypeName: c.TypeName},
		OnEmpty: c.OnEmpty, OnError: c.OnError, Wrapper: c.Wrapper, Quotes: c.Quotes, Location: c.Location,
	}
	if query.Pathspec == nil {
		query.Pathspec = pg.MakeAConstStrNode("$."+string(must(json.Marshal(c.Name))(c.Location)), c.Location)
	}
	switch base := t.typeName(c.TypeName).Underlying(); {
	case c.Coltype == pg.JsonTableColumnType_JTC_EXISTS:
		query.Op = pg.JsonExprOp_JSON_EXISTS_OP
	case c.Coltype == pg.JsonTableColumnType_JTC_FORMATTED, c.Wrapper > pg.JsonWrapper_JSW_UNSPEC, c.Quotes > pg.JsonQuotes_JS_QUOTES_UNSPEC,
		base.IsArray(), base.IsRow(), isJSON(base):
		query.Op = pg.JsonExprOp_JSON_QUERY_OP
	}
	return t.jsonQuery(query, item, t.variables)
}

// sideBySide returns the rows of all the relations, each with NULL in the columns of the others.
func (t jsonTable) sideBySide(siblings []relation) relation {
	if len(siblings) == 1 {
		return siblings[0]
	}
	union := &logical.SetOp{Kind: logical.Union, All: true}
	var all, columns []column
	for _, rel := range siblings {
		all = append(all, rel.columns...)
	}
	for _, c := range all {
		columns = append(columns, column{name: c.name, id: t.newColumn("", c.name, t.columns.Type(c.id))})
	}
	for _, rel := range siblings {
		p, ids := t.projection(rel.node), relation{columns: all}.ids()
		for i, id := range ids {
			if !p.has.Has(id) {
				ids[i] = p.add("", logical.Null(t.columns.Type(id)))
			}
		}
		union.Arms, union.ArmColumns = append(union.Arms, p.node()), append(union.ArmColumns, ids)
	}
	union.Columns = relation{columns: columns}.ids()
	return relation{union, columns}
}
