package plpgsql

import (
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func (p *parser) ifStatement() Statement {
	s := &Choice{Place: p.place("IF")}
	for p.accept("if") || p.accept("elsif", "elseif") {
		condition := p.expression("then")
		p.expect("then")
		s.Branches = append(s.Branches, Branch{condition, p.statements()})
	}
	if p.accept("else") {
		s.Else = p.statements()
	}
	p.expect("end", "if")
	return s
}

func (p *parser) caseStatement() Statement {
	s := &Choice{Place: p.place("CASE")}
	p.expect("case")
	defer p.enter(&Label{})()
	if !p.at("when") {
		s.Subject = p.expression("when")
		s.Variable = p.declare("CASE "+strconv.Itoa(len(p.program.Variables)), "")
	}
	for p.accept("when") {
		condition := p.caseCondition(s.Variable)
		p.expect("then")
		s.Branches = append(s.Branches, Branch{condition, p.statements()})
	}
	if p.accept("else") {
		s.Else = p.statements()
	} else {
		s.MustMatch = true
	}
	p.expect("end", "case")
	return s
}

// caseCondition reads what follows WHEN: a condition or, if there is a subject, the values that it may equal.
func (p *parser) caseCondition(subject *Variable) *SQL {
	if subject == nil {
		return p.expression("then")
	}
	start := p.next
	p.skipTo("then")
	condition := p.expressionBetween(selectPrefix+`"`+subject.Name+`" IN (`, start, ")")
	condition.read(subject)
	return condition
}

func (p *parser) loop(label *Label) Statement {
	loop := Loop{Place: p.place(strings.ToUpper(p.word(p.next))), Label: label}
	defer p.enter(label)()
	switch {
	case p.accept("for"):
		return p.forLoop(loop)
	case p.accept("foreach"):
		return p.forEach(loop)
	case p.accept("while"):
		loop.While = p.expression("loop")
	}
	p.loopBody(&loop)
	return &loop
}

func (p *parser) loopBody(loop *Loop) {
	p.expect("loop")
	loop.Body = p.statements()
	p.expect("end", "loop")
	p.endLabel(loop.Label)
}

// forLoop reads what follows FOR. Only what follows IN tells whether the loop declares its variable.
func (p *parser) forLoop(loop Loop) Statement {
	variableAt := p.next
	p.skipTo("in")
	p.expect("in")
	if p.atBoundCursor() {
		return p.forCursor(loop, variableAt)
	}
	reverse := p.accept("reverse")
	queryAt := p.next
	p.skipTo("..", "loop")
	if p.at("..") {
		p.next = queryAt
		return p.forRange(loop, variableAt, reverse)
	}
	if reverse {
		panic(p.errorAt(queryAt-1, "cannot specify REVERSE in query FOR loop"))
	}
	s := &ForQuery{Loop: loop}
	p.next = variableAt
	s.Into = p.loopTargets("loop variable of loop over rows must be a record variable or list of scalar variables")
	p.expect("in")
	s.Query = p.query("loop")
	s.Kind = "FOR over SELECT rows"
	if s.Query.Dynamic != nil {
		s.Kind = "FOR over EXECUTE statement"
	}
	p.loopBody(&s.Loop)
	return s
}

func (p *parser) loopTargets(ifUnknown string) []Target {
	if names, _ := p.dottedAt(p.next); names != nil {
		if v, _ := p.scope.Find(names, mayHaveFields); v == nil {
			panic(p.errorAt(p.next, "%s", ifUnknown))
		}
	}
	return p.targets()
}

// loopVariable declares the variable of a FOR whose name is at the given index.
func (p *parser) loopVariable(at int, builtinType, kindOfLoop string) *Variable {
	if names, end := p.dottedAt(at); len(names) != 1 || p.word(end) != "in" {
		panic(p.errorAt(at, "%s FOR loop must have only one target variable", kindOfLoop))
	}
	return p.declare(p.nameAt(at), builtinType)
}

func (p *parser) forRange(loop Loop, variableAt int, reverse bool) Statement {
	s := &ForRange{Loop: loop, Reverse: reverse}
	s.Kind = "FOR with integer loop variable"
	s.From = p.expression("..")
	p.expect("..")
	s.To = p.expression("by", "loop")
	if p.accept("by") {
		s.By = p.expression("loop")
	}
	s.Variable = p.loopVariable(variableAt, "int4", "integer")
	p.loopBody(&s.Loop)
	return s
}

func (p *parser) forEach(loop Loop) Statement {
	s := &ForEach{Loop: loop}
	s.Kind = "FOREACH over array"
	s.Into = p.loopTargets("loop variable of FOREACH must be a known variable or list of variables")
	if p.accept("slice") {
		slice, err := strconv.Atoi(p.text(p.next))
		if err != nil || !p.is(p.next, pg.Token_ICONST) {
			panic(p.syntaxError("syntax error"))
		}
		s.Slice = slice
		p.next++
	}
	p.expect("in", "array")
	s.Array = p.expression("loop")
	p.loopBody(&s.Loop)
	return s
}

func (p *parser) exit() Statement {
	start := p.next
	s := &Exit{Place: p.place(strings.ToUpper(p.word(start))), Continue: p.at("continue")}
	p.next++
	var name string
	if p.atName() {
		name = p.name()
	}
	s.Label = p.scope.findLabel(name)
	switch {
	case s.Label == nil && name != "":
		panic(p.errorAt(start+1, `there is no label "%s" attached to any block or loop enclosing this statement`, name))
	case s.Label == nil && s.Continue:
		panic(p.errorAt(start, "CONTINUE cannot be used outside a loop"))
	case s.Label == nil:
		panic(p.errorAt(start, "EXIT cannot be used outside a loop, unless it has a label"))
	case s.Continue && !s.Label.IsLoop:
		panic(p.errorAt(start+1, `block label "%s" cannot be used in CONTINUE`, name))
	}
	if p.accept("when") {
		s.When = p.expression(";")
	}
	return s
}

func (p *parser) returnStatement() Statement {
	start, place := p.next, p.place("RETURN")
	p.next++
	variable, _ := p.scope.Find([]string{p.nameAt(p.next)}, mayHaveFields)
	if !p.at("next", "query") || variable != nil && !p.header.IsSet {
		return &Return{Place: place, Value: p.returnedValue()}
	}
	place.Kind = "RETURN " + strings.ToUpper(p.word(p.next))
	if !p.header.IsSet {
		panic(pgerr.New(pgerr.DatatypeMismatch, "cannot use %s in a non-SETOF function", place.Kind).At(p.offset(start)))
	}
	if p.accept("query") {
		return &ReturnQuery{Place: place, Query: p.query(";")}
	}
	p.expect("next")
	if p.header.Returns != ReturnsOutputs {
		return &ReturnNext{Place: place, Value: p.expression(";")}
	}
	if !p.at(";") {
		panic(pgerr.New(pgerr.DatatypeMismatch, "RETURN NEXT cannot have a parameter in function with OUT parameters").At(p.offset(p.next)))
	}
	return &ReturnNext{Place: place}
}

// returnedValue reads what follows a plain RETURN, which is nothing unless the function returns one value.
func (p *parser) returnedValue() *SQL {
	refuse := func(code pgerr.Code, where string) *pgerr.Error {
		return pgerr.New(code, "RETURN cannot have a parameter in %s", where).At(p.offset(p.next))
	}
	switch returns := p.header.Returns; {
	case returns == ReturnsValue && !p.header.IsSet:
		return p.expression(";")
	case p.at(";"):
		return nil
	case p.header.IsSet:
		panic(refuse(pgerr.DatatypeMismatch, "function returning set").Hint("Use RETURN NEXT or RETURN QUERY."))
	case returns == ReturnsFromProcedure:
		panic(refuse(pgerr.SyntaxError, "a procedure"))
	case returns == ReturnsVoid:
		panic(refuse(pgerr.DatatypeMismatch, "function returning void"))
	}
	panic(refuse(pgerr.DatatypeMismatch, "function with OUT parameters"))
}
