package system

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/deparse"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// The options under which a table's distribution appears in reloptions, and which CREATE TABLE takes back.
const (
	DistributedOption   = "distributed"
	DistributedByOption = "distributed_by"
)

func printExpr(env bind.Env, e logical.Expr, column func(logical.ColumnID) string, pretty bool) string {
	return deparse.Expr(e, deparse.Names{
		Column: column, Format: env.Format(), Pretty: pretty, Type: func(t types.T) string { return typeName(env.Scope(), t) },
	})
}

// callsUserFunction reports whether binding would put a function's body in place of its name, or lose the schema of an extension's.
func callsUserFunction(e *catalog.Expr) bool {
	return slices.ContainsFunc(e.Names, func(b catalog.Binding) bool {
		return b.Namespace == catalog.Functions || b.Namespace == catalog.Extensions
	})
}

// needsOwnText reports whether printing e's bound form would lose some of its meaning.
func needsOwnText(e logical.Expr) bool {
	return logical.Contains(e, func(e logical.Expr) bool {
		if e.Type().Collating.Explicit {
			return true
		}
		switch e := e.(type) {
		case *logical.Call: // syntax that no call spells, or a constructor whose name may need its schema
			return function.IsInternal(e.Fn.Name) || e.Fn.IsSpread || e.T.Category == types.CategoryRange && catalog.UserType(e.T) != 0
		case *logical.Let: // whose value is printed at each use
			return logical.IsVolatile(e.Value) || logical.Contains(e.Value, isLet)
		case *logical.In: // which is printed with an array of its items
			return e.Arg.Type().Underlying().IsArray()
		case *logical.IsNull: // SQL's own tests and comparisons of rows go field by field
			return e.Arg.Type().Underlying().IsRow()
		case *logical.Compare:
			return e.Left.Type().Underlying().IsRow()
		}
		return false
	})
}

func isLet(e logical.Expr) bool {
	_, ok := e.(*logical.Let)
	return ok
}

// tableExpr prints a stored expression with the names that things have now.
func tableExpr(env bind.Env, table *catalog.Table, stored *catalog.Expr, pretty bool) string {
	e, ids, _, err := bind.TableExpr(env, table, stored)
	pgerr.Check(err)
	if callsUserFunction(stored) || needsOwnText(e) {
		return pgerr.Must(bind.DeparseExpr(env, table, stored, !pretty))
	}
	return printExpr(env, e, func(id logical.ColumnID) string {
		if _, domain := env.Scope().Object(table.OID).(*catalog.Type); domain {
			return "VALUE"
		}
		return parse.Quote(table.Columns[slices.Index(ids, id)].Name)
	}, pretty)
}

// ColumnDefault prints a column's default or generation expression.
func ColumnDefault(env bind.Env, table *catalog.Table, column *catalog.Column, pretty bool) (_ string, err error) {
	defer pgerr.Catch(&err)
	if column.Generated || callsUserFunction(column.Default) {
		return tableExpr(env, table, column.Default, pretty), nil
	}
	plain := *column
	plain.Type = column.Type.Underlying()
	e := pgerr.Must(bind.ColumnDefault(env, table, &plain))
	if needsOwnText(e) {
		return tableExpr(env, table, column.Default, pretty), nil
	}
	for cast, ok := e.(*logical.Cast); ok && !cast.Explicit; cast, ok = e.(*logical.Cast) {
		e = cast.Arg
	}
	return printExpr(env, e, nil, pretty), nil
}

func columnList(table *catalog.Table, ids []catalog.ColumnID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = parse.Quote(table.Column(id).Name)
	}
	return strings.Join(names, ", ")
}

var actionNames = map[catalog.Action]string{
	catalog.Restrict: "RESTRICT", catalog.Cascade: "CASCADE", catalog.SetNull: "SET NULL", catalog.SetDefault: "SET DEFAULT",
}

// ConstraintDefinition is pg_get_constraintdef.
func ConstraintDefinition(env bind.Env, c *catalog.Constraint, pretty bool) (text string, err error) {
	defer pgerr.Catch(&err)
	scope := env.Scope()
	switch table := scope.Catalog.Table(c.Table); c.Type {
	case catalog.Check:
		text = "CHECK (" + tableExpr(env, table, c.Check, pretty) + ")"
	case catalog.TriggerConstraint:
		text = "TRIGGER"
	case catalog.ForeignKey:
		parent := scope.Catalog.Table(c.RefTable)
		text = "FOREIGN KEY (" + columnList(table, c.Columns) + ") REFERENCES " + Name(scope, parent) + "(" + columnList(parent, c.RefColumns) + ")" +
			when(c.MatchFull, " MATCH FULL") + when(c.OnUpdate != catalog.NoAction, " ON UPDATE "+actionNames[c.OnUpdate]) +
			when(c.OnDelete != catalog.NoAction, " ON DELETE "+actionNames[c.OnDelete]) +
			when(c.SetOnDelete != nil, " ("+columnList(table, c.ColumnsSetOnDelete())+")")
	case catalog.Exclusion:
		text = exclusionDefinition(env, catalog.Get[*catalog.Index](scope.Catalog, c.Index), pretty)
	default:
		index := catalog.Get[*catalog.Index](scope.Catalog, c.Index)
		text = pick(c.Type == catalog.PrimaryKey, "PRIMARY KEY", "UNIQUE") + when(index.NullsNotDistinct, " NULLS NOT DISTINCT") +
			" (" + columnList(table, c.Columns) + ")" + when(index.Include != nil, " INCLUDE ("+columnList(table, index.Include)+")")
	}
	return text + when(c.Deferrable, " DEFERRABLE") + when(c.Deferred, " INITIALLY DEFERRED") + when(c.NotValid, " NOT VALID"), nil
}

