package builtin

import (
	"bytes"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	register("Strings",
		fn("substring substr", "The characters from a position, counting from 1, or only so many of them.", "substring('Thomas' FROM 2 FOR 3)", "hom",
			kernel.Part("text, int4 -> text", func(r *row, s []byte) []byte { return s[types.RuneOffset(s, int(r.Int(1)-1)):] }, infallible),
			kernel.Part("text, int4, int4 -> text", func(r *row, s []byte) []byte { return substring(s, r.Int(1), r.Int(2), types.RuneOffset) }),
			kernel.Part("bytea, int4 -> bytea", func(r *row, s []byte) []byte { return s[byteOffset(s, int(r.Int(1)-1)):] }, infallible),
			kernel.Part("bytea, int4, int4 -> bytea", func(r *row, s []byte) []byte { return substring(s, r.Int(1), r.Int(2), byteOffset) })),
		fn("left", "The first n characters, or all but the last -n.", "left('abcde', 2)", "ab",
			kernel.Part("text, int4 -> text", func(r *row, s []byte) []byte { return s[:signedOffsetIn(s, int(r.Int(1)))] }, infallible)),
		fn("right", "The last n characters, or all but the first -n.", "right('abcde', 2)", "de",
			kernel.Part("text, int4 -> text", func(r *row, s []byte) []byte {
				if r.Int(1) == 0 {
					return nil
				}
				return s[signedOffsetIn(s, int(-r.Int(1))):]
			}, infallible)),
		fn("btrim", "Removes spaces, or the given characters, from both ends.", "trim(BOTH 'xy' FROM 'yxTomxx')", "Tom", trimming(true, true)...),
		fn("ltrim", "Removes spaces, or the given characters, from the start.", "ltrim('zzzytest', 'xyz')", "test", trimming(true, false)...),
		fn("rtrim", "Removes spaces, or the given characters, from the end.", "rtrim('testxxzx', 'xyz')", "test", trimming(false, true)...),
		fn("split_part", "The n-th field, counting from the end if n is negative.", "split_part('a,b,c', ',', -1)", "c",
			kernel.Part("text, text, int4 -> text", func(r *row, s []byte) []byte { return splitPart(s, r.Bytes(1), int(r.Int(2))) })),
		fn("overlay", "Replaces some characters, by default as many as it inserts.", "overlay('Txxxxas' PLACING 'hom' FROM 2 FOR 4)", "Thomas",
			overlay("text, text, int4 -> text", utf8.RuneCount, types.RuneOffset), overlay("text, text, int4, int4 -> text", utf8.RuneCount, types.RuneOffset),
			overlay("bytea, bytea, int4 -> bytea", byteCount, byteOffset), overlay("bytea, bytea, int4, int4 -> bytea", byteCount, byteOffset)),
	)
}

func byteCount(s []byte) int { return len(s) }

func byteOffset(s []byte, n int) int { return min(max(n, 0), len(s)) }

// signedOffsetIn counts characters from the end if n is negative.
func signedOffsetIn(s []byte, n int) int {
	if n < 0 {
		n += utf8.RuneCount(s)
	}
	return types.RuneOffset(s, n)
}

func negativeLength() *pgerr.Error {
	return pgerr.New(pgerr.SubstringError, "negative substring length not allowed")
}

func substring(s []byte, start, length int64, offset func([]byte, int) int) []byte {
	if length < 0 {
		panic(negativeLength())
	}
	s = s[offset(s, int(start-1)):]
	return s[:offset(s, int(length+min(start-1, 0)))]
}

func trimming(left, right bool) []overload {
	trim := func(s []byte, set string) []byte {
		if left {
			s = bytes.TrimLeft(s, set)
		}
		if right {
			s = bytes.TrimRight(s, set)
		}
		return s
	}
	// Each character is looked for in the whole set, so with a long one that takes long.
	trimAnySet := func(r *row, s []byte) []byte {
		set := r.Text(1)
		if len(set) <= longText {
			return trim(s, set)
		}
		inSet := func(c rune) bool {
			pgerr.CheckInterrupt(r.Ctx)
			return strings.ContainsRune(set, c)
		}
		if left {
			s = bytes.TrimLeftFunc(s, inSet)
		}
		if right {
			s = bytes.TrimRightFunc(s, inSet)
		}
		return s
	}
	return []overload{
		kernel.Part("text -> text", func(_ *row, s []byte) []byte { return trim(s, " ") }, infallible),
		kernel.Part("text, text -> text", trimAnySet, infallible),
		kernel.Part("bytea, bytea -> bytea", func(r *row, s []byte) []byte {
			var inSet [256]bool
			for _, c := range r.Bytes(1) {
				inSet[c] = true
			}
			for left && len(s) > 0 && inSet[s[0]] {
				s = s[1:]
			}
			for right && len(s) > 0 && inSet[s[len(s)-1]] {
				s = s[:len(s)-1]
			}
			return s
		}, infallible),
	}
}

func splitPart(s, separator []byte, n int) []byte {
	switch {
	case n == 0:
		panic(invalidParameter("field position must not be zero"))
	case len(separator) == 0 && max(n, -n) == 1:
		return s
	case len(separator) == 0:
		return nil
	case n < 0:
		n += bytes.Count(s, separator) + 2
	}
	for field := range bytes.SplitSeq(s, separator) {
		if n--; n == 0 {
			return field
		}
	}
	return nil
}

func overlay(signature string, count func([]byte) int, offset func([]byte, int) int) overload {
	return kernel.F5(signature, func(r *row, dst buf, s, insert []byte, start int64) buf {
		length := count(insert)
		if len(r.Args) > 3 {
			length = int(r.Int(3))
		}
		if start <= 0 {
			panic(negativeLength())
		} else if int(start)+length > math.MaxInt32 {
			panic(kernel.OutOfRange(types.Int4))
		}
		return append(append(append(dst, s[:offset(s, int(start-1))]...), insert...), s[offset(s, int(start-1)+length):]...)
	})
}
