// Package jsonpath is the SQL/JSON path language. A value of type jsonpath is
// held as the text that PostgreSQL prints for it. The methods for dates and
// times are refused with 0A000.
//
// This package is part of the engine's inside and has no stable API.
package jsonpath

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
	"github.com/gpgo/gpgo/sql/types/pattern"
)

// Path is a parsed path. It belongs to one goroutine.
type Path struct {
	strict bool
	root   *node
}

// node is an operation. Accessors, filters and methods apply to args[0].
type node struct {
	// op is an operator or keyword as written, or one of the constants below.
	op     string
	args   []*node
	text   string // a key, a name, or a literal's JSON
	flags  string
	regexp *pattern.Regexp
}

const (
	literal    = "literal"
	variable   = "variable"
	member     = "."
	anyMember  = ".*"
	descendant = ".**" // args[1:] are its first and last levels
	anyElement = "[*]"
	subscripts = "[]" // args[1:] are indexes and ranges
	filter     = "?"
	method     = "()"
	isUnknown  = "is unknown"
	startsWith = "starts with"
)

// levels has the binary operators, from the loosest.
var levels = [][]string{{"||"}, {"&&"}, {"==", "!=", "<>", "<=", ">=", "<", ">"}, {"+", "-"}, {"*", "/", "%"}}

const comparisonLevel = 2

// level returns how tightly n binds.
func (n *node) level() int {
	i := slices.IndexFunc(levels, func(ops []string) bool { return slices.Contains(ops, n.op) })
	switch {
	case n.op == startsWith:
		return comparisonLevel
	case i < 0:
		return len(levels) + 1
	case len(n.args) == 1:
		return len(levels)
	}
	return i
}

func (n *node) isPredicate() bool {
	return n.level() <= comparisonLevel || slices.Contains([]string{"!", "exists", isUnknown, "like_regex"}, n.op)
}

type parser struct {
	rest                string
	tokens              int
	filters, subscripts int // how many are open
}

// maxTokens bounds the depth of every recursion over a path.
const maxTokens = 10000

// Parse reads a path.
func Parse(text string) (_ *Path, err error) {
	defer pgerr.Catch(&err)
	if strings.TrimSpace(text) == "" {
		return nil, pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type jsonpath: "%s"`, text)
	}
	p := parser{rest: text}
	path := &Path{strict: p.accept("strict")}
	if !path.strict {
		p.accept("lax")
	}
	path.root = p.binary(0)
	p.require(p.peek() == "")
	return path, nil
}

const (
	quoted = `"(?:[^"\\]|\\.)*"`
	word   = `[^\s?%$.\[\]{}()|&!=<>@#,*:+/\\"-]+`
	digits = `\d+(?:_\d+)*`
)

var token = regexp.MustCompile(`^(?s:` + quoted + `|\$(?:` + quoted + `|` + word + `)|0[xob]\w+|(?:` + digits + `(?:\.(?:` + digits + `)?)?|\.` + digits + `)(?:[eE][-+]?\d+)?|` +
	word + `|\*\*|\|\||&&|[=!<>]=|<>|.)`)

func (p *parser) peek() string {
	p.rest = strings.TrimSpace(p.rest)
	return token.FindString(p.rest)
}

func (p *parser) next() string {
	t := p.peek()
	p.require(t != "")
	if p.tokens++; p.tokens > maxTokens {
		panic(pgerr.New(pgerr.StatementTooComplex, "jsonpath has more than %d tokens", maxTokens))
	}
	p.rest = p.rest[len(t):]
	return t
}

func (p *parser) accept(t string) bool { return strings.EqualFold(p.peek(), t) && p.next() != "" }

func (p *parser) require(valid bool) {
	if t := p.peek(); !valid && t == "" {
		panic(pgerr.New(pgerr.SyntaxError, "syntax error at end of jsonpath input"))
	} else if !valid {
		panic(pgerr.New(pgerr.SyntaxError, `syntax error at or near "%s" of jsonpath input`, t))
	}
}

func (p *parser) expect(t string) { p.require(p.accept(t)) }

// operand checks that n is a predicate, or that it is not.
func (p *parser) operand(n *node, predicate bool) *node {
	p.require(n.isPredicate() == predicate)
	return n
}

func (p *parser) binary(level int) *node {
	if level == len(levels) {
		return p.unary()
	}
	left, logical := p.binary(level+1), level < comparisonLevel
	for slices.Contains(levels[level], p.peek()) {
		op := strings.Replace(p.next(), "<>", "!=", 1)
		left = &node{op: op, args: []*node{p.operand(left, logical), p.operand(p.binary(level+1), logical)}}
	}
	switch {
	case level != comparisonLevel:
	case p.accept("starts"):
		p.expect("with")
		prefix := p.primary()
		p.require(prefix.op == variable || strings.HasPrefix(prefix.text, `"`))
		return &node{op: startsWith, args: []*node{p.operand(left, false), prefix}}
	case p.accept("like_regex"):
		n := &node{op: "like_regex", args: []*node{p.operand(left, false)}, text: p.string(p.next())}
		if p.accept("flag") {
			n.flags = p.string(p.next())
		}
		n.regexp = compileRegexp(n.text, n.flags)
		return n
	}
	return left
}

