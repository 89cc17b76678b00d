package system

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

type maybeText = kernel.Maybe[string]

func some(text string) maybeText { return kernel.If(text, true) }

// nodeTree returns a pg_node_tree: not a tree, but where pg_get_expr finds one of an object's expressions.
func nodeTree(oid catalog.OID, which int) string { return fmt.Sprintf("{EXPR %d %d}", oid, which) }

// printedTreePrefix starts a pg_node_tree that has its text in it.
const printedTreePrefix = "{TEXT} "

// printedTree returns such a one, or nil for no text.
func printedTree(text string) *string { return orNull(when(text != "", printedTreePrefix+text)) }

// expressionText prints the expression that nodeTree names, or returns "".
func expressionText(env Env, o catalog.Object, which int, pretty bool) string {
	c := env.Scope().Catalog
	switch o := o.(type) {
	case *catalog.Table:
		if column := o.Column(catalog.ColumnID(which)); column != nil && column.Default != nil {
			return pgerr.Must(ColumnDefault(env, o, column, pretty))
		}
		return partitionExpression(env, o, which, pretty)
	case *catalog.Constraint:
		if o.Check != nil {
			return tableExpr(env, c.Table(o.Table), o.Check, pretty)
		}
	case *catalog.Policy:
		return policyText(env, o, which, pretty)
	case *catalog.Trigger:
		if o.When != nil {
			return triggerCondition(env, o, pretty)
		}
	case *catalog.Index:
		var texts []string
		for _, e := range catalog.Exprs(o) {
			if (e == o.Where) == (which == 0) {
				texts = append(texts, tableExpr(env, c.Table(o.Table), e, pretty))
			}
		}
		return strings.Join(texts, ", ")
	case *catalog.Statistics:
		return strings.Join(sliceutil.Map(o.Exprs, func(e *catalog.Expr) string { return tableExpr(env, c.Table(o.Table), e, pretty) }), ", ")
	case *catalog.Function:
		return when(which == 1, parameterDefaults(env, o))
	case *catalog.Type:
		if which == 0 && o.Default != nil {
			return pgerr.Must(ColumnDefault(env, o.DomainTable(), &catalog.Column{Type: o.Base, Default: o.Default}, pretty))
		} else if which > 0 && which <= len(o.Checks) {
			return tableExpr(env, o.DomainTable(), o.Checks[which-1].Check, pretty)
		}
	}
	return ""
}

func getExpr(r *kernel.Row, tree string, _ int64, pretty bool) maybeText {
	if text, isPrinted := strings.CutPrefix(tree, printedTreePrefix); isPrinted {
		return some(text)
	}
	var oid catalog.OID
	var which int
	if _, err := fmt.Sscanf(tree, "{EXPR %d %d}", &oid, &which); err != nil {
		return maybeText{}
	}
	env := envOf(r.Call)
	o := env.Scope().Object(oid)
	if f := functionWithOID(env.Scope(), oid); f != nil {
		o = f
	}
	text := expressionText(env, o, which, pretty)
	return kernel.If(text, text != "")
}

// about lifts a function of an object of type T, which gives NULL for any other OID.
func about[T catalog.Object, R any](signature string, describe func(*kernel.Row, Env, T) kernel.Maybe[R]) function.Overload {
	return kernel.F2(signature, func(r *kernel.Row, oid int64) kernel.Maybe[R] {
		env := envOf(r.Call)
		if o, ok := env.Scope().Object(catalog.OID(oid)).(T); ok {
			return describe(r, env, o)
		}
		return kernel.Maybe[R]{}
	}, kernel.Stable)
}

func getConstraint(r *kernel.Row, oid int64, pretty bool) maybeText {
	env := envOf(r.Call)
	c := env.Scope().Catalog
	if constraint := catalog.Get[*catalog.Constraint](c, catalog.OID(oid)); constraint != nil {
		return some(pgerr.Must(ConstraintDefinition(env, constraint, pretty)))
	}
	if domain, at := domainCheck(env.Scope(), catalog.OID(oid)); domain != nil {
		return some("CHECK (" + expressionText(env, domain, at+1, pretty) + ")" + when(domain.Checks[at].NotValid, " NOT VALID"))
	}
	return maybeText{}
}

// domainCheck finds a domain's constraint, which is no object of its own.
func domainCheck(scope *catalog.Scope, oid catalog.OID) (_ *catalog.Type, position int) {
	for _, domain := range catalog.All[*catalog.Type](scope.Catalog) {
		if at := slices.IndexFunc(domain.Checks, func(c catalog.DomainCheck) bool { return c.OID == oid }); at >= 0 {
			return domain, at
		}
	}
	return nil, 0
}

func getIndex(r *kernel.Row, env Env, index *catalog.Index) maybeText {
	table, column, pretty := env.Scope().Catalog.Table(index.Table), int(r.Int(1)), r.Bool(2)
	switch ids := indexColumns(index); {
	case column == 0:
		return some(pgerr.Must(IndexDefinition(env, index, pretty)))
	case column < 0 || column > len(ids):
		return some("")
	case ids[column-1] != 0:
		return some(columnList(table, ids[column-1:column]))
	}
	return some(indexKey(env, table, index.Keys[column-1], pretty))
}

func getView(_ *kernel.Row, env Env, o catalog.Object) maybeText {
	if catalog.QueryOf(o) == nil {
		return maybeText{}
	}
	return some(viewText(env, o))
}

func viewText(env Env, o catalog.Object) string {
	return pgerr.Must(parse.Layout(pgerr.Must(bind.Deparse(env, catalog.QueryOf(o), catalog.ColumnsOf(o))))) + ";"
}

