package builtin

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	register("Strings",
		fn("format", "Fills in %s with text, %I with a name and %L with a constant.", "format('%2$-4s|%1$L', 'a', 7)", "7   |'a'",
			kernel.F2(unaryText, formatText, calledOnNull, stable), kernel.F2("text, any... -> text", formatText, calledOnNull, stable)),
	)
}

var specifierSyntax = regexp.MustCompile(`(?s)^(?:(\d+)\$)?(-*)(?:(\d+)|(\*)(?:(\d+)\$)?)?(.?)`)

// specifier is what follows a percent sign. A position is that of an argument, and empty for the next.
type specifier struct {
	position, width, widthPosition, letter string
	alignsLeft, widthIsArgument            bool
}

func cutSpecifier(text string) (s specifier, rest string) {
	m := specifierSyntax.FindStringSubmatch(text)
	s = specifier{position: m[1], alignsLeft: m[2] != "", width: m[3], widthIsArgument: m[4] != "", widthPosition: m[5], letter: m[6]}
	if s.letter == "" || !strings.Contains("sIL", s.letter) {
		panic(badSpecifier(s.letter))
	}
	return s, text[len(m[0]):]
}

// pad appends text with spaces up to the specifier's width. A negative one aligns left.
func (s specifier) pad(dst buf, text string) buf {
	width := pgerr.Must(types.Int4.Parse(nil, []byte(cmp.Or(s.width, "0")), nil)).Word
	kernel.CheckSize(max(width, -width))
	padding := strings.Repeat(" ", max(int(max(width, -width))-utf8.RuneCountInString(text), 0))
	if s.alignsLeft || width < 0 {
		return append(append(dst, text...), padding...)
	}
	return append(append(dst, padding...), text...)
}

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
	start := len(dst)
	for template := asString(r.Value(0).Bytes); ; {
		checkGrowth(r, len(dst)-start)
		plain, after, found := strings.Cut(template, "%")
		if dst = append(dst, plain...); !found {
			return kernel.If(dst, !r.IsNull(0))
		}
		if rest, escaped := strings.CutPrefix(after, "%"); escaped {
			dst, template = append(dst, '%'), rest
			continue
		}
		var s specifier
		if s, template = cutSpecifier(after); s.widthIsArgument {
			s.width, _ = argument(s.widthPosition)
		}
		dst = s.pad(dst, s.quote(argument(s.position)))
	}
}

func badSpecifier(letter string) *pgerr.Error {
	err := invalidParameter(`unrecognized format() type specifier "%s"`, letter)
	if letter == "" {
		err = invalidParameter("unterminated format() type specifier")
	}
	return err.Hint(`For a single "%%" use "%%%%".`)
}

func (s specifier) quote(text string, isNull bool) string {
	switch {
	case s.letter == "I" && isNull:
		panic(pgerr.New(pgerr.NullValueNotAllowed, "null values cannot be formatted as an SQL identifier"))
	case s.letter == "I":
		return parse.Quote(text)
	case s.letter == "L" && isNull:
		return "NULL"
	case s.letter == "L":
		return quoteLiteral(text)
	}
	return text
}