// compileRegexp translates XQuery's flags.
func compileRegexp(expression, flags string) *pattern.Regexp {
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	if strings.Trim(flags, "ismxq") != "" {
		panic(pgerr.New(pgerr.SyntaxError, "invalid input syntax for type jsonpath").Detail("Unrecognized flag character in LIKE_REGEX predicate."))
	} else if has("x") && !has("q") {
		panic(pgerr.Unsupported(`XQuery's "x" flag`))
	}
	newlines := map[[2]bool]string{{false, false}: "p", {false, true}: "n", {true, false}: "s", {true, true}: "w"}[[2]bool{has("s"), has("m")}]
	re, err := pattern.Compile(expression, flags+newlines)
	if err != nil {
		panic(pgerr.From(err))
	}
	return re
}

func (p *parser) string(t string) string {
	p.require(t[0] == '"' && jsondoc.Check([]byte(t)) == nil)
	return jsondoc.Doc(t).Text()
}

func (p *parser) name(t string) string {
	if t[0] == '"' {
		return p.string(t)
	}
	p.require(wordSyntax.MatchString(t))
	return t
}

var wordSyntax = regexp.MustCompile(`^` + word + `$`)

func (p *parser) parenthesized(predicate bool) *node {
	p.expect("(")
	n := p.operand(p.binary(0), predicate)
	p.expect(")")
	return n
}

func (p *parser) unary() *node {
	switch t := p.peek(); {
	case p.accept("!"):
		return &node{op: t, args: []*node{p.operand(p.unary(), true)}}
	case p.accept("exists"):
		return &node{op: "exists", args: []*node{p.parenthesized(false)}}
	case p.accept("+"), p.accept("-"):
		n := p.operand(p.unary(), false)
		if n.op != literal || jsondoc.Doc(n.text).Kind() != jsondoc.Number {
			return &node{op: t, args: []*node{n}}
		} else if t == "-" {
			n.text = jsondoc.Doc(n.text).Number().Neg().String()
		}
		return n
	}
	n := p.primary()
	if n.isPredicate() && p.accept("is") {
		p.expect("unknown")
		return &node{op: isUnknown, args: []*node{n}}
	}
	for {
		switch {
		case p.accept("."):
			n = p.member(n)
		case p.accept("["):
			n = p.subscript(n)
		case p.accept("?"):
			p.filters++
			n = &node{op: filter, args: []*node{n, p.parenthesized(true)}}
			p.filters--
		default:
			return n
		}
	}
}

func (p *parser) primary() *node {
	switch t := p.next(); {
	case t == "(":
		n := p.binary(0)
		p.expect(")")
		return n
	case t == "@" && p.filters == 0:
		panic(pgerr.New(pgerr.SyntaxError, "@ is not allowed in root expressions"))
	case strings.EqualFold(t, "last") && p.subscripts == 0:
		panic(pgerr.New(pgerr.SyntaxError, "LAST is allowed only in array subscripts"))
	case t == "$" || t == "@" || strings.EqualFold(t, "last"):
		return &node{op: strings.ToLower(t)}
	case t[0] == '$':
		return &node{op: variable, text: p.name(t[1:])}
	case t[0] == '"':
		return &node{op: literal, text: quote(p.string(t))}
	case t == "true" || t == "false" || t == "null":
		return &node{op: literal, text: t}
	default:
		n, err := decimal.Parse([]byte(t))
		p.require(err == nil && n.IsFinite())
		return &node{op: literal, text: n.String()}
	}
}

func (p *parser) member(of *node) *node {
	n := &node{op: member, args: []*node{of}}
	switch {
	case p.accept("*"):
		n.op = anyMember
	case p.accept("**"):
		if n.op = descendant; p.accept("{") {
			if n.args = append(n.args, p.depth()); p.accept("to") {
				n.args = append(n.args, p.depth())
			}
			p.expect("}")
		}
	default:
		if n.text = p.name(p.next()); p.accept("(") {
			p.method(n)
		}
	}
	return n
}

func (p *parser) depth() *node {
	t := strings.ToLower(p.next())
	_, err := strconv.ParseUint(t, 10, 31)
	p.require(err == nil || t == "last")
	return &node{op: literal, text: t}
}

func (p *parser) method(n *node) {
	n.op, n.text = method, strings.ToLower(n.text)
	if strings.HasPrefix(n.text, "date") || strings.HasPrefix(n.text, "time") {
		panic(pgerr.Unsupported("the jsonpath method .%s()", n.text))
	}
	p.require(slices.Contains(strings.Fields("type size abs floor ceiling double number decimal integer bigint boolean string keyvalue"), n.text))
	for n.text == "decimal" && p.peek() != ")" && len(n.args) < 3 && (len(n.args) == 1 || p.accept(",")) {
		n.args = append(n.args, p.unary())
		_, err := strconv.ParseInt(n.args[len(n.args)-1].text, 10, 32)
		p.require(err == nil)
	}
	p.expect(")")
}

func (p *parser) subscript(of *node) *node {
	n := &node{op: anyElement, args: []*node{of}}
	if !p.accept("*") {
		p.subscripts++
		for n.op = subscripts; len(n.args) == 1 || p.accept(","); {
			index := p.operand(p.binary(0), false)
			if p.accept("to") {
				index = &node{op: "to", args: []*node{index, p.operand(p.binary(0), false)}}
			}
			n.args = append(n.args, index)
		}
		p.subscripts--
	}
	p.expect("]")
	return n
}
