package builtin

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/vector"
)

// These loops take valid UTF-8 eight bytes at a time.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func characterCount(s []byte) int {
	count := len(s)
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64(s)
		count -= bits.OnesCount64(word &^ (word << 1) & highBits) // continuation bytes start with 10
	}
	for _, c := range s {
		count -= vector.Bit(!utf8.RuneStart(c))
	}
	return count
}

func characterCounts(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	out.Reset(vector.Word, c.Rows)
	for i := range out.Words {
		out.Words[i] = int64(characterCount(args[0].Bytes(i)))
	}
	return true
}

func appendLower(dst buf, s []byte) buf { return appendMapped(dst, s, 'A', unicode.ToLower) }

// appendMapped changes the case of the ASCII letters from first on, and maps other scripts by table.
func appendMapped(dst buf, s []byte, first byte, mapping func(rune) rune) buf {
	const letters, caseBit = 26, 'a' - 'A'
	for ; len(s) >= 8; s = s[8:] {
		word := binary.LittleEndian.Uint64(s)
		if word&highBits != 0 {
			break
		}
		fromFirst, pastLast := word+uint64(0x80-first)*eachByte, word+uint64(0x80-first-letters)*eachByte
		dst = binary.LittleEndian.AppendUint64(dst, word^fromFirst&^pastLast&highBits/(0x80/caseBit))
	}
	for i, c := range s {
		if c >= utf8.RuneSelf {
			return append(dst, bytes.Map(mapping, s[i:])...)
		}
		dst = append(dst, c^caseBit*byte(vector.Bit(c-first < letters)))
	}
	return dst
}
