package plpgsql

import (
	"math"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func (p *parser) scroll() Scroll {
	switch {
	case p.accept("scroll"):
		return Scrollable
	case p.accept("no"):
		p.expect("scroll")
		return NotScrollable
	}
	return ScrollUnspecified
}

func (p *parser) cursorDeclaration(name string) *Variable {
	v := p.newVariable(name, builtin("refcursor"))
	v.Cursor = &Cursor{Scroll: p.scroll()}
	p.expect("cursor")
	defer p.enter(&Label{Name: name})()
	if p.accept("(") {
		for more := true; more; more = p.accept(",") {
			param := p.newVariable(p.newName(), nil)
			param.Type = p.dataType(",", ")")
			p.scope = p.scope.withVariable(param.Name, param)
			v.Cursor.Params = append(v.Cursor.Params, param)
		}
		p.expect(")")
	}
	if !p.accept("is") {
		p.expect("for")
	}
	v.Cursor.Query = p.sqlStatement(";")
	return v
}

// variableAtNext returns the variable that the next tokens name as a whole, or nil, and the index after them.
func (p *parser) variableAtNext() (*Variable, int) {
	names, end := p.dottedAt(p.next)
	if names == nil {
		return nil, end
	}
	v, _ := p.scope.Find(names, hasNoFields)
	return v, end
}

func (p *parser) atBoundCursor() bool {
	v, end := p.variableAtNext()
	return v != nil && (v.Cursor != nil || p.word(end) == "loop")
}

func (p *parser) cursorVariable() *Variable {
	v, end := p.variableAtNext()
	if v == nil {
		panic(p.errUnknownVariable())
	}
	if p.text(end) == "[" {
		panic(pgerr.New(pgerr.DatatypeMismatch, "cursor variable must be a simple variable").At(p.offset(p.next)))
	}
	p.next = end
	v.Mentioned = true
	return v
}

func (p *parser) open() Statement {
	s := &Open{Place: p.place("OPEN")}
	p.next++
	s.Cursor = p.cursorVariable()
	if s.Cursor.Cursor != nil {
		p.openBound(s)
		return s
	}
	s.Scroll = p.scroll()
	if !p.accept("for") {
		panic(p.syntaxError(`syntax error, expected "FOR"`))
	}
	s.Query = p.query(";")
	return s
}

// openBound gives the opening of a bound cursor its query, and reads the arguments for it.
func (p *parser) openBound(s *Open) {
	name, cursor := s.Cursor.Name, s.Cursor.Cursor
	s.Query.Static, s.Scroll = cursor.Query, cursor.Scroll
	switch hasArguments := p.at("("); {
	case hasArguments && cursor.Params == nil:
		panic(p.errorAt(p.next, `cursor "%s" has no arguments`, name))
	case !hasArguments && cursor.Params != nil:
		panic(p.errorAt(p.next, `cursor "%s" has arguments`, name))
	}
	s.Args = make([]*SQL, len(cursor.Params))
	for i := range cursor.Params {
		p.next++ // the parenthesis or a comma
		start, position := p.next, i
		if sign := p.text(start + 1); sign == ":=" || sign == "=>" {
			position = slices.IndexFunc(cursor.Params, func(v *Variable) bool { return v.Name == p.nameAt(start) })
			if position < 0 {
				panic(p.errorAt(start, `cursor "%s" has no argument named "%s"`, name, p.nameAt(start)))
			}
			p.next += 2
		}
		if s.Args[position] != nil {
			panic(p.errorAt(start, `value for parameter "%s" of cursor "%s" specified more than once`, cursor.Params[position].Name, name))
		}
		s.Args[position] = p.expression(",", ")")
		switch isLast := i == len(cursor.Params)-1; {
		case !isLast && p.at(")"):
			panic(p.errorAt(p.next, `not enough arguments for cursor "%s"`, name))
		case isLast && !p.accept(")"):
			panic(p.errorAt(p.next, `too many arguments for cursor "%s"`, name))
		}
	}
}

func (p *parser) forCursor(loop Loop, variableAt int) Statement {
	p.program.OnlyComputes = false
	s := &ForCursor{Loop: loop}
	s.Kind = "FOR over cursor"
	cursorAt := p.next
	s.Open.Cursor = p.cursorVariable()
	if s.Open.Cursor.Cursor == nil {
		panic(p.errorAt(cursorAt, "cursor FOR loop must use a bound cursor variable"))
	}
	p.openBound(&s.Open)
	s.Record = p.loopVariable(variableAt, "record", "cursor")
	p.loopBody(&s.Loop)
	return s
}

func (p *parser) fetch() Statement {
	start := p.next
	s := &Fetch{Place: p.place(strings.ToUpper(p.word(start))), Direction: pg.FetchDirection_FETCH_FORWARD, Rows: 1}
	p.next++
	manyRows := p.direction(s)
	p.accept("from", "in")
	s.Cursor = p.cursorVariable()
	if s.Direction != pg.FetchDirection_FETCH_FORWARD {
		p.program.Scrolls = true
	}
	if s.Kind == "MOVE" {
		return s
	}
	p.expect("into")
	s.Into = p.targets()
	if manyRows {
		panic(pgerr.New(pgerr.FeatureNotSupported, "FETCH statement cannot return multiple rows").At(p.offset(start)))
	}
	return s
}

// direction reads that of a FETCH or MOVE, if it has one, and reports whether it may pass several rows.
func (p *parser) direction(s *Fetch) (manyRows bool) {
	if v, end := p.variableAtNext(); v != nil && slices.Contains([]string{"into", ";"}, p.word(end)) {
		return false
	}
	switch {
	case p.accept("next"):
	case p.accept("prior"):
		s.Direction = pg.FetchDirection_FETCH_BACKWARD
	case p.accept("first"):
		s.Direction = pg.FetchDirection_FETCH_ABSOLUTE
	case p.accept("last"):
		s.Direction, s.Rows = pg.FetchDirection_FETCH_ABSOLUTE, -1
	case p.accept("absolute"):
		s.Direction, s.Count = pg.FetchDirection_FETCH_ABSOLUTE, p.expression("from", "in")
	case p.accept("relative"):
		s.Direction, s.Count = pg.FetchDirection_FETCH_RELATIVE, p.expression("from", "in")
	case p.accept("backward"):
		s.Direction = pg.FetchDirection_FETCH_BACKWARD
		return p.rowCount(s)
	default:
		p.accept("forward")
		return p.rowCount(s)
	}
	return false
}

// rowCount reads ALL or a count, and reports whether there was one.
func (p *parser) rowCount(s *Fetch) bool {
	switch {
	case p.at("from", "in"):
		return false
	case p.accept("all"):
		s.Rows = math.MaxInt64
	default:
		s.Count = p.expression("from", "in")
	}
	return true
}
