package plpgsql

import (
	"errors"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// maxNesting bounds how deep statements lie within others.
const maxNesting = 200

type parser struct {
	tokens
	header  Header
	program *Program
	scope   *Scope
	nesting int
}

// Parse parses a body. The position of an error is in that body.
func Parse(body string, header Header) (_ *Program, err error) {
	p := &parser{header: header, program: &Program{OnlyComputes: true}}
	defer func() {
		if e, failed := errors.AsType[*pgerr.Error](err); failed && e.Offset == 0 {
			err = e.Where(`compilation of PL/pgSQL function "%s" near line %d`, header.Name, p.line(p.next))
		}
	}()
	defer pgerr.Catch(&err)
	p.tokens = newTokens(body)
	p.scope = p.scope.withLabel(&Label{Name: header.Name})
	for _, names := range header.Variables {
		v := p.newVariable(names[len(names)-1], nil)
		for _, name := range names {
			p.scope = p.scope.withVariable(name, v)
		}
	}
	p.directives()
	p.program.Body = p.block(p.optionalLabel())
	p.accept(";")
	if !p.atEnd() {
		panic(p.syntaxError("syntax error"))
	}
	return p.program, nil
}

var directiveChoices = map[string][]string{
	"variable_conflict":   {"error", "use_variable", "use_column"},
	"print_strict_params": {"on", "off"},
	"option":              {"dump"},
}

func (p *parser) directives() {
	p.program.Options = map[string]string{}
	for p.accept("#") {
		name := p.word(p.next)
		if directiveChoices[name] != nil {
			p.next++
		}
		if !p.accept(directiveChoices[name]...) {
			panic(p.syntaxError("syntax error"))
		}
		p.program.Options[name] = p.word(p.next - 1)
	}
}

func (p *parser) optionalLabel() string {
	if !p.accept("<<") {
		return ""
	}
	name := p.name()
	p.expect(">>")
	return name
}

// enter opens the scope of a block or a loop.
func (p *parser) enter(label *Label) (leave func()) {
	outer := p.scope
	p.scope = outer.withLabel(label)
	return func() { p.scope = outer }
}

// endLabel checks the name that may follow the END of a block or a loop.
func (p *parser) endLabel(label *Label) {
	if !p.atName() {
		return
	}
	switch name := p.name(); {
	case label.Name == "":
		panic(p.errorAt(p.next-1, `end label "%s" specified for unlabeled block`, name))
	case name != label.Name:
		panic(p.errorAt(p.next-1, `end label "%s" differs from block's label "%s"`, name, label.Name))
	}
}

// place is that of a statement that starts at the next token.
func (p *parser) place(kind string) Place { return Place{Line: p.line(p.next), Kind: kind} }

func (p *parser) block(label string) *Block {
	b := &Block{Label: &Label{Name: label}}
	defer p.enter(b.Label)()
	if p.accept("declare") {
		b.Declared = p.declarations()
	}
	b.Place = p.place("statement block")
	p.expect("begin")
	b.Body = p.statements()
	if p.accept("exception") {
		p.handlers(b)
	}
	p.expect("end")
	p.endLabel(b.Label)
	return b
}

// statements reads those up to the word that ends their list.
func (p *parser) statements() (list []Statement) {
	p.nesting++
	if p.nesting > maxNesting {
		panic(pgerr.New(pgerr.StatementTooComplex, "statements nest more than %d deep", maxNesting).At(p.offset(p.next)))
	}
	for !p.atEnd() && (p.atAssignment() || !p.at("end", "else", "elsif", "elseif", "when", "exception")) {
		if s := p.statement(); s != nil {
			list = append(list, s)
		}
		p.expect(";")
	}
	p.nesting--
	return list
}

// statement reads one up to its semicolon. It returns nil for NULL.
func (p *parser) statement() Statement {
	if p.atAssignment() {
		return p.assignment()
	}
	if p.at("<<", "declare", "begin", "loop", "while", "for", "foreach") {
		return p.labelled(p.optionalLabel())
	}
	switch p.word(p.next) {
	case "null":
		p.next++
		return nil
	case "if":
		return p.ifStatement()
	case "case":
		return p.caseStatement()
	case "exit", "continue":
		return p.exit()
	case "return":
		return p.returnStatement()
	case "raise":
		return p.raise()
	case "assert":
		return p.assert()
	case "get":
		return p.getDiagnostics()
	}
	p.program.OnlyComputes = false
	return p.databaseStatement()
}

func (p *parser) labelled(label string) Statement {
	if p.at("declare", "begin") {
		return p.block(label)
	}
	return p.loop(&Label{Name: label, IsLoop: true})
}

// databaseStatement reads one that works on data, cursors or the transaction.
func (p *parser) databaseStatement() Statement {
	switch p.word(p.next) {
	case "perform":
		return p.perform()
	case "execute":
		return p.execute()
	case "call":
		return &Call{Place: p.place("CALL"), SQL: p.sqlStatement(";")}
	case "do":
		return &Call{Place: p.place("DO"), SQL: p.sqlStatement(";")}
	case "open":
		return p.open()
	case "fetch", "move":
		return p.fetch()
	case "close":
		s := &Close{Place: p.place("CLOSE")}
		p.next++
		s.Cursor = p.cursorVariable()
		return s
	case "commit", "rollback":
		return p.endTransaction()
	}
	if !p.atName() || slices.Contains(assignmentSigns, p.text(p.next+1)) {
		panic(p.errUnknownVariable())
	}
	return p.embeddedStatement()
}

func (p *parser) endTransaction() Statement {
	s := &EndTransaction{Place: p.place("ROLLBACK"), Commit: p.at("commit")}
	if s.Commit {
		s.Kind = "COMMIT"
	}
	p.next++
	if p.accept("and") {
		s.Chain = !p.accept("no")
		p.expect("chain")
	}
	return s
}
