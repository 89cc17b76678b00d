package plpgsql

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var assignmentSigns = []string{":=", "=", "[", "."}

// atAssignment reports whether the next tokens are a variable and the start of an assignment to it.
func (p *parser) atAssignment() bool {
	names, end := p.dottedAt(p.next)
	if names == nil || !slices.Contains(assignmentSigns, p.text(end)) {
		return false
	}
	v, _ := p.scope.Find(names, mayHaveFields)
	return v != nil
}

func (p *parser) errUnknownVariable() *pgerr.Error {
	names, _ := p.dottedAt(p.next)
	if names == nil {
		return p.syntaxError("syntax error")
	}
	return p.errorAt(p.next, `"%s" is not a known variable`, strings.Join(names, "."))
}

// assignable passes the names of a variable that may be changed, and returns the fields that follow.
func (p *parser) assignable() (v *Variable, used int, fields []string) {
	names, end := p.dottedAt(p.next)
	if names != nil {
		v, used = p.scope.Find(names, mayHaveFields)
	}
	if v == nil {
		panic(p.errUnknownVariable())
	}
	if v.Constant {
		panic(ErrConstant(v).At(p.offset(p.next)))
	}
	p.next = end
	v.Mentioned = true
	return v, used, names[used:]
}

// ErrConstant returns the error for an assignment to a constant.
func ErrConstant(v *Variable) *pgerr.Error {
	return pgerr.New(pgerr.ErrorInAssignment, `variable "%s" is declared CONSTANT`, v.Name)
}

func (p *parser) target() Target {
	start := p.next
	v, _, fields := p.assignable()
	if len(fields) > 1 {
		p.next = start
		panic(p.errUnknownVariable())
	}
	return Target{Variable: v, Field: strings.Join(fields, "")}
}

func (p *parser) targets() (list []Target) {
	for more := true; more; more = p.accept(",") {
		list = append(list, p.target())
	}
	return list
}

func (p *parser) assignment() Statement {
	s := &Assign{Place: p.place("assignment")}
	start := p.next
	v, used, fields := p.assignable()
	s.Target.Variable = v
	if len(fields) <= 1 && p.accept(":=", "=") {
		s.Target.Field = strings.Join(fields, "")
		s.Value = p.expression(";")
	} else {
		s.Value = p.partAssignment(start, used)
	}
	if s.Target.Field == "" {
		s.Value.Replaces = v
	}
	return s
}

// partAssignment reads the rest of a[i].f := value, whose variable takes the given number of names.
// It is parsed as a select list, with a comma in place of the sign, so no location moves.
func (p *parser) partAssignment(start, used int) *SQL {
	p.skipTo(":=", "=")
	sign := p.next
	p.next++
	if p.at(";") {
		panic(p.syntaxError("missing expression"))
	}
	p.skipTo(";")
	written := p.between(start, p.next)
	list := []byte(written)
	copy(list[p.offset(sign)-p.offset(start):], ", "[:len(p.text(sign))])
	statement := p.parseText(selectPrefix+string(list), start, len(selectPrefix))
	sql := p.newSQL(statement, start, p.next, len(selectPrefix))
	sql.Text = written
	sql.IsExpression = true

	value := sql.Statement.Node.GetSelectStmt()
	var path []*pg.Node
	if len(value.TargetList) > 0 {
		path = pathOf(value.TargetList[0].GetResTarget().Val)
	}
	if path == nil {
		panic(p.errorAt(start, `cannot assign to "%s"`, p.between(start, sign)))
	}
	value.TargetList = value.TargetList[1:]
	sql.Statement.Node = &pg.Node{Node: &pg.Node_PlassignStmt{PlassignStmt: &pg.PLAssignStmt{
		Name: path[0].GetString_().Sval, Indirection: path[1:], Nnames: int32(used), Val: value, Location: -1,
	}}}
	return sql
}

// pathOf returns the names and subscripts of a part of a variable, or nil for any other expression.
func pathOf(n *pg.Node) []*pg.Node {
	if part := n.GetAIndirection(); part != nil && pathOf(part.Arg) != nil {
		return slices.Concat(pathOf(part.Arg), part.Indirection)
	}
	if param := n.GetParamRef(); param != nil {
		return []*pg.Node{pg.MakeStrNode(parse.ParamName(param.Number))}
	}
	return n.GetColumnRef().GetFields()
}
