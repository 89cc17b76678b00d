package jsonpath

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/gpgo/gpgo/sql/pgerr"
)

const (
	quoted = `"(?:[^"\\]|\\.)*"`
	word   = `(?:[^\s?%$.\[\]{}()|&!=<>@#,*:+/\\"-]|\\u\{\w*\}|\\.)+`
	digits = `\d+(?:_\d+)*`
)

var token = regexp.MustCompile(`^(?s:` + quoted + `|\$(?:` + quoted + `|` + word + `)|0[xob]\w+|(?:` + digits + `(?:\.(?:` + digits + `)?)?|\.` + digits + `)(?:[eE][-+]?\d+)?|` +
	word + `|\*\*|\|\||&&|[=!<>]=|<>|.)`)

var space = regexp.MustCompile(`^(?s:\s|/\*.*?\*/)*`)

func (p *parser) peek() string {
	p.rest = p.rest[len(space.FindString(p.rest)):]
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

func (p *parser) string(t string) string {
	p.require(t[0] == '"' && len(t) > 1)
	return p.unescape(t[1 : len(t)-1])
}

var escape = regexp.MustCompile(`(?s)(?:\\u(?:[[:xdigit:]]{4}|\{[[:xdigit:]]{1,6}\}))+|\\x[[:xdigit:]]{2}|\\.`)

// unescape reads JavaScript's escapes, which are more than JSON's.
func (p *parser) unescape(text string) string {
	return escape.ReplaceAllStringFunc(text, func(sequence string) string {
		if i := strings.IndexByte("bfnrtv", sequence[1]); i >= 0 {
			return "\b\f\n\r\t\v"[i : i+1]
		}
		if sequence[1] != 'u' && sequence[1] != 'x' {
			return sequence[1:]
		}
		p.require(len(sequence) > 2)
		var asJSON string // whose reader pairs surrogates, and refuses what text cannot hold
		for digits := range strings.SplitSeq(sequence[2:], `\u`) {
			code, _ := strconv.ParseInt(strings.Trim(digits, "{}"), 16, 32)
			if p.require(code <= unicode.MaxRune); code > 0xffff {
				asJSON += string(rune(code))
			} else {
				asJSON += fmt.Sprintf(`\u%04x`, code)
			}
		}
		return doc(`"` + asJSON + `"`).Text()
	})
}

func (p *parser) name(t string) string {
	if t[0] == '"' {
		return p.string(t)
	}
	p.require(wordSyntax.MatchString(t))
	return p.unescape(t)
}

var wordSyntax = regexp.MustCompile(`^` + word + `$`)
