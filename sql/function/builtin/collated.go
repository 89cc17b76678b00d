package builtin

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// This file has what a collation changes in functions.

// ordering marks an overload that orders its arguments.
func ordering(o overload) overload {
	o.Orders = true
	return o
}

// withKernel returns a copy of o that computes as another overload does.
func withKernel(o *overload, like overload) *overload {
	changed := *o
	changed.Kernel, changed.Under = like.Kernel, nil
	return &changed
}

// knowingOnlyASCII returns a copy of o whose calls have OnlyASCII.
func knowingOnlyASCII(o *overload) *overload {
	changed := *o
	changed.Under = nil
	if o.Rows != nil {
		changed.Rows = func(c *function.Call) function.RowGenerator {
			c.OnlyASCII = true
			return o.Rows(c)
		}
		return &changed
	}
	changed.Kernel = func(c *function.Call, out *vector.Vector, args []*vector.Vector) error {
		c.OnlyASCII = true
		return o.Kernel(c, out, args)
	}
	return &changed
}

// casesASCIIAlike reports whether a language maps ASCII letters as English does.
func casesASCIIAlike(tag language.Tag) bool {
	base, _ := tag.Base()
	return base.String() != "tr" && base.String() != "az"
}

// mappingCase makes an overload follow the rules of a collation's language, such as that ß is SS in upper case.
func mappingCase(name string, newCaser func(language.Tag, ...cases.Option) cases.Caser, o overload) overload {
	o.CollationUse = name + "() function"
	o.Under = func(o *overload, c *collate.Collation) (*overload, error) {
		if c.KnowsOnlyASCII() {
			return knowingOnlyASCII(o), nil
		}
		tag, special := c.Casing()
		if !special {
			return o, nil
		}
		mapped := kernel.F2(unaryText, func(r *row, s []byte) []byte {
			return kernel.Memo(r.Call, "", func(string) cases.Caser { return newCaser(tag) }).Bytes(s)
		})
		ascii := func(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
			isWide := func(b byte) bool { return b >= utf8.RuneSelf }
			return name != "initcap" && casesASCIIAlike(tag) && !slices.ContainsFunc(args[0].Heap(), isWide) && o.Kernel(c, out, args) == nil
		}
		return withKernel(o, kernel.Quick(ascii, mapped)), nil
	}
	return o
}

// searches are the functions that look for one text within another, with what errors call them.
var searches = map[string]string{
	"~~": "LIKE", "!~~": "LIKE", "~~*": "ILIKE", "!~~*": "ILIKE",
	"~": regexps, "~*": regexps, "!~": regexps, "!~*": regexps, "substring": regexps,
	"strpos": substrings, "starts_with": substrings, "replace": substrings, "split_part": substrings,
	"string_to_array": substrings, "string_to_table": substrings,
}

const regexps, substrings = "regular expressions", "substring searches"

// markSearch makes such a function refuse a nondeterministic collation, under which a match would not be one of bytes.
func markSearch(f *function.Function) {
	use := searches[f.Name]
	if strings.HasPrefix(f.Name, "regexp_") {
		use = regexps
	}
	for i := range f.Overloads {
		if o := &f.Overloads[i]; use != "" && len(o.Args) > 1 && o.Args[1].Is(types.Text) {
			o.CollationUse, o.Under = use, searchUnder
		}
	}
}

func searchUnder(o *overload, c *collate.Collation) (*overload, error) {
	tag, special := c.Casing()
	switch negated := strings.HasPrefix(o.Name, "!") || o.Name == "notlike"; {
	case c.KnowsOnlyASCII() && (o.CollationUse == "ILIKE" || o.CollationUse == regexps):
		return knowingOnlyASCII(o), nil
	case c.IsDeterministic() && o.CollationUse == "ILIKE" && special && !casesASCIIAlike(tag):
		return withKernel(o, likeInLowerCase(tag, !negated)), nil
	case c.IsDeterministic():
		return o, nil
	case o.CollationUse == "LIKE":
		return withKernel(o, kernel.F3("text, text -> bool", func(r *row, text, pattern string) bool {
			return collatedLike{r, c}.matches(text, pattern) != negated
		})), nil
	}
	return nil, pgerr.New(pgerr.FeatureNotSupported, "nondeterministic collations are not supported for %s", o.CollationUse)
}

func likeInLowerCase(tag language.Tag, want bool) overload {
	return kernel.F3("text, text -> bool", func(r *row, text []byte, pattern string) bool {
		lower := cases.Lower(tag)
		compiled := kernel.Memo(r.Call, pattern, func(pattern string) *likePattern { return compileLike(r.Ctx, lower.String(pattern), false) })
		return compiled.matches(lower.Bytes(text)) == want
	})
}
