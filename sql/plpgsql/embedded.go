package plpgsql

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const selectPrefix = "SELECT "

// between returns the text of the tokens in [from, to).
func (p *parser) between(from, to int) string { return p.source[p.offset(from):p.all[to-1].End] }

// parseBetween parses the tokens in [from, to), with other text before and after them.
func (p *parser) parseBetween(prefix string, from, to int, suffix string) *parse.Statement {
	return p.parseText(prefix+p.between(from, to)+suffix, from, len(prefix))
}

// parseText parses a statement in which the given token lies at the offset shift.
func (p *parser) parseText(text string, first, shift int) *parse.Statement {
	statement, err := parse.One(text)
	if err != nil {
		located := pgerr.From(err)
		located.Offset = max(located.Offset-shift, 1) + int(p.offset(first))
		panic(located)
	}
	return statement
}

// newSQL notes a statement that was made of the tokens in [from, to).
func (p *parser) newSQL(statement *parse.Statement, from, to, shift int) *SQL {
	sql := &SQL{Index: len(p.program.SQL), Statement: statement, Text: statement.Source[shift:], Shift: shift, Scope: p.scope}
	p.program.SQL = append(p.program.SQL, sql)
	p.noteReads(sql, from, to)
	return sql
}

// RowID names the variable that holds a trigger's OLD.ctid and NEW.ctid. No body can spell it.
const RowID = "\x00ctid"

// noteReads makes parameters of the variables whose names are among the tokens in [from, to).
func (p *parser) noteReads(sql *SQL, from, to int) {
	for i := from; i < to; i++ {
		name := p.nameAt(i)
		if name != "" {
			p.scope.named(name, sql.read)
		}
		if name == "ctid" {
			p.scope.named(RowID, sql.read)
		}
	}
}

func (s *SQL) read(v *Variable) {
	v.Mentioned = true
	if !slices.Contains(s.Reads, v) {
		s.Reads = append(s.Reads, v)
	}
}

// expression reads one, which ends before one of the given words.
func (p *parser) expression(until ...string) *SQL {
	start := p.next
	p.skipTo(until...)
	return p.expressionBetween(selectPrefix, start, "")
}

// expressionBetween returns the expression of the tokens from start up to the next.
func (p *parser) expressionBetween(prefix string, start int, suffix string) *SQL {
	if start == p.next {
		panic(p.syntaxError("missing expression"))
	}
	statement := p.parseBetween(prefix, start, p.next, suffix)
	if statement.Node.GetSelectStmt().GetIntoClause() != nil {
		panic(p.errorAt(start, "INTO is not allowed in an expression"))
	}
	sql := p.newSQL(statement, start, p.next, len(selectPrefix))
	sql.IsExpression = true
	return sql
}

// expressions reads a list, which ends before one of the given words.
func (p *parser) expressions(until ...string) (list []*SQL) {
	until = append([]string{","}, until...)
	for more := true; more; more = p.accept(",") {
		list = append(list, p.expression(until...))
	}
	return list
}

// sqlStatement reads one, which ends before one of the given words.
func (p *parser) sqlStatement(until ...string) *SQL {
	start := p.next
	p.skipTo(until...)
	return p.sqlStatementFrom(start)
}

func (p *parser) sqlStatementFrom(start int) *SQL {
	if start == p.next {
		panic(p.syntaxError("missing SQL statement"))
	}
	return p.newSQL(p.parseBetween("", start, p.next, ""), start, p.next, 0)
}

// query reads a statement, or EXECUTE with its USING. It ends before the given word.
func (p *parser) query(until string) Query {
	p.program.OnlyComputes = false
	if !p.accept("execute") {
		return Query{Static: p.sqlStatement(until)}
	}
	q := Query{Dynamic: p.expression("using", until)}
	if p.accept("using") {
		q.Using = p.expressions(until)
	}
	return q
}

func (p *parser) perform() Statement {
	s := &Run{Place: p.place("PERFORM"), Discards: true}
	p.next++
	start := p.next
	p.skipTo(";")
	if start == p.next {
		panic(p.syntaxError("missing expression"))
	}
	s.Query.Static = p.newSQL(p.parseBetween(selectPrefix, start, p.next, ""), start, p.next, 0)
	return s
}

// execute reads EXECUTE, whose INTO and USING may come in either order.
func (p *parser) execute() Statement {
	s := &Run{Place: p.place("EXECUTE")}
	p.next++
	s.Query.Dynamic = p.expression("into", "using", ";")
	for {
		switch {
		case s.Into == nil && p.accept("into"):
			s.Strict = p.accept("strict")
			s.Into = p.targets()
		case s.Query.Using == nil && p.accept("using"):
			s.Query.Using = p.expressions("into", ";")
		default:
			return s
		}
	}
}

// embeddedStatement reads plain SQL. It overwrites the INTO clause with spaces, so no location moves.
func (p *parser) embeddedStatement() Statement {
	s := &Run{Place: p.place("SQL statement")}
	start := p.next
	intoFrom, intoTo := start, start
	var nesting statementNesting
	for nesting.continues(p, start) {
		if !p.at("into") || slices.Contains([]string{"insert", "merge"}, p.word(p.next-1)) || p.word(start) == "import" {
			p.next++
			continue
		}
		if s.Into != nil {
			panic(p.syntaxError("INTO specified more than once"))
		}
		intoFrom = p.next
		p.next++
		s.Strict = p.accept("strict")
		s.Into = p.targets()
		intoTo = p.next
	}
	text := p.source[p.offset(start):p.offset(intoFrom)] + strings.Repeat(" ", int(p.offset(intoTo)-p.offset(intoFrom)))
	if intoTo < p.next {
		text += p.between(intoTo, p.next)
	}
	s.Query.Static = p.newSQL(p.parseText(strings.TrimSpace(text), start, 0), start, intoFrom, 0)
	p.noteReads(s.Query.Static, intoTo, p.next)
	return s
}

// statementNesting finds the semicolon that ends a statement, which is not one in brackets or in BEGIN ATOMIC.
type statementNesting struct{ brackets, blocks int }

// continues reports whether the next token belongs to the statement that began at start.
func (n *statementNesting) continues(p *parser, start int) bool {
	switch word := p.word(p.next); {
	case word == "":
		panic(p.syntaxError("unexpected end of function definition"))
	case word == "(":
		n.brackets++
	case word == ")" && n.brackets > 0:
		n.brackets--
	case word == "atomic" && p.word(p.next-1) == "begin" && p.word(start) == "create", word == "case" && n.blocks > 0:
		n.blocks++
	case word == "end" && n.blocks > 0:
		n.blocks--
	case word == ";":
		return n.brackets > 0 || n.blocks > 0
	}
	return true
}
