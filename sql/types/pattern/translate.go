package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// greed is whether a whole expression prefers long or short matches, which its
// first quantifier decides.
type greed uint8

const (
	undecided greed = iota
	greedy
	lazy
)

// translator rewrites PostgreSQL's syntax as Go's. It panics with a *pgerr.Error.
type translator struct {
	in  string // what is left
	out []byte

	ignoreCase, literal, expanded, global bool
	dotStopsAtNewline, anchorsAtNewline   bool

	greed              greed
	hasChoice, hasLazy bool
	groups             []int // where each open one starts in out
	atom               int   // where the last one starts in out, or -1
	captures           int
	backtracks         bool
}

func (t *translator) setFlags(flags string) (bad rune, ok bool) {
	for _, flag := range flags {
		switch flag {
		case 'g':
			t.global = true
		case 'i', 'c':
			t.ignoreCase = flag == 'i'
		case 'x', 't':
			t.expanded = flag == 'x'
		case 'q':
			t.literal = true
		case 'm', 'n', 'p', 's', 'w':
			t.dotStopsAtNewline, t.anchorsAtNewline = strings.ContainsRune("mnp", flag), strings.ContainsRune("mnw", flag)
		case 'b', 'e':
			panic(pgerr.Unsupported("the regular expression option %c", flag))
		default:
			return flag, false
		}
	}
	return 0, true
}

func (t *translator) cut(prefix string) (ok bool) {
	t.in, ok = strings.CutPrefix(t.in, prefix)
	return ok
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.in)
	t.in = t.in[size:]
	return r
}

var (
	embeddedOptions = regexp.MustCompile(`^\(\?([a-z]+)\)`)
	boundSyntax     = regexp.MustCompile(`^\{(\d+)(,(\d*))?\}`)
)

func (t *translator) translate() string {
	if t.literal = t.literal || t.cut("***="); !t.literal {
		t.cut("***:")
		if m := embeddedOptions.FindStringSubmatch(t.in); m != nil {
			if _, ok := t.setFlags(m[1]); !ok {
				panic(invalid("invalid embedded option"))
			}
			t.in = t.in[len(m[0]):]
		}
	}
	if t.literal {
		t.out, t.in = []byte(regexp.QuoteMeta(t.in)), ""
	}
	for t.atom = -1; t.in != ""; {
		t.piece()
	}
	if len(t.groups) > 0 {
		panic(invalid("parentheses () not balanced"))
	}
	flags := ""
	for i, set := range []bool{t.ignoreCase, !t.dotStopsAtNewline, t.anchorsAtNewline} {
		if set {
			flags += "ism"[i : i+1]
		}
	}
	return "(?" + flags + ":" + string(t.out) + ")"
}

func (t *translator) emitAtom(text string) { t.atom, t.out = len(t.out), append(t.out, text...) }

func (t *translator) emitOther(text string) {
	t.atom, t.out = -1, append(t.out, text...)
}

func (t *translator) piece() {
	switch {
	case strings.ContainsAny(t.in[:1], "*+?") || len(t.in) > 1 && t.in[0] == '{' && unicode.IsDigit(rune(t.in[1])):
		t.quantifier()
		return
	case t.cut("[[:<:]]"):
		t.wordEdge('m')
		return
	case t.cut("[[:>:]]"):
		t.wordEdge('M')
		return
	}
	switch r := t.next(); {
	case t.expanded && unicode.IsSpace(r):
	case t.expanded && r == '#':
		_, t.in, _ = strings.Cut(t.in, "\n")
	case r == '(':
		t.openGroup()
	case r == ')':
		if len(t.groups) == 0 {
			panic(invalid("parentheses () not balanced"))
		}
		t.out = append(t.out, ')')
		t.atom, t.groups = t.groups[len(t.groups)-1], t.groups[:len(t.groups)-1]
	case r == '|':
		if t.hasChoice = true; len(t.groups) == 0 || t.greed == undecided {
			t.greed = greedy
		}
		t.emitOther("|")
	case r == '^' || r == '$':
		t.emitOther(string(r))
	case r == '.':
		t.emitAtom(".")
	case r == '[':
		t.bracket()
	case r == '\\':
		t.escape()
	default:
		t.emitAtom(regexp.QuoteMeta(string(r)))
	}
}

