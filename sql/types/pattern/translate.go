package pattern

import (
	"regexp"
	"slices"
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
	if !t.literal && strings.HasPrefix(t.in, "(?:") && strings.HasSuffix(t.in, "){1,1}") { // the manual's way to make the whole greedy
		t.greed = greedy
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
	if slices.ContainsFunc(t.groups[:len(t.groups)-1], t.isLookaround) { // in which no group captures
		t.emitOther("(?:")
		return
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
