package plpgsql

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func (p *parser) newVariable(name string, t *Type) *Variable {
	v := &Variable{Slot: len(p.program.Variables), Name: name, Type: t, Line: p.line(p.next)}
	p.program.Variables = append(p.program.Variables, v)
	return v
}

// declare adds a variable that the language itself declares, of a built-in type or of none.
func (p *parser) declare(name, builtinType string) *Variable {
	v := p.newVariable(name, builtin(builtinType))
	p.scope = p.scope.withVariable(name, v)
	return v
}

func builtin(name string) *Type {
	if name == "" {
		return nil
	}
	names := []*pg.Node{pg.MakeStrNode("pg_catalog"), pg.MakeStrNode(name)}
	return &Type{Name: &pg.TypeName{Names: names, Location: -1}}
}

// declarations reads what follows DECLARE.
func (p *parser) declarations() (declared []*Variable) {
	for !p.at("begin") {
		if p.accept("declare") {
			continue
		}
		if p.at("<<") {
			panic(p.errorAt(p.next, "block label must be placed before DECLARE, not after"))
		}
		name := p.newName()
		var v *Variable
		switch {
		case p.accept("alias"):
			v = p.alias()
		case p.at("cursor", "scroll") || p.at("no") && p.word(p.next+1) == "scroll":
			v = p.cursorDeclaration(name)
			declared = append(declared, v)
		default:
			v = p.variableDeclaration(name)
			declared = append(declared, v)
		}
		p.scope = p.scope.withVariable(name, v)
		p.expect(";")
	}
	return declared
}

// newName reads a name that its block does not have yet.
func (p *parser) newName() string {
	if existing, _ := p.scope.inBlock(p.nameAt(p.next)); existing != nil {
		panic(p.syntaxError("duplicate declaration"))
	}
	if hidden, _ := p.scope.Find([]string{p.nameAt(p.next)}, nil); hidden != nil {
		p.program.Shadows = append(p.program.Shadows, p.nameAt(p.next))
	}
	return p.name()
}

func (p *parser) alias() *Variable {
	p.expect("for")
	names, end := p.dottedAt(p.next)
	if names == nil {
		panic(p.syntaxError("syntax error"))
	}
	v, _ := p.scope.Find(names, hasNoFields)
	if v == nil {
		panic(pgerr.New(pgerr.UndefinedObject, `variable "%s" does not exist`, strings.Join(names, ".")).At(p.offset(p.next)))
	}
	p.next = end
	v.Mentioned = true
	return v
}

func (p *parser) variableDeclaration(name string) *Variable {
	v := p.newVariable(name, nil)
	v.Constant = p.accept("constant")
	v.Type = p.dataType("collate", "not", ":=", "=", "default", ";")
	if p.at("collate") {
		p.collation(v.Type)
	}
	notNullAt := p.next
	v.NotNull = p.accept("not")
	if v.NotNull {
		p.expect("null")
	}
	if p.accept(":=", "=", "default") {
		v.Default = p.expression(";")
	} else if v.NotNull {
		panic(pgerr.New(pgerr.NullValueNotAllowed, `variable "%s" must have a default value, since it's declared NOT NULL`, name).
			At(p.offset(notNullAt)))
	}
	return v
}

// collation reads a COLLATE clause.
func (p *parser) collation(t *Type) {
	p.expect("collate")
	names, end := p.dottedAt(p.next)
	if names == nil {
		panic(p.syntaxError("syntax error"))
	}
	t.Collate = &pg.CollateClause{Location: -1}
	for _, name := range names {
		t.Collate.Collname = append(t.Collate.Collname, pg.MakeStrNode(name))
	}
	p.next = end
}

// dataType reads a type, which ends before one of the given words.
func (p *parser) dataType(until ...string) *Type {
	start := p.next
	if names, end := p.dottedAt(start); names != nil && p.text(end) == "%" {
		p.next = end + 1
		t := p.copiedType(names)
		t.Location = p.offset(start)
		t.Array = p.arrayBounds()
		return t
	}
	p.skipTo(until...)
	if p.next == start {
		panic(p.syntaxError("missing data type declaration"))
	}
	cast := p.parseBetween("SELECT NULL::", start, p.next, "").Node.GetSelectStmt()
	if len(cast.TargetList) != 1 || cast.FromClause != nil || cast.TargetList[0].GetResTarget().Name != "" {
		panic(p.errorAt(start, `invalid type name "%s"`, p.between(start, p.next)))
	}
	name := cast.TargetList[0].GetResTarget().Val.GetTypeCast().GetTypeName()
	if name == nil {
		panic(p.errorAt(start, `invalid type name "%s"`, p.between(start, p.next)))
	}
	return &Type{Name: name, Location: p.offset(start)}
}

// copiedType reads what follows the % of names%TYPE or names%ROWTYPE.
func (p *parser) copiedType(names []string) *Type {
	name := &pg.TypeName{Location: -1}
	for _, part := range names {
		name.Names = append(name.Names, pg.MakeStrNode(part))
	}
	if p.accept("rowtype") {
		return &Type{Name: name, Rows: true}
	}
	p.expect("type")
	name.PctType = true
	v, used := p.scope.Find(names, mayHaveFields)
	switch {
	case v != nil && used == len(names):
		return &Type{Like: v}
	case v != nil && used == len(names)-1:
		return &Type{Name: name, Like: v, Field: names[used]} // or a table's column, should v have no fields
	case len(names) == 1:
		panic(pgerr.New(pgerr.UndefinedObject, `variable "%s" does not exist`, names[0]))
	}
	return &Type{Name: name}
}

// mayHaveFields is all that is known of a variable before its type is resolved.
func mayHaveFields(*Variable) bool { return true }

// hasNoFields makes Scope.Find take only a variable that all the names stand for.
func hasNoFields(*Variable) bool { return false }

// arrayBounds passes any [] or ARRAY, and reports whether there was one.
func (p *parser) arrayBounds() bool {
	isArray := p.accept("array")
	for p.accept("[") {
		isArray = true
		if p.is(p.next, pg.Token_ICONST) {
			p.next++
		}
		p.expect("]")
	}
	return isArray
}
