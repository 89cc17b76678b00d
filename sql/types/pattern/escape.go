package pattern

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// classes are what the named classes and class escapes stand for inside brackets.
var classes = map[string]string{
	"d": `0-9`, "s": `\s\v`, "w": `\p{L}0-9_`, "D": `\D`, "S": `\S`, "W": `\W`,
	"alpha": `\p{L}`, "alnum": `\p{L}0-9`, "upper": `\p{Lu}`, "lower": `\p{Ll}`, "word": `\p{L}0-9_`, "digit": `0-9`, "space": `\s\v`,
	"blank": `[:blank:]`, "cntrl": `[:cntrl:]`, "graph": `[:graph:]`, "print": `[:print:]`, "punct": `[:punct:]`, "xdigit": `[:xdigit:]`, "ascii": `[:ascii:]`,
}

// assertions has Go's spelling of the escapes that match no character.
var assertions = map[string]string{"A": `\A`, "Z": `\z`, "y": `\b`, "Y": `\B`}

func (t *translator) escape() {
	if t.in == "" {
		panic(invalid(`invalid escape \ sequence`))
	}
	switch c := t.in[:1]; {
	case strings.Contains("dsw", c):
		t.emitAtom("[" + classes[string(t.next())] + "]")
	case strings.Contains("DSW", c):
		t.emitAtom("[^" + classes[strings.ToLower(string(t.next()))] + "]")
	case assertions[c] != "":
		t.emitOther(assertions[string(t.next())])
	case c == "m" || c == "M":
		t.wordEdge(t.next())
	case c >= "1" && c <= "9":
		t.backReference()
	default:
		t.emitAtom(t.character())
	}
}

// backReference reads digits after a backslash. Several that number no group are an octal escape.
func (t *translator) backReference() {
	digits := t.in[:len(t.in)-len(strings.TrimLeft(t.in, "0123456789"))]
	group, _ := strconv.Atoi(digits)
	switch {
	case group > t.captures && len(digits) > 1:
		t.emitAtom(t.character())
	case group > t.captures || slices.ContainsFunc(t.groups, t.isLookaround):
		panic(invalid("invalid backreference number"))
	default:
		t.in, t.backtracks = t.in[len(digits):], true
		t.emitAtom(`(?:\` + digits + ")")
	}
}

// isLookaround reports whether the group that starts at a place in out is a lookahead or a lookbehind.
func (t *translator) isLookaround(start int) bool {
	return bytes.HasPrefix(t.out[start:], []byte("(?")) && t.out[start+2] != ':'
}

// wordEdge writes the start of a word for m, and its end for M.
func (t *translator) wordEdge(which rune) {
	word := "[" + classes["w"] + "]"
	if t.backtracks = true; which == 'm' {
		t.emitOther("(?<!" + word + ")(?=" + word + ")")
	} else {
		t.emitOther("(?<=" + word + ")(?!" + word + ")")
	}
}

var numericEscape = regexp.MustCompile(`^(?:u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|x([[:xdigit:]]+)|([0-3][0-7]{0,2}|[4-7][0-7]))`)

// character reads what follows a backslash that stands for one character.
func (t *translator) character() string {
	var code uint64
	if m := numericEscape.FindStringSubmatch(t.in); m != nil {
		if code, _ = strconv.ParseUint(m[1]+m[2]+m[3], 16, 32); m[4] != "" {
			code, _ = strconv.ParseUint(m[4], 8, 32)
		}
		t.in = t.in[len(m[0]):]
	} else if r := t.next(); r == 'c' {
		code = uint64(t.next() & 0x1f)
	} else if i := strings.IndexRune("abBefnrtv", r); i >= 0 {
		code = uint64("\a\b\\\x1b\f\n\r\t\v"[i])
	} else if code = uint64(r); r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		panic(invalid(`invalid escape \ sequence`))
	}
	return fmt.Sprintf(`\x{%x}`, code)
}

func (t *translator) bracket() {
	text := "["
	if t.cut("^") {
		if text += "^"; t.dotStopsAtNewline {
			text += `\n`
		}
	}
	for first := true; first || !t.cut("]"); first = false {
		switch {
		case t.in == "":
			panic(invalid("brackets [] not balanced"))
		case t.cut("[:"):
			var name string
			if name, t.in, _ = strings.Cut(t.in, ":]"); len(name) < 2 || classes[name] == "" {
				panic(invalid("invalid character class"))
			}
			text += classes[name]
		case t.cut("[."), t.cut("[="):
			if text += fmt.Sprintf(`\x{%x}`, t.next()); !t.cut(".]") && !t.cut("=]") {
				panic(pgerr.Unsupported("a named collating element in a regular expression"))
			}
		case len(t.in) > 1 && t.in[0] == '\\' && classes[t.in[1:2]] != "":
			text, t.in = text+classes[t.in[1:2]], t.in[2:]
		case t.cut(`\`):
			text += t.character()
		case !first && t.cut("-"):
			text += "-"
		default:
			text += fmt.Sprintf(`\x{%x}`, t.next())
		}
	}
	t.emitAtom(text + "]")
}
