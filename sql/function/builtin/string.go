package builtin

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const unaryText = "text -> text"

func init() {
	characters := []overload{
		kernel.Quick(characterCounts, kernel.F1("text -> int4", characterCount, infallible)),
		kernel.F1("bpchar -> int4", func(s []byte) int { return characterCount(types.TrimPadding(s)) }, infallible),
	}
	register("Strings",
		fn("||", "Joins two strings, or a string and the text of another value.", "'Value: ' || 42", "Value: 42",
			kernel.F3("text, text -> text", join, infallible), kernel.F3("bytea, bytea -> bytea", join, infallible),
			kernel.F2("text, anynonarray -> text", joinCasts, stable), kernel.F2("anynonarray, text -> text", joinCasts, stable)),
		fn("length", "The number of characters, or of bytes in a bytea.", "length('josé')", "4",
			append(slices.Clip(characters), kernel.F1("bytea -> int4", byteCount, infallible))...),
		fn("char_length character_length", "The number of characters.", "char_length('josé')", "4", characters...),
		fn("octet_length", "The number of bytes.", "octet_length('josé')", "5", forTypes("text bpchar bytea", "T -> int4", func(signature string) overload {
			return kernel.F1(signature, byteCount, infallible)
		})...),
		fn("bit_length", "The number of bits.", "bit_length('jose')", "32", forTypes("text bytea", "T -> int4", func(signature string) overload {
			return kernel.F1(signature, func(s []byte) int { return 8 * len(s) })
		})...),
		fn("lower", "Converts to lower case.", "lower('TOM')", "tom", mappingCase("lower", cases.Lower, lowerCase.overload())),
		fn("upper", "Converts to upper case.", "upper('tom')", "TOM",
			mappingCase("upper", cases.Upper, upperCase.overload())),
		fn("initcap", "Capitalizes each word.", "initcap('hi THOMAS')", "Hi Thomas", mappingCase("initcap", cases.Title, kernel.F3(unaryText, initcap, infallible))),
		fn("strpos position", "Where the second string first occurs in the first, or 0.", "position('om' IN 'Thomas')", "3",
			kernel.F2("text, text -> int4", func(s, part []byte) int {
				if i := bytes.Index(s, part); i >= 0 {
					return utf8.RuneCount(s[:i]) + 1
				}
				return 0
			}, infallible),
			kernel.F2("bytea, bytea -> int4", func(s, part []byte) int { return bytes.Index(s, part) + 1 }, infallible)),
		fn("starts_with ^@", "Whether a string begins with another.", "starts_with('alphabet', 'alph')", "t",
			kernel.F2("text, text -> bool", bytes.HasPrefix, infallible)),
		fn("replace", "Replaces every occurrence of a string.", "replace('abcabc', 'b', 'XX')", "aXXcaXXc",
			kernel.F5("text, text, text -> text", replace)),
		fn("translate", "Replaces each character of one set by its partner in another, or removes it.", "translate('12345', '143', 'ax')", "a2x5",
			kernel.F5("text, text, text -> text", translate)),
		fn("repeat", "Repeats a string.", "repeat('Pg', 3)", "PgPgPg", kernel.F4("text, int4 -> text", repeat)),
		fn("reverse", "Reverses the characters.", "reverse('abcde')", "edcba", kernel.F2(unaryText, reverse, infallible)),
		fn("lpad", "Fills on the left, or cuts, to a length.", "lpad('hi', 5, 'xy')", "xyxhi", padding(true)...),
		fn("rpad", "Fills on the right, or cuts, to a length.", "rpad('hi', 5, 'xy')", "hixyx", padding(false)...),
		fn("ascii", "The code point of the first character.", "ascii('x')", "120", kernel.F1("text -> int4", func(s string) int {
			for _, first := range s {
				return int(first)
			}
			return 0
		}, infallible)),
		fn("chr", "The character with a code point.", "chr(65)", "A", kernel.F2("int4 -> text", chr)),
		fn("concat", "Joins the text of all arguments that are not NULL.", "concat('abc', 2, NULL, true)", "abc2t",
			kernel.F2("any... -> text", func(r *row, dst buf) buf { return concat(r, dst, 0, nil) }, calledOnNull, stable)),
		fn("concat_ws", "Joins the arguments that are not NULL, with the first between them.", "concat_ws(',', 'abc', 2, NULL, 22)", "abc,2,22",
			kernel.F2("text, any... -> text", func(r *row, dst buf) kernel.Maybe[buf] {
				return kernel.If(concat(r, dst, 1, r.Value(0).Bytes), !r.IsNull(0))
			}, calledOnNull, stable)),
		fn("to_hex", "A number in hexadecimal, in two's complement if negative.", "to_hex(-1)", "ffffffff", inBase(16)...),
		fn("to_oct", "A number in octal.", "to_oct(8)", "10", inBase(8)...),
		fn("to_bin", "A number in binary.", "to_bin(5)", "101", inBase(2)...),
		fn("normalize", "Converts to a Unicode normal form.", `length(normalize(U&'a\0308', NFC))`, "1",
			kernel.F2("text, text = NFC -> text", func(s, form string) string { return normalForm(form).String(s) })),
		fn("is_normalized", "Whether a string is in a Unicode normal form.", `U&'a\0308' IS NFD NORMALIZED`, "t",
			kernel.F2("text, text = NFC -> bool", func(s, form string) bool { return normalForm(form).IsNormalString(s) })),
	)
}

func join(dst buf, a, b []byte) buf { return append(append(dst, a...), b...) }

