package builtin

import (
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func init() {
	register("Pattern matching",
		fn("~~ like", "LIKE: `%` matches any characters, and `_` one.", "'abc' LIKE '_b%'", "t", likeOperator("text bpchar name bytea", false, true)...),
		fn("!~~ notlike", "NOT LIKE.", "'abc' NOT LIKE 'c'", "t", likeOperator("text bpchar name bytea", false, false)...),
		fn("~~*", "ILIKE, which ignores case.", "'ABC' ILIKE 'a%'", "t", likeOperator("text bpchar name", true, true)...),
		fn("!~~*", "NOT ILIKE.", "'ABC' NOT ILIKE 'a%'", "f", likeOperator("text bpchar name", true, false)...),
		fn("like_escape", "Rewrites a pattern from another escape character to the backslash.", "'50%' LIKE '50#%' ESCAPE '#'", "t",
			kernel.F2("text, text -> text", likeEscape), kernel.F2("bytea, bytea -> bytea", likeEscape)),
	)
}

func likeOperator(typeNames string, ignoreCase, want bool) []overload {
	compiled := func(c *function.Call, pattern string) *likePattern {
		return kernel.Memo(c, pattern, func(pattern string) *likePattern {
			if ignoreCase {
				pattern = string(lowerCase.append(c, nil, []byte(pattern)))
			}
			return compileLike(c.Ctx, pattern, c.Args[0].Is(types.Bytea))
		})
	}
	constant := func(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
		p := compiled(c, args[1].Text(0))
		if !args[1].Const || p.dangling {
			return false
		}
		texts := args[0]
		if ignoreCase {
			texts = p.inLowerCase(c, texts)
		}
		out.Reset(vector.Word, c.Rows)
		if !p.matchTogether(out.Words, texts, want) {
			for i := range out.Words {
				out.Words[i] = int64(vector.Bit(p.matches(texts.Bytes(i)) == want))
			}
		}
		return true
	}
	return forTypes(typeNames, "T, text -> bool", func(signature string) overload {
		signature = strings.Replace(signature, "bytea, text", "bytea, bytea", 1)
		return kernel.Quick(constant, kernel.F4(signature, func(r *row, scratch buf, text []byte, pattern string) bool {
			if ignoreCase {
				text = lowerCase.append(r.Call, scratch, text)
			}
			return compiled(r.Call, pattern).matches(text) == want
		}))
	})
}

func (p *likePattern) inLowerCase(c *function.Call, texts *vector.Vector) *vector.Vector {
	out := &p.lowered
	if !lowerCase.convertTogether(c, out, []*vector.Vector{texts}) {
		out.Reset(vector.Bytes, texts.Len())
		for i := range out.Words {
			out.SetAppended(i, lowerCase.append(c, out.Heap(), texts.Bytes(i)))
		}
	}
	return out
}

func checkEscape(escape string) {
	if utf8.RuneCountInString(escape) > 1 {
		panic(pgerr.New(pgerr.InvalidEscapeSequence, "invalid escape string").Hint("Escape string must be empty or one character."))
	}
}

func likeEscape(pattern, escape string) string {
	if checkEscape(escape); escape == `\` {
		return pattern
	}
	var out []byte
	for escaped := false; pattern != ""; {
		switch {
		case !escaped && escape != "" && strings.HasPrefix(pattern, escape):
			out, pattern, escaped = append(out, '\\'), pattern[len(escape):], true
			continue
		case !escaped && pattern[0] == '\\':
			out = append(out, '\\')
		}
		out, pattern, escaped = append(out, pattern[0]), pattern[1:], false
	}
	return string(out)
}
