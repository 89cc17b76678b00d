package builtin

import (
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/pattern"
)

func init() {
	const subject, flags = "string text, pattern text, ", "flags text = "
	const position = `start int4 = 1, N int4 = 1, `
	register("Pattern matching",
		fn("~", "Whether a regular expression matches.", "'thomas' ~ 't.*ma'", "t", regexpOperator("", true)...),
		fn("~*", "The same, ignoring case.", "'thomas' ~* 'T.*ma'", "t", regexpOperator("i", true)...),
		fn("!~", "Whether a regular expression does not match.", "'thomas' !~ 't.*max'", "t", regexpOperator("", false)...),
		fn("!~*", "The same, ignoring case.", "'thomas' !~* 'T.*ma'", "f", regexpOperator("i", false)...),
		fn("similar_to_escape", "Rewrites a pattern of SIMILAR TO as a regular expression.", "'abc' SIMILAR TO '%(b|d)%'", "t",
			kernel.F2(`text, text = \ -> text`, fromSimilar)),
		fn("substring", "What a pattern's first group matches, or else all of it.", "substring('foobar' FROM 'o(.)b')", "o",
			kernel.F3("text, text -> text", matchedPart),
			kernel.F4("text, text, text -> text", func(r *row, s, similar, escape string) value { return matchedPart(r, s, fromSimilar(similar, escape)) })),
		fn("regexp_like", "Whether a regular expression matches.", "regexp_like('Hello', 'h', 'i')", "t",
			kernel.F2(subject+flags+" -> bool", func(r *row, s string) bool { return singleRegexp(r, 2, "regexp_like").Matches(r.Ctx, s) })),
		fn("regexp_count", "The number of matches.", "regexp_count('ABCABCAXY', 'A.')", "3",
			kernel.F2(subject+"start int4 = 1, "+flags+" -> int4", func(r *row, s string) (count int) {
				for range singleRegexp(r, 3, "regexp_count").All(r.Ctx, s, startOffset(s, r.Int(2))) {
					count++
				}
				return count
			})),
		fn("regexp_instr", "Where the N-th match, or a group of it, starts or ends.", "regexp_instr('ABCDEF', 'c(.)', 1, 1, 0, 'i', 1)", "4",
			kernel.F2(subject+position+"endoption int4 = 0, "+flags+", subexpr int4 = 0 -> int4", func(r *row, s string) int {
				checkParameter("endoption", r.Int(4), r.Int(4)&^1 == 0)
				if span := nthSpan(r, singleRegexp(r, 5, "regexp_instr"), s); span != nil {
					return utf8.RuneCountInString(s[:span[r.Int(4)]]) + 1
				}
				return 0
			})),
		fn("regexp_substr", "The N-th match, or a group of it.", "regexp_substr('a1 b2', '[a-z].', 1, 2)", "b2",
			kernel.F2(subject+position+flags+", subexpr int4 = 0 -> text", func(r *row, s string) value {
				return spanText(s, nthSpan(r, singleRegexp(r, 4, "regexp_substr"), s))
			})),
		fn("regexp_match", "The groups of the first match.", "regexp_match('foobarbeque', '(bar)(beque)')", "{bar,beque}",
			kernel.F2(subject+flags+" -> text[]", func(r *row, s string) value {
				for m := range singleRegexp(r, 2, "regexp_match").All(r.Ctx, s, 0) {
					return groupsOf(s, m)
				}
				return types.Null
			})),
		fn("regexp_matches", "The groups of the first match, or with flag g of each.", "regexp_matches('foobarbaz', 'ba.', 'g')", "{bar}; {baz}",
			kernel.F2(subject+flags+" -> text[]", func(r *row, s string) kernel.Set {
				var rows []value
				re := compiledRegexp(r, r.Text(1), r.Text(2))
				for m := range re.All(r.Ctx, s, 0) {
					if rows = append(rows, groupsOf(s, m)); !re.Global {
						break
					}
				}
				return kernel.SetOf(rows)
			})),
		fn("regexp_replace", "Replaces the first match, the N-th, or all if N is 0 or with flag g.", `regexp_replace('foobarbaz', 'b(..)', 'X\1', 'g')`, "fooXarXaz",
			kernel.F2(subject+"replacement text, "+flags+" -> text", func(r *row, dst buf) buf { return replaceMatches(r, dst, 1, -1, r.Text(3)) }),
			kernel.F2(subject+"replacement text, start int4 -> text", func(r *row, dst buf) buf { return replaceMatches(r, dst, r.Int(3), -1, "") }),
			kernel.F2(subject+"replacement text, start int4, N int4, "+flags+" -> text", func(r *row, dst buf) buf {
				checkParameter("n", r.Int(4), r.Int(4) >= 0)
				return replaceMatches(r, dst, r.Int(3), r.Int(4), r.Text(5))
			})),
		fn("regexp_split_to_array", "Splits text at each match.", `regexp_split_to_array('a  b', '\s+')`, "{a,b}",
			kernel.F2(subject+flags+" -> text[]", func(r *row, s string) array {
				return types.List(splitAt(r, singleRegexp(r, 2, "regexp_split_to_array"), s))
			})),
		fn("regexp_split_to_table", "Splits text at each match, into rows.", `regexp_split_to_table('a  b', '\s+')`, "a; b",
			kernel.F2(subject+flags+" -> text", func(r *row, s string) kernel.Set {
				return kernel.SetOf(splitAt(r, singleRegexp(r, 2, "regexp_split_to_table"), s))
			})),
	)
}

