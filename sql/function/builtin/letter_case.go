package builtin

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/internal/swar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/vector"
)

// letterCase converts text to one case, character by character.
type letterCase struct {
	// first is the first of the ASCII letters that change.
	first byte
	of    func(rune) rune
	// common has the results for the Basic Multilingual Plane, which all lie within it.
	common func() *[1 << 16]uint16
}

var lowerCase, upperCase = newLetterCase('A', unicode.ToLower), newLetterCase('a', unicode.ToUpper)

func newLetterCase(first byte, of func(rune) rune) *letterCase {
	return &letterCase{first: first, of: of, common: sync.OnceValue(func() *[1 << 16]uint16 {
		var table [1 << 16]uint16
		for r := range table {
			table[r] = uint16(of(rune(r)))
		}
		return &table
	})}
}

func (c *letterCase) append(call *function.Call, dst buf, s []byte) buf {
	start := len(dst)
	dst = append(dst, s...)
	if done := c.convert(call, dst[start:]); done < len(s) {
		return append(dst[:start+done], bytes.Map(c.of, s[done:])...)
	}
	return dst
}

// convert works in place, and returns where it met a character whose length would change. It leaves bytes that are not UTF-8 as they are.
func (c *letterCase) convert(call *function.Call, text []byte) (done int) {
	if c.convertASCII(text) || call.OnlyASCII {
		return len(text)
	}
	table := c.common()
	var mask [8]uint64
	for from := 0; from < len(text); from += 64 * len(mask) {
		part := text[from:min(from+64*len(mask), len(text))]
		leading := mask[:simd.MaskWords(len(part))]
		simd.FillMask(leading, len(part))
		simd.KeepRange(leading, part, 0xc0, 0x3f)
		for w, word := range leading {
			for ; word != 0; word &= word - 1 {
				at := from + 64*w + bits.TrailingZeros64(word)
				if !c.convertCharacter(text[at:], table) {
					return at
				}
			}
		}
	}
	return len(text)
}

// convertASCII reports whether the text has no other characters.
func (c *letterCase) convertASCII(text []byte) bool {
	const letters, caseBit = 26, 'a' - 'A'
	toFirst, toEnd := uint64(0x80-c.first)*swar.Ones, uint64(0x80-c.first-letters)*swar.Ones
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		ascii := word &^ highBits
		changing := (ascii + toFirst) &^ (ascii + toEnd) &^ word & highBits
		binary.LittleEndian.PutUint64(text, word^changing/(0x80/caseBit))
		all |= word
	}
	for i, b := range text {
		text[i] ^= caseBit * byte(vector.Bit(b-c.first < letters))
		all |= uint64(b)
	}
	return all&highBits == 0
}

func (c *letterCase) convertCharacter(text []byte, common *[1 << 16]uint16) (fits bool) {
	r, size := utf8.DecodeRune(text)
	converted := rune(common[uint16(r)])
	if int(r) >= len(common) {
		converted = c.of(r)
	}
	return converted == r || utf8.RuneLen(converted) == size && utf8.EncodeRune(text, converted) == size
}

// convertTogether is the shortcut for rows that lie close together.
func (c *letterCase) convertTogether(call *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	in := args[0]
	from, to, ok := in.Extent()
	if !ok {
		return false
	}
	out.Reset(vector.Bytes, in.Len())
	out.SetBytes(0, in.Heap()[from:to])
	simd.Affine(out.Words, in.Words, 1, -vector.Ref(from, 0))
	return c.convert(call, out.Heap()) == to-from
}

func (c *letterCase) overload() overload {
	byRow := func(r *row, dst buf, s []byte) buf { return c.append(r.Call, dst, s) }
	return kernel.Quick(c.convertTogether, kernel.F3(unaryText, byRow, infallible))
}
