package bind

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/bind/coerce"
	"github.com/gpgo/gpgo/sql/bind/scope"
	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// sqlArguments is the coerce.Variables of a function in LANGUAGE sql.
type sqlArguments struct{ *catalog.Function }

// ArgumentsOf returns the names by which the body of an SQL function knows its arguments.
func ArgumentsOf(f *catalog.Function) Variables { return sqlArguments{f} }

func (f sqlArguments) Precedence() coerce.Precedence { return coerce.ColumnFirst }

func (f sqlArguments) Find(names []string) (index, used int) {
	position := func(name string) int {
		for i, p := range f.Params {
			if name == p.Name || name == parse.ParamName(int32(i+1)) {
				return i
			}
		}
		return -1
	}
	qualifier := f.Name
	if f.Bound != nil {
		qualifier = f.Bound.Name
	}
	if len(names) > 1 && names[0] == qualifier && position(names[1]) >= 0 {
		return position(names[1]), 2
	}
	index = position(names[0])
	if index >= 0 && len(names) <= 2 {
		return index, 1
	}
	return 0, 0
}

// useVariables makes the statement's parameters known by their names.
func (b *binder) useVariables(params Params) {
	b.invocation = &invocation{function: &catalog.Function{}, variables: params.Variables}
	for i, t := range params.Types {
		b.invocation.args = append(b.invocation.args, &logical.Param{Index: i, T: t})
	}
}

// findVariable returns the variable that some names start with, or nil, and how many of them that takes.
func (b *binder) findVariable(names []string) (_ logical.Expr, used int) {
	if b.invocation == nil || b.invocation.variables == nil || len(names) == 0 {
		return nil, 0
	}
	index, used := b.invocation.variables.Find(names)
	if used == 0 {
		return nil, 0
	}
	return b.invocation.args[index], used
}

// variableRef binds a reference to a function's variable or to a field of one. It returns nil if it means a column.
func (b *binder) variableRef(ref *pg.ColumnRef) logical.Expr {
	names, star := syntax.SplitRef(ref)
	variable, used := b.findVariable(names)
	fields := names[used:]
	if variable == nil || len(fields) > 1 || star && (len(fields) > 0 || !variable.Type().IsRow()) {
		return nil
	}
	if precedence := b.invocation.variables.Precedence(); precedence != coerce.VariableFirst && b.namesColumn(ref) {
		isField := len(fields) == 0 || fieldIndex(variable.Type(), fields[0]) >= 0
		if precedence == coerce.ColumnFirst || !isField {
			return nil
		}
		panic(pgerr.New(pgerr.AmbiguousColumn, `column reference "%s" is ambiguous`, strings.Join(names, ".")).
			Detail("It could refer to either a PL/pgSQL variable or a table column.").At(ref.Location))
	}
	if star && build.IsShapeless(variable.Type()) {
		panic(ErrUnassigned(names[used-1]))
	}
	t := variable.Type()
	if len(fields) == 1 && fields[0] == "tableoid" && t.IsRow() && b.Env.Scope().Catalog.Table(t.OID) != nil {
		return &logical.Const{T: types.Oid, Value: types.IntValue(int64(t.OID))} // of a trigger's OLD or NEW
	}
	if len(fields) == 1 {
		return build.Field(variable, pgerr.MustAt(FieldOfRecord(names[used-1], variable.Type(), fields[0]))(ref.Location))
	}
	if !star {
		b.deparseArgument(ref, names)
	}
	return variable
}

// namesColumn reports whether a reference could mean a column or a row of the query.
func (b *binder) namesColumn(ref *pg.ColumnRef) bool {
	names, star := syntax.SplitRef(ref)
	if len(names) == 1 && !star {
		_, isColumn := b.FindColumn(b.Level, names[0], true, ref.Location)
		return isColumn || b.FindItem(names, ref.Location) != nil
	}
	if b.FindItem(names[:1], ref.Location) == nil {
		return false
	}
	lacking, _ := b.MissingColumn(ref)
	return lacking == nil
}

// FieldOfRecord returns the position of a field in the named variable, whose type is t.
func FieldOfRecord(variable string, t types.T, field string) (int, error) {
	switch at := fieldIndex(t, field); {
	case at >= 0:
		return at, nil
	case build.IsShapeless(t):
		return 0, ErrUnassigned(variable)
	case !t.IsRow():
		return 0, pgerr.New(pgerr.UndefinedTable, `missing FROM-clause entry for table "%s"`, variable)
	}
	return 0, pgerr.New(pgerr.UndefinedColumn, `record "%s" has no field "%s"`, variable, field)
}

// ErrUnassigned returns the error for asking for the fields of a record variable that has had no row.
func ErrUnassigned(variable string) *pgerr.Error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, `record "%s" is not assigned yet`, variable).
		Detail("The tuple structure of a not-yet-assigned record is indeterminate.")
}

// partAssignment binds PL/pgSQL's a[i].f := value, as the query of all of a with that part replaced.
func (b *binder) partAssignment(n *pg.PLAssignStmt) scope.Relation {
	names := slices.Concat([]string{n.Name}, parse.Strings(n.Indirection[:n.Nnames-1]))
	path := n.Indirection[n.Nnames-1:]
	whole, _ := b.findVariable(names)
	if build.IsShapeless(whole.Type()) {
		panic(ErrUnassigned(names[len(names)-1]))
	}
	source := b.Query(n.Val)
	if len(source.Columns) != 1 {
		panic(pgerr.New(pgerr.SyntaxError, "assignment source returned %d columns", len(source.Columns)))
	}
	b.Enter()
	value := b.coerce.Loosely(b.Read(source.Columns[0]), b.indirection(whole, path, nil).Type())
	p := b.Projection(source.Node)
	id := p.Add(n.Name, b.AssignInto(whole, path, value, n.Name, nil))
	return scope.Relation{Node: p.Node(), Columns: []scope.Column{{ID: id}}}
}