// regexpCache remembers a few expressions, since a join may alternate between them.
type regexpCache struct {
	byText   map[string]*pattern.Regexp
	lastText string
	last     *pattern.Regexp
}

func compiledRegexp(r *row, expression, flags string) *pattern.Regexp {
	const capacity = 32
	cache := kernel.Memo(r.Call, flags, func(string) *regexpCache { return &regexpCache{byText: map[string]*pattern.Regexp{}} })
	if cache.last != nil && expression == cache.lastText {
		return cache.last
	}
	expression = strings.Clone(expression)
	re := cache.byText[expression]
	if re == nil {
		if len(cache.byText) == capacity {
			clear(cache.byText)
		}
		re = pgerr.Must(pattern.Compile(expression, flags, repertoire(r)))
		cache.byText[expression] = re
	}
	cache.lastText, cache.last = expression, re
	return re
}

func repertoire(r *row) pattern.Repertoire {
	if r.OnlyASCII {
		return pattern.ASCII
	}
	return pattern.Unicode
}

// singleRegexp compiles the second argument for a function that has no use for flag g.
func singleRegexp(r *row, flagsArg int, name string) *pattern.Regexp {
	re := compiledRegexp(r, r.Text(1), r.Text(flagsArg))
	if re.Global {
		panic(invalidParameter(`%s() does not support the "global" option`, name))
	}
	return re
}

func regexpOperator(flags string, want bool) []overload {
	return forTypes("text bpchar name", "T, text -> bool", func(signature string) overload {
		return kernel.F3(signature, func(r *row, s, expression string) bool {
			return compiledRegexp(r, expression, flags).Matches(r.Ctx, s) == want
		})
	})
}

func fromSimilar(similar, escape string) string {
	checkEscape(escape)
	return pgerr.Must(pattern.FromSimilar(similar, escape))
}

func checkParameter(name string, n int64, valid bool) {
	if !valid {
		panic(invalidParameter(`invalid value for parameter "%s": %d`, name, n))
	}
}

// startOffset returns the byte at which the character numbered start begins, which may be past the end.
func startOffset(s string, start int64) (from int) {
	checkParameter("start", start, start > 0)
	for ; start > 1 && from <= len(s); start-- {
		_, size := utf8.DecodeRuneInString(s[from:])
		from += max(size, 1)
	}
	return from
}

// nthSpan reads the arguments start and N, and subexpr, which is last.
func nthSpan(r *row, re *pattern.Regexp, s string) []int {
	n, group := r.Int(3), int(r.Int(len(r.Args)-1))
	checkParameter("n", n, n > 0)
	checkParameter("subexpr", int64(group), group >= 0)
	if re.Groups() == 0 && group == 1 {
		group = 0
	}
	for m := range re.All(r.Ctx, s, startOffset(s, r.Int(2))) {
		if n--; n > 0 {
			continue
		}
		if group > re.Groups() || m[2*group] < 0 {
			return nil
		}
		return m[2*group:]
	}
	return nil
}

func spanText(s string, span []int) value {
	if span == nil || span[0] < 0 {
		return types.Null
	}
	return types.TextValue(s[span[0]:span[1]])
}

// captures returns a match's groups, or the match itself if it has none.
func captures(m pattern.Match) []int { return m[min(len(m)-2, 2):] }

func matchedPart(r *row, s, expression string) value {
	for m := range compiledRegexp(r, expression, "").All(r.Ctx, s, 0) {
		return spanText(s, captures(m))
	}
	return types.Null
}

func groupsOf(s string, m pattern.Match) value {
	var groups []value
	for spans := captures(m); len(spans) > 0; spans = spans[2:] {
		groups = append(groups, spanText(s, spans))
	}
	return types.ArrayValue(types.Text, groups...)
}

// replaceMatches replaces the n-th match, all if n is 0, or as the flags say if n is negative.
func replaceMatches(r *row, dst buf, start, n int64, flags string) buf {
	s, re := r.Text(0), compiledRegexp(r, r.Text(1), flags)
	all, copied, before := n == 0 || n < 0 && re.Global, 0, len(dst)
	for m := range re.All(r.Ctx, s, startOffset(s, start)) {
		if n--; n > 0 {
			continue
		}
		dst, copied = expandReplacement(append(dst, s[copied:m[0]]...), r.Text(2), s, m), m[1]
		checkGrowth(r, len(dst)-before)
		if !all {
			break
		}
	}
	return append(dst, s[copied:]...)
}

// expandReplacement appends a replacement, in which \& is the match and \1 to \9 are its groups.
func expandReplacement(dst buf, replacement, s string, m pattern.Match) buf {
	for {
		plain, escaped, _ := strings.Cut(replacement, `\`)
		if escaped == "" {
			return append(dst, replacement...)
		}
		dst, replacement = append(dst, plain...), escaped[1:]
		switch group := strings.IndexByte("&123456789", escaped[0]); {
		case escaped[0] == '\\':
			dst = append(dst, '\\')
		case group < 0:
			dst = append(dst, '\\', escaped[0])
		case 2*group < len(m) && m[2*group] >= 0:
			dst = append(dst, s[m[2*group]:m[2*group+1]]...)
		}
	}
}

// splitAt ignores an empty match at either end or directly after another match.
func splitAt(r *row, re *pattern.Regexp, s string) (fields []value) {
	start := 0
	for m := range re.All(r.Ctx, s, 0) {
		if m[0] < len(s) && m[1] > start {
			fields, start = append(fields, types.TextValue(s[start:m[0]])), m[1]
		}
	}
	return append(fields, types.TextValue(s[start:]))
}
