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

// translator rewrites PostgreSQL's syntax as Go's. It panics with a *pgerr.Error.
type translator struct {
	in  string // what is left
	out []byte

	ignoreCase, literal, expanded, global bool
	dotStopsAtNewline, anchorsAtNewline   bool

	hasChoice  bool  // such that the first match may not be the longest
	groups     []int // where each open one starts in out
	afterAtom  bool  // so that a quantifier may follow
	captures   int
	backtracks bool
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
	for t.in != "" {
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

func (t *translator) emitAtom(text string) { t.afterAtom, t.out = true, append(t.out, text...) }

func (t *translator) emitOther(text string) {
	t.afterAtom, t.out = false, append(t.out, text...)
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
		t.groups = t.groups[:len(t.groups)-1]
		t.emitAtom(")")
	case r == '|':
		t.hasChoice = true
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
	text := t.in[:1]
	if text == "{" {
		m := boundSyntax.FindStringSubmatch(t.in)
		if m == nil {
			panic(invalid("braces {} not balanced"))
		}
		least, _ := strconv.Atoi(m[1])
		most, _ := strconv.Atoi(m[3])
		if text = m[0]; max(least, most) > maxBound || m[3] != "" && least > most {
			panic(invalid("invalid repetition count(s)"))
		}
	}
	if t.in = t.in[len(text):]; !t.afterAtom {
		panic(invalid("quantifier operand invalid"))
	}
	t.hasChoice = t.hasChoice || text == "?" || t.out[len(t.out)-1] == ')'
	if isLazy := t.cut("?"); text == "{1}" { // unlike {1,1}, it states no preference
		text = ""
	} else if isLazy {
		text += "?"
	}
	t.emitOther(text)
}
