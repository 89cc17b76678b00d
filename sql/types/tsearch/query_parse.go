package tsearch

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// maxNesting bounds the parentheses in a query's text.
const maxNesting = 1000

// Operators are the characters that end an operand which has no quotes.
const Operators = "!&|()<"

type queryParser struct {
	scanner
	normalize func(operand *Query) *Query
	nesting   int
}

// ParseQuery reads a query's text. If normalize is set, its result replaces each operand.
func ParseQuery(text string, normalize func(operand *Query) *Query) *Query {
	p := queryParser{scanner: scanner{"tsquery", text, text}, normalize: normalize}
	if !p.more() {
		return nil
	}
	q := p.expression(precedence[Or])
	if p.more() {
		panic(p.syntaxError())
	}
	return q
}

// expression reads operands joined by operators of at least the given precedence.
func (p *queryParser) expression(least int) *Query {
	q := p.factor()
	for p.more() {
		op, distance, size := p.peekOperator()
		if size == 0 || precedence[op] < least {
			break
		}
		p.rest = p.rest[size:]
		q = Join(op, distance, q, p.expression(precedence[op]+1))
	}
	return q
}

var phraseOperator = regexp.MustCompile(`^<(-|\d+)>`)

// peekOperator returns the binary operator that comes next, with the length of its text, which is zero if there is none.
func (p *queryParser) peekOperator() (op Op, distance, size int) {
	switch p.rest[0] {
	case '&':
		return And, 0, 1
	case '|':
		return Or, 0, 1
	}
	written := phraseOperator.FindString(p.rest)
	if written == "<->" {
		return Phrase, 1, len(written)
	}
	distance, _ = strconv.Atoi(strings.Trim(written, "<>"))
	CheckDistance(distance)
	return Phrase, distance, len(written)
}

// CheckDistance refuses a distance that no phrase can have.
func CheckDistance(distance int) {
	if distance < 0 || distance > MaxDistance {
		panic(pgerr.New(pgerr.InvalidParameterValue, "distance in phrase operator must be an integer value between zero and %d inclusive", MaxDistance))
	}
}

func (p *queryParser) factor() *Query {
	p.nesting++
	if p.nesting > maxNesting {
		panic(pgerr.New(pgerr.StatementTooComplex, "tsquery nests more than %d deep", maxNesting))
	}
	defer func() { p.nesting-- }()
	switch {
	case !p.more():
		panic(pgerr.New(pgerr.SyntaxError, `no operand in tsquery: "%s"`, p.text))
	case p.accept("!"):
		return Negate(p.factor())
	case p.accept("("):
		q := p.expression(precedence[Or])
		if !p.accept(")") {
			panic(p.syntaxError())
		}
		return q
	case p.accept(":"):
		panic(p.syntaxError())
	}
	return p.operand()
}

func (p *queryParser) operand() *Query {
	q := &Query{Word: p.word(Operators)}
	if p.accept(":") {
		for _, mark := range []byte(p.span("abcdABCD*")) {
			if weight, ok := ParseWeight(mark); ok {
				q.Weights |= 1 << weight
			} else {
				q.Prefix = true
			}
		}
	}
	if p.normalize != nil {
		return p.normalize(q)
	}
	return q
}