// getRule prints a view's one rule, which has the view's OID.
func getRule(r *kernel.Row, env Env, o catalog.Object) maybeText {
	if catalog.QueryOf(o) == nil {
		return maybeText{}
	}
	name := pick(r.Bool(1), Name, FullName)(env.Scope(), o)
	return some(`CREATE RULE "_RETURN" AS` + "\n    ON SELECT TO " + name + " DO INSTEAD " + viewText(env, o))
}

func typeNames(r *kernel.Row, oids types.Array) string {
	scope := envOf(r.Call).Scope()
	names := make([]string, len(oids.Elems))
	for i, oid := range oids.Elems {
		names[i] = pick(oid.Word == 0, "-", "???")
		if t, ok := scope.Type(catalog.OID(oid.Word)); ok {
			names[i] = typeName(scope, t)
		}
	}
	return strings.Join(names, ", ")
}

func getViewByName(r *kernel.Row, name string) maybeText {
	env := envOf(r.Call)
	return getView(r, env, env.Scope().Object(pgerr.Must(Names{env}.LookupObject(types.Regclass.OID, name))))
}

func formatType(r *kernel.Row) maybeText {
	if r.IsNull(0) {
		return maybeText{}
	}
	scope := envOf(r.Call).Scope()
	t, ok := scope.Type(catalog.OID(r.Int(0)))
	switch {
	case !ok:
		return some(pick(r.Int(0) == 0, "-", "???"))
	case r.IsNull(1):
	case r.Int(1) >= 0:
		t.Mod = int32(r.Int(1))
	default:
		return some(types.ExactName(typeName(scope, t)))
	}
	return some(typeName(scope, t))
}

var labelsThatNeedAS = strings.Fields(`array as char character create day except fetch filter for from grant group having hour intersect into isnull
	limit minute month notnull offset on order over overlaps precision returning second to union varying where window with within without year`)

func keywords(r *kernel.Row) kernel.Set {
	categories := map[pg.KeywordKind]string{
		pg.KeywordKind_UNRESERVED_KEYWORD: "Uunreserved", pg.KeywordKind_COL_NAME_KEYWORD: "Cunreserved (cannot be function or type name)",
		pg.KeywordKind_TYPE_FUNC_NAME_KEYWORD: "Treserved (can be function or type name)", pg.KeywordKind_RESERVED_KEYWORD: "Rreserved",
	}
	var rows []types.Value
	for _, word := range slices.Sorted(maps.Keys(parse.Keywords())) {
		category := categories[parse.Keywords()[word]]
		bare := !slices.Contains(labelsThatNeedAS, word)
		rows = append(rows, r.Record(
			types.TextValue(word), types.IntValue(int64(category[0])), types.BoolValue(bare),
			types.TextValue(category[1:]), types.TextValue(pick(bare, "can be bare label", "requires AS")),
		))
	}
	return kernel.SetOf(rows)
}

func optionsToTable(r *kernel.Row, options types.Array) kernel.Set {
	var rows []types.Value
	for _, option := range options.Elems {
		name, value, ok := strings.Cut(string(option.Bytes), "=")
		rows = append(rows, r.Record(types.TextValue(name), pick(ok, types.TextValue(value), types.Null)))
	}
	return kernel.SetOf(rows)
}

func init() {
	define("format_type", "A type's name in SQL, given its OID and modifier.", kernel.F1("oid, int4 -> text", formatType, kernel.Stable, kernel.CalledOnNull))
	define("pg_get_expr", "The SQL of an expression in a system catalog.", kernel.F4("pg_node_tree, oid, bool = false -> text", getExpr, kernel.Stable))
	define("pg_get_constraintdef", "A constraint's definition.", kernel.F3("oid, bool = false -> text", getConstraint, kernel.Stable))
	define("pg_get_indexdef", "An index's definition, or that of one of its columns.", about("oid, int4 = 0, bool = false -> text", getIndex))
	define("pg_get_viewdef", "A view's query.", about("oid, bool = false -> text", getView), about("oid, int4 -> text", getView),
		kernel.F2("text, bool = false -> text", getViewByName, kernel.Stable))
	define("pg_get_ruledef", "The rule that makes a view.", about("oid, bool = false -> text", getRule))
	define("oidvectortypes", "The names of the types in a vector of OIDs.", kernel.F2("oidvector -> text", typeNames, kernel.Stable))
	define("pg_basetype", "The type that lies beneath a domain, or the type itself.", kernel.F2("regtype -> regtype", func(r *kernel.Row, oid int64) kernel.Maybe[int64] {
		if t, ok := envOf(r.Call).Scope().Type(catalog.OID(oid)); ok {
			return kernel.If(int64(t.Underlying().OID), true)
		}
		return kernel.Maybe[int64]{}
	}, kernel.Stable))
	define("pg_get_userbyid", "A role's name.", kernel.F2("oid -> name", func(r *kernel.Row, oid int64) string {
		if role := catalog.Get[*catalog.Role](envOf(r.Call).Scope().Catalog, catalog.OID(oid)); role != nil {
			return role.Name
		}
		return fmt.Sprintf("unknown (OID=%d)", oid)
	}, kernel.Stable))
	define("pg_get_keywords", "The grammar's keywords.", kernel.F1("-> word text, catcode char, barelabel bool, catdesc text, baredesc text", keywords, kernel.Stable))
	define("pg_options_to_table", "Options of the form name=value, as rows.", kernel.F2("_text -> option_name text, option_value text", optionsToTable))
}
