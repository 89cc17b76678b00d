package builtin

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/gpgo/gpgo/internal/simd"
	"github.com/gpgo/gpgo/internal/swar"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/vector"
)

// These loops take UTF-8 eight bytes at a time.

const highBits = 0x80 * swar.Ones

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

// continuations counts the bytes of a text that go on with a character.
type continuations struct {
	mask vector.RowMask
	// earlier has the count before each word of the mask.
	earlier []int32
}

func (c *continuations) find(text []byte) {
	c.mask.Fill(len(text))
	simd.KeepRange(c.mask.Bits, text, 0x80, 0x3f)
	c.mask.Bits = append(c.mask.Bits, 0) // for the text's end
	c.earlier = vector.Resize(c.earlier, len(c.mask.Bits))
	count := 0
	for i, word := range c.mask.Bits {
		c.earlier[i] = int32(count)
		count += bits.OnesCount64(word)
	}
}

func (c *continuations) before(at int) int {
	return int(c.earlier[at>>6]) + bits.OnesCount64(c.mask.Bits[at>>6]&(1<<(at&63)-1))
}

func characterCounts(c *function.Call, out *vector.Vector, args []*vector.Vector) bool {
	in := args[0]
	out.Reset(vector.Word, c.Rows)
	from, to, together := in.Extent()
	if !together {
		for i := range out.Words {
			out.Words[i] = int64(characterCount(in.Bytes(i)))
		}
		return true
	}
	extra := kernel.Memo(c, "", func(string) *continuations { return new(continuations) })
	extra.find(in.Heap()[from:to])
	for i, ref := range in.Words {
		offset, length := vector.Span(ref)
		start := offset - from
		out.Words[i] = int64(length - (extra.before(start+length) - extra.before(start)))
	}
	return true
}
