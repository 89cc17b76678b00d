package builtin

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	literal := func(traits ...kernel.Trait) []overload {
		quote := func(r *row) string {
			if r.IsNull(0) {
				return "NULL"
			}
			return quoteLiteral(string(joinCasts(r, nil)))
		}
		return []overload{kernel.F1(unaryText, quote, traits...), kernel.F1("anyelement -> text", quote, append(traits, stable)...)}
	}
	register("Strings",
		fn("quote_ident", "A name as SQL must spell it.", "quote_ident('Foo bar')", `"Foo bar"`, kernel.F1(unaryText, parse.Quote, infallible)),
		fn("quote_literal", "A value as a string constant.", "quote_literal('O''Reilly')", "'O''Reilly'", literal()...),
		fn("quote_nullable", "A value as a string constant, or NULL.", "quote_nullable(NULL)", "NULL", literal(calledOnNull)...),
		fn("parse_ident", "Splits a qualified name.", `parse_ident('"Some".Name')`, "{Some,name}", kernel.F2("str text, strict bool = true -> text[]", parseIdent)),
		fn("unistr", "Decodes Unicode escapes.", `unistr('d\0061t\+000061')`, "data", kernel.F1(unaryText, unistr)),
	)
}

func quoteLiteral(s string) string {
	s = parse.QuoteLiteral(s)
	if strings.Contains(s, `\`) {
		return "E" + strings.ReplaceAll(s, `\`, `\\`)
	}
	return s
}

var namePart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*(\.?)`)

func parseIdent(name string, strict bool) array {
	var parts []value
	for left := name; ; {
		m := namePart.FindStringSubmatch(left)
		if m == nil || m[3] == "" && strict && len(m[0]) < len(left) {
			panic(invalidParameter(`string is not a valid identifier: "%s"`, name))
		}
		quoted, bare, period := m[1], m[2], m[3]
		parts, left = append(parts, types.TextValue(strings.ReplaceAll(quoted, `""`, `"`)+parse.FoldIdentifier(bare))), left[len(m[0]):]
		if period == "" {
			return types.List(parts)
		}
	}
}

var unicodeEscape = regexp.MustCompile(`\\(?:\\|u?[[:xdigit:]]{4}|\+[[:xdigit:]]{6}|U[[:xdigit:]]{8})?`)

func unistr(s string) string {
	var high rune
	decoded := unicodeEscape.ReplaceAllStringFunc(s, func(escape string) string {
		code, err := strconv.ParseInt(strings.TrimLeft(escape, `\uU+`), 16, 64)
		switch r := rune(code); {
		case escape == `\\`:
			return `\`
		case err != nil:
			panic(pgerr.New(pgerr.SyntaxError, "invalid Unicode escape").Hint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`))
		case code == 0 || code > utf8.MaxRune:
			panic(invalidParameter("invalid Unicode code point: %04X", code))
		case high != 0 && utf16.DecodeRune(high, r) != utf8.RuneError:
			r, high = utf16.DecodeRune(high, r), 0
			return string(r)
		case utf16.IsSurrogate(r):
			high = r
			return ""
		default:
			return string(r)
		}
	})
	if high != 0 {
		panic(pgerr.New(pgerr.SyntaxError, "invalid Unicode surrogate pair"))
	}
	return decoded
}
