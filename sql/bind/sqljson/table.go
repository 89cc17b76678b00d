package sqljson

import (
	"cmp"
	"encoding/json"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// tableBinder is the arguments of JSON_TABLE that all of its paths share.
type tableBinder struct {
	*Binder
	variables jsonVariables
	// failOnError is ERROR ON ERROR. Without it a path that fails yields no rows.
	failOnError bool
}

// Table binds JSON_TABLE as a set-returning call for each of its paths.
func (b *Binder) Table(n *pg.JsonTable) (logical.Node, *scope.Item) {
	defer b.Laterally()()
	arguments := b.Projection(logical.OneRow())
	document := b.Columns.Ref(arguments.Add("", b.document(n.ContextItem, types.JSONB)))
	t := tableBinder{Binder: b, variables: b.passing(n.Passing)}
	t.variables.values = b.Columns.Ref(arguments.Add("", t.variables.values))
	switch n.OnError.GetBtype() {
	case behaveError:
		t.failOnError = true
	case pg.JsonBehaviorType_JSON_BEHAVIOR_TYPE_UNDEFINED, behaveEmpty, behaveEmptyArray:
	default:
		panic(pgerr.New(pgerr.SyntaxError, "invalid ON ERROR behavior").At(n.OnError.Location))
	}
	checkJSONTableNames(map[string]bool{n.Pathspec.Name: true}, n.Columns)
	rel := t.rows(arguments.Node(), document, n.Pathspec, n.Columns)
	return rel.Node, b.NewItem("json_table", rel.Columns, n.Alias)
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
func (t tableBinder) rows(input logical.Node, document logical.Expr, path *pg.JsonTablePathSpec, definitions []*pg.Node) (rel scope.Relation) {
	found := t.Builtin("SQL/JSON rows", syntax.Nowhere,
		document, t.operands.Expr(path.String_), t.variables.values, t.variables.times, build.Bool(!t.failOnError))
	item, number := t.NewColumn("", "item", types.JSONB), t.NewColumn("", "ordinality", types.Int8)
	p := t.Projection(&logical.Expand{Input: input, Calls: []logical.SetCall{{Call: found, Columns: []logical.ColumnID{item}}}, Ordinality: number})
	var nested []scope.Relation
	for _, n := range definitions {
		switch c := n.GetJsonTableColumn(); c.Coltype {
		case pg.JsonTableColumnType_JTC_NESTED:
			nested = append(nested, t.rows(logical.OneRow(), t.Columns.Ref(item), c.Pathspec, c.Columns))
		case pg.JsonTableColumnType_JTC_FOR_ORDINALITY:
			rel.Columns = append(rel.Columns, scope.Column{Name: c.Name, ID: p.Add(c.Name, t.Coerce.To(t.Columns.Ref(number), types.Int4))})
		default:
			rel.Columns = append(rel.Columns, scope.Column{Name: c.Name, ID: p.Add(c.Name, t.column(c, t.Columns.Ref(item)))})
		}
	}
	rel.Node = p.Node()
	if nested != nil {
		siblings := t.sideBySide(nested)
		rel.Node = &logical.Join{Kind: logical.LeftJoin, Left: rel.Node, Right: siblings.Node}
		rel.Columns = append(rel.Columns, siblings.Columns...)
	}
	return rel
}

// column binds a column as the JSON_EXISTS, JSON_VALUE or JSON_QUERY that it stands for.
func (t tableBinder) column(c *pg.JsonTableColumn, item logical.Expr) logical.Expr {
	query := &pg.JsonFuncExpr{
		Op: pg.JsonExprOp_JSON_VALUE_OP, Pathspec: c.Pathspec.GetString_(), Output: &pg.JsonOutput{TypeName: c.TypeName},
		OnEmpty: c.OnEmpty, OnError: c.OnError, Wrapper: c.Wrapper, Quotes: c.Quotes, Location: c.Location,
	}
	if query.Pathspec == nil {
		query.Pathspec = pg.MakeAConstStrNode("$."+string(pgerr.MustAt(json.Marshal(c.Name))(c.Location)), c.Location)
	}
	switch base := t.operands.TypeName(c.TypeName).Underlying(); {
	case c.Coltype == pg.JsonTableColumnType_JTC_EXISTS:
		query.Op = pg.JsonExprOp_JSON_EXISTS_OP
	case c.Coltype == pg.JsonTableColumnType_JTC_FORMATTED, c.Wrapper > pg.JsonWrapper_JSW_UNSPEC, c.Quotes > pg.JsonQuotes_JS_QUOTES_UNSPEC,
		base.IsArray(), base.IsRow(), isJSON(base):
		query.Op = pg.JsonExprOp_JSON_QUERY_OP
	}
	return t.query(query, item, t.variables)
}

// sideBySide returns the rows of all the relations, each with NULL in the columns of the others.
func (t tableBinder) sideBySide(siblings []scope.Relation) scope.Relation {
	if len(siblings) == 1 {
		return siblings[0]
	}
	union := &logical.SetOp{Kind: logical.Union, All: true}
	var all, columns []scope.Column
	for _, rel := range siblings {
		all = append(all, rel.Columns...)
	}
	for _, c := range all {
		columns = append(columns, scope.Column{Name: c.Name, ID: t.NewColumn("", c.Name, t.Columns.Type(c.ID))})
	}
	for _, rel := range siblings {
		p, ids := t.Projection(rel.Node), scope.Relation{Columns: all}.IDs()
		for i, id := range ids {
			if !p.Has.Has(id) {
				ids[i] = p.Add("", logical.Null(t.Columns.Type(id)))
			}
		}
		union.Arms = append(union.Arms, p.Node())
		union.ArmColumns = append(union.ArmColumns, ids)
	}
	union.Columns = scope.Relation{Columns: columns}.IDs()
	return scope.Relation{Node: union, Columns: columns}
}