// joinCasts joins its arguments as casts to text give them, which is not always how they print.
func joinCasts(r *row, dst buf) buf {
	for k, t := range r.Args {
		if t.Underlying().Is(types.Bool) {
			dst = strconv.AppendBool(dst, r.Bool(k))
		} else {
			dst = r.AppendText(dst, k)
		}
	}
	return dst
}

func concat(r *row, dst buf, first int, separator []byte) buf {
	var before []byte
	for k := first; k < len(r.Args); k++ {
		if !r.IsNull(k) {
			dst, before = r.AppendText(append(dst, before...), k), separator
		}
	}
	return dst
}

func reverse(dst buf, s []byte) buf {
	end := len(dst) + len(s)
	dst = append(dst, s...)
	for len(s) > 0 {
		size := 1
		if dst[end-1] = s[0]; s[0] >= utf8.RuneSelf {
			_, size = utf8.DecodeRune(s)
			copy(dst[end-size:], s[:size])
		}
		s, end = s[size:], end-size
	}
	return dst
}

func initcap(r *row, dst buf, s string) buf {
	inWord := false
	for _, char := range s {
		isKnown := char < utf8.RuneSelf || !r.OnlyASCII
		if isKnown && inWord {
			char = unicode.ToLower(char)
		} else if isKnown {
			char = unicode.ToUpper(char)
		}
		dst = utf8.AppendRune(dst, char)
		inWord = isKnown && (unicode.IsLetter(char) || unicode.IsDigit(char))
	}
	return dst
}

func replace(r *row, dst buf, s, from, to []byte) buf {
	for start := len(dst); len(from) > 0; {
		before, after, found := bytes.Cut(s, from)
		if !found {
			break
		}
		dst, s = append(append(dst, before...), to...), after
		checkGrowth(r, len(dst)-start)
	}
	return append(dst, s...)
}

// checkGrowth is for each step of a loop whose result may be far longer than its arguments.
func checkGrowth(r *row, length int) {
	kernel.CheckSize(int64(length))
	pgerr.CheckInterrupt(r.Ctx)
}

// repeat doubles what it has, by at most a megabyte at a step.
func repeat(r *row, dst buf, s []byte, times int64) buf {
	const maxStep = 1 << 20
	length := int(max(times, 0)) * len(s)
	kernel.CheckSize(int64(length))
	if length == 0 {
		return dst
	}
	start := len(dst)
	dst = append(dst, s...)
	for have := len(s); have < length; have = len(dst) - start {
		pgerr.CheckInterrupt(r.Ctx)
		step := min(have, length-have, (maxStep/len(s)+1)*len(s))
		if have >= maxStep {
			dst = slices.Grow(dst, length-have)
		}
		dst = append(dst, dst[start:start+step]...)
	}
	return dst
}

// translation has, for each character of a set, its partner or -1.
type translation struct {
	from, to string
	ascii    [utf8.RuneSelf]rune
	others   map[rune]rune
}

func newTranslation(from, to string) *translation {
	t := &translation{from: strings.Clone(from), to: strings.Clone(to), others: map[rune]rune{}}
	for c := range t.ascii {
		t.ascii[c] = rune(c)
	}
	targets := []rune(to)
	for i, source := range slices.Backward([]rune(from)) { // since the first partner counts
		target := rune(-1)
		if i < len(targets) {
			target = targets[i]
		}
		if source < utf8.RuneSelf {
			t.ascii[source] = target
		} else {
			t.others[source] = target
		}
	}
	return t
}

func translate(r *row, dst buf, s, from, to string) buf {
	t, _ := r.State.(*translation)
	if t == nil || t.from != from || t.to != to {
		t = newTranslation(from, to)
		r.State = t
	}
	for _, c := range s {
		if c < utf8.RuneSelf {
			c = t.ascii[c]
		} else if target, found := t.others[c]; found {
			c = target
		}
		if c >= 0 {
			dst = utf8.AppendRune(dst, c)
		}
	}
	return dst
}

func padding(left bool) []overload {
	pad := func(r *row, dst buf, s []byte, length int64, fill []byte) buf {
		kernel.CheckSize(length * utf8.UTFMax)
		s = s[:types.RuneOffset(s, int(length))]
		if !left {
			dst = append(dst, s...)
		}
		for missing, each := int(length)-utf8.RuneCount(s), utf8.RuneCount(fill); missing > 0 && each > 0; missing -= each {
			if missing > longText {
				pgerr.CheckInterrupt(r.Ctx)
			}
			dst = append(dst, fill[:types.RuneOffset(fill, missing)]...)
		}
		if left {
			dst = append(dst, s...)
		}
		return dst
	}
	space := []byte(" ")
	return []overload{
		kernel.F4("text, int4 -> text", func(r *row, dst buf, s []byte, length int64) buf { return pad(r, dst, s, length, space) }),
		kernel.F5("text, int4, text -> text", pad),
	}
}

func chr(dst buf, code int64) buf {
	switch {
	case code < 0:
		panic(invalidParameter("character number must be positive"))
	case code == 0:
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "null character not permitted"))
	case code > unicode.MaxRune:
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code))
	case !utf8.ValidRune(rune(code)):
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code))
	}
	return utf8.AppendRune(dst, rune(code))
}

func inBase(base int) []overload {
	return []overload{
		kernel.F2("int4 -> text", func(dst buf, n int64) buf { return strconv.AppendUint(dst, uint64(uint32(n)), base) }, infallible),
		kernel.F2("int8 -> text", func(dst buf, n int64) buf { return strconv.AppendUint(dst, uint64(n), base) }, infallible),
	}
}

var normalForms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func normalForm(name string) norm.Form {
	form, ok := normalForms[strings.ToUpper(name)]
	if !ok {
		panic(invalidParameter("invalid normalization form: %s", name))
	}
	return form
}
