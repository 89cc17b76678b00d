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
	newlines := "p"
	switch {
	case has("s") && has("m"):
		newlines = "w"
	case has("s"):
		newlines = "s"
	case has("m"):
		newlines = "n"
	}
	re, err := pattern.Compile(expression, flags+newlines, pattern.Unicode)
	if err != nil {
		panic(pgerr.From(err))
	}
	return re
}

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

var leadingZero = regexp.MustCompile(`^0[\d_]`)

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
		p.require(err == nil && n.IsFinite() && !leadingZero.MatchString(t))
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

var plainMethods = strings.Fields("type size abs floor ceiling double number decimal integer bigint boolean string keyvalue")

func (p *parser) integer(n *node) *node {
	p.require(n.op == literal && strings.Trim(n.text, "-0123456789") == "")
	return n
}

func (p *parser) method(n *node) {
	n.op, n.text = method, strings.ToLower(n.text)
	switch {
	case !isTimeMethod(n.text) && !slices.Contains(plainMethods, n.text):
		p.require(false)
	case p.peek() == ")":
	case n.text == "datetime":
		n.args = append(n.args, &node{op: literal, text: quote(p.string(p.next()))})
	case n.text == "decimal":
		if n.args = append(n.args, p.integer(p.unary())); p.accept(",") {
			n.args = append(n.args, p.integer(p.unary()))
		}
	case shapes[n.text].hasClock:
		n.args = append(n.args, p.integer(p.primary()))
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
