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
		fn("format", "Fills in %s with text, %I with a name and %L with a constant.", "format('%2$-4s|%1$L', 'a', 7)", "7   |'a'",
			kernel.F2(unaryText, formatText, calledOnNull, stable), kernel.F2("text, any... -> text", formatText, calledOnNull, stable)),
		fn("parse_ident", "Splits a qualified name.", `parse_ident('"Some".Name')`, "{Some,name}", kernel.F2("str text, strict bool = true -> text[]", parseIdent)),
		fn("unistr", "Decodes Unicode escapes.", `unistr('d\0061t\+000061')`, "data", kernel.F1(unaryText, unistr)),
	)
}

func quoteLiteral(s string) string {
	s = "'" + strings.ReplaceAll(s, "'", "''") + "'"
	if strings.Contains(s, `\`) {
		return "E" + strings.ReplaceAll(s, `\`, `\\`)
	}
	return s
}

// formatSpecifier has the position, the flag, the width, the star with its position, and the type.
var formatSpecifier = regexp.MustCompile(`(?s)^(?:(\d+)\$)?(-*)(?:(\d+)|(\*)(?:(\d+)\$)?)?(.?)`)

func formatText(r *row, dst buf) kernel.Maybe[buf] {
	next := 1
	argument := func(position string) (text string, isNull bool) {
		if position != "" {
			next, _ = strconv.Atoi(position)
		}
		switch next++; {
		case next == 1:
			panic(invalidParameter("format specifies argument 0, but arguments are numbered from 1"))
		case next > len(r.Args) || next < 0:
			panic(invalidParameter("too few arguments for format()"))
		case r.IsNull(next - 1):
			return "", true
		}
		return string(r.Args[next-1].Print(nil, r.Value(next-1), r.Format())), false
	}
	for template := asString(r.Value(0).Bytes); ; {
		plain, after, found := strings.Cut(template, "%")
		if dst = append(dst, plain...); !found {
			return kernel.If(dst, !r.IsNull(0))
		}
		m := formatSpecifier.FindStringSubmatch(after)
		if template = after[len(m[0]):]; m[0] == "%" {
			dst = append(dst, '%')
			continue
		}
		if m[6] == "" || !strings.Contains("sIL", m[6]) {
			panic(badSpecifier(m[6]))
		}
		if m[4] != "" {
			m[3], _ = argument(m[5])
		}
		var width int64
		if m[3] != "" {
			width = must(types.Int4.Parse(nil, []byte(m[3]), nil)).Word
		}
		text := quoteAs(m[6])(argument(m[1]))
		kernel.CheckSize(max(width, -width))
		padding := strings.Repeat(" ", max(int(max(width, -width))-utf8.RuneCountInString(text), 0))
		if m[2] != "" || width < 0 {
			text, padding = padding, text
		}
		dst = append(append(dst, padding...), text...)
	}
}

func badSpecifier(letter string) *pgerr.Error {
	err := invalidParameter(`unrecognized format() type specifier "%s"`, letter)
	if letter == "" {
		err = invalidParameter("unterminated format() type specifier")
	}
	return err.Hint(`For a single "%%" use "%%%%".`)
}

func quoteAs(letter string) func(text string, isNull bool) string {
	return func(text string, isNull bool) string {
		switch {
		case letter == "I" && isNull:
			panic(pgerr.New(pgerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier"))
		case letter == "I":
			return parse.Quote(text)
		case letter == "L" && isNull:
			return "NULL"
		case letter == "L":
			return quoteLiteral(text)
		}
		return text
	}
}

var namePart = regexp.MustCompile(`^\s*(?:"((?:[^"]|"")+)"|([A-Za-z_[:^ascii:]][\w$[:^ascii:]]*))\s*(\.?)`)

func parseIdent(name string, strict bool) array {
	var parts []value
	for left := name; ; {
		m := namePart.FindStringSubmatch(left)
		if m == nil || m[3] == "" && strict && len(m[0]) < len(left) {
			panic(invalidParameter(`string is not a valid identifier: "%s"`, name))
		}
		parts, left = append(parts, types.TextValue(strings.ReplaceAll(m[1], `""`, `"`)+strings.ToLower(m[2]))), left[len(m[0]):]
		if m[3] == "" {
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