func (t *translator) openGroup() {
	if t.cut("?#") {
		_, t.in, _ = strings.Cut(t.in, ")")
		return
	}
	t.groups = append(t.groups, len(t.out))
	for _, kind := range []string{"?:", "?=", "?!", "?<=", "?<!"} {
		if t.cut(kind) {
			t.emitOther("(" + kind)
			t.backtracks = t.backtracks || kind != "?:"
			return
		}
	}
	t.emitOther("(")
	t.captures++
}

func (t *translator) quantifier() {
	const maxBound = 255
	text, fixed := t.in[:1], false
	if text == "{" {
		m := boundSyntax.FindStringSubmatch(t.in)
		if m == nil {
			panic(invalid("braces {} not balanced"))
		}
		least, _ := strconv.Atoi(m[1])
		most, _ := strconv.Atoi(m[3])
		if text, fixed = m[0], m[2] == ""; max(least, most) > maxBound || m[3] != "" && least > most {
			panic(invalid("invalid repetition count(s)"))
		}
	}
	if t.in = t.in[len(text):]; t.atom < 0 {
		panic(invalid("quantifier operand invalid"))
	}
	isLazy := t.cut("?")
	if text == "{1,1}" { // only says how the atom, as a whole, competes with its neighbours
		if t.hasLazy = t.hasLazy || isLazy; isLazy {
			t.out = append(t.out[:t.atom], "(?U:"+string(t.out[t.atom:])+")"...)
		}
		t.atom = -1
		return
	}
	if t.greed == undecided && !fixed {
		if t.greed = greedy; isLazy {
			t.greed = lazy
		}
	}
	t.hasLazy = t.hasLazy || isLazy
	t.hasChoice = t.hasChoice || text == "?" || t.out[len(t.out)-1] == ')'
	t.emitOther(text)
	if isLazy || t.greed == lazy && !strings.HasSuffix(t.in, "$") {
		t.out = append(t.out, '?')
	}
}

// classes are what the named classes and class escapes stand for inside brackets.
var classes = map[string]string{
	"d": `0-9`, "s": `\s\v`, "w": `\p{L}0-9_`, "D": `\D`, "S": `\S`, "W": `\W`,
	"alpha": `\p{L}`, "alnum": `\p{L}0-9`, "upper": `\p{Lu}`, "lower": `\p{Ll}`, "word": `\p{L}0-9_`, "digit": `0-9`, "space": `\s\v`,
	"blank": `[:blank:]`, "cntrl": `[:cntrl:]`, "graph": `[:graph:]`, "print": `[:print:]`, "punct": `[:punct:]`, "xdigit": `[:xdigit:]`, "ascii": `[:ascii:]`,
}

func (t *translator) escape() {
	if t.in == "" {
		panic(invalid(`invalid escape \ sequence`))
	}
	switch c := t.in[:1]; {
	case strings.Contains("dsw", c):
		t.emitAtom("[" + classes[string(t.next())] + "]")
	case strings.Contains("DSW", c):
		t.emitAtom("[^" + classes[strings.ToLower(string(t.next()))] + "]")
	case strings.Contains("AZyY", c):
		t.emitOther([]string{`\A`, `\z`, `\b`, `\B`}[strings.IndexRune("AZyY", t.next())])
	case c == "m" || c == "M":
		t.wordEdge(t.next())
	case c >= "1" && c <= "9":
		if t.backtracks = true; int(t.next()-'0') > t.captures {
			panic(invalid("invalid backreference number"))
		}
		t.emitAtom(`(?:\` + c + ")")
	default:
		t.emitAtom(t.character())
	}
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

var numericEscape = regexp.MustCompile(`^(?:u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|x([[:xdigit:]]+)|(0[0-7]{0,2}))`)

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
			panic(pgerr.Unsupported("a collating element in a regular expression"))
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