func indexKey(env bind.Env, table *catalog.Table, key catalog.IndexKey, pretty bool) string {
	if key.Expr == nil {
		return parse.Quote(table.Column(key.Column).Name)
	}
	return enclosedUnlessCall(tableExpr(env, table, key.Expr, pretty))
}

// enclosedUnlessCall returns an expression as a list of keys must have it.
func enclosedUnlessCall(text string) string {
	if s, err := parse.One("SELECT " + text); err == nil && text[0] != '(' {
		// Of the calls, only those with the syntax of an operator need parentheses.
		value := s.Node.GetSelectStmt().TargetList[0].GetResTarget().Val
		if value.GetFuncCall() != nil && !parse.IsOperation(value) {
			return text
		}
	}
	return "(" + text + ")"
}

// IndexDefinition is pg_get_indexdef.
func IndexDefinition(env bind.Env, index *catalog.Index, pretty bool) (_ string, err error) {
	defer pgerr.Catch(&err)
	scope := env.Scope()
	table := scope.Catalog.Table(index.Table)
	return "CREATE " + when(index.Unique, "UNIQUE ") + "INDEX " + parse.Quote(index.Name) + " ON " + when(table.IsPartitioned(), "ONLY ") +
		pick(pretty, Name, FullName)(scope, table) + indexBody(env, index, index.Options, pretty), nil
}

// IndexBody is what follows the table's name there, without the options. It tells indexes apart by what they hold.
func IndexBody(env bind.Env, index *catalog.Index) (_ string, err error) {
	defer pgerr.Catch(&err)
	return indexBody(env, index, nil, false), nil
}

func indexBody(env bind.Env, index *catalog.Index, options []string, pretty bool) string {
	table := env.Scope().Catalog.Table(index.Table)
	text := methodAndKeys(table, index, indexKeys(env, table, index, pretty), options)
	if index.Where != nil {
		text += " WHERE " + tableExpr(env, table, index.Where, pretty)
	}
	return text
}

func exclusionDefinition(env bind.Env, index *catalog.Index, pretty bool) string {
	scope := env.Scope()
	table := scope.Catalog.Table(index.Table)
	keys := indexKeys(env, table, index, pretty)
	for i, key := range index.Keys {
		operator := key.Operator
		if name := scope.MemberName(KeyType(env, table, key).Underlying().Extension, operator); name.Schema != "" {
			operator = "OPERATOR(" + parse.Quote(name.Schema) + "." + operator + ")"
		}
		keys[i] += " WITH " + operator
	}
	text := "EXCLUDE" + methodAndKeys(table, index, keys, index.Options)
	if index.Where != nil {
		text += " WHERE (" + tableExpr(env, table, index.Where, pretty) + ")"
	}
	return text
}

func indexKeys(env bind.Env, table *catalog.Table, index *catalog.Index, pretty bool) []string {
	scope := env.Scope()
	return sliceutil.Map(index.Keys, func(key catalog.IndexKey) string {
		t := KeyType(env, table, key)
		return indexKey(env, table, key, pretty) + collateClause(scope, key, t) + operatorClassText(scope, key, index.Method, t) + when(key.Desc, " DESC") +
			when(key.NullsFirst && !key.Desc, " NULLS FIRST") + when(!key.NullsFirst && key.Desc, " NULLS LAST")
	})
}

func methodAndKeys(table *catalog.Table, index *catalog.Index, keys, options []string) string {
	return " USING " + cmp.Or(index.Method, "btree") + " (" + strings.Join(keys, ", ") + ")" +
		when(index.Include != nil, " INCLUDE ("+columnList(table, index.Include)+")") + when(index.NullsNotDistinct, " NULLS NOT DISTINCT") +
		when(len(options) > 0, " WITH ("+quotedOptions(options)+")")
}

// quotedOptions prints options that are stored as name=value.
func quotedOptions(stored []string) string {
	options := make([]string, len(stored))
	for i, option := range stored {
		name, value, _ := strings.Cut(option, "=")
		options[i] = name + "=" + parse.QuoteLiteral(value)
	}
	return strings.Join(options, ", ")
}

// KeyType returns the type of an index's key, and panics with a *pgerr.Error if that cannot be bound.
func KeyType(env bind.Env, table *catalog.Table, key catalog.IndexKey) types.T {
	if key.Expr == nil {
		return table.Column(key.Column).Type
	}
	e, _, _, err := bind.TableExpr(env, table, key.Expr)
	return pgerr.Must(e, err).Type()
}
