package parquet

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/parquet-go/bitpack"
)

// padding is the spare capacity that unpacking bits may read.
const padding = 64

// runs decodes levels, booleans or a dictionary's codes. They come in runs: of
// one repeated number, or of groups of eight that are packed into a few bits each.
type runs struct {
	data  []byte
	width uint

	// left counts the numbers in the present run, which are all value unless it is packed.
	left   int
	packed bool
	value  int32
	// group is what remains of a group that was read in part.
	group  []int32
	buffer [8]int32
}

// reset starts on data, which must have padding. Without any bits, all numbers are zero.
func (r *runs) reset(data []byte, width uint) {
	if width > 32 {
		malformed("numbers are packed into %d bits", width)
	}
	*r = runs{data: data, width: width}
	if width == 0 {
		r.left = 1 << 40
	}
}

func (r *runs) nextRun() {
	header, length := binary.Uvarint(r.data)
	if length <= 0 || header>>1 > 1<<31 {
		malformed("a page has fewer values than it says")
	}
	r.data = r.data[length:]
	r.left = int(header >> 1)
	r.packed = header&1 == 1
	if r.packed {
		// Some writers leave out the unused end of the last group.
		r.left = min(8*r.left, 8*len(r.data)/int(r.width))
		return
	}
	size := int(r.width+7) / 8
	r.value = int32(littleEndian(r.data, 0, size))
	r.data = r.data[size:]
}

// skipAll passes over the next n numbers if they are all in one run of the given value.
func (r *runs) skipAll(n int, value int32) bool {
	if r.left == 0 && len(r.group) == 0 {
		r.nextRun()
	}
	if r.packed || r.value != value || r.left < n {
		return false
	}
	r.left -= n
	return true
}

func (r *runs) read(dst []int32) {
	for len(dst) > 0 {
		n := min(len(dst), r.left)
		switch {
		case len(r.group) > 0:
			n = copy(dst, r.group)
			r.group = r.group[n:]
		case n == 0:
			r.nextRun()
		case !r.packed:
			for i := range dst[:n] {
				dst[i] = r.value
			}
			r.left -= n
		case n >= 8:
			n &^= 7
			r.unpack(dst[:n])
		default:
			r.group = r.buffer[:min(8, r.left)]
			r.unpack(r.group)
			n = 0
		}
		dst = dst[n:]
	}
}

func (r *runs) unpack(dst []int32) {
	bitpack.Unpack(dst, r.data, r.width)
	r.data = r.data[bitpack.ByteCount(uint(len(dst))*r.width):]
	r.left -= len(dst)
}

func bitsFor(greatest int32) uint { return uint(bits.Len32(uint32(greatest))) }

// appendRuns encodes numbers as one run.
func appendRuns(dst []byte, numbers []int32, width uint) []byte {
	if len(numbers) == 0 {
		return dst
	}
	if !slices.ContainsFunc(numbers, func(n int32) bool { return n != numbers[0] }) {
		return appendRepeated(dst, len(numbers), numbers[0], width)
	}
	groups := (len(numbers) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	return appendPacked(dst, numbers, width, groups*int(width))
}

func appendRepeated(dst []byte, count int, number int32, width uint) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, uint32(number))[:len(dst)+int(width+7)/8]
}

// appendPacked appends size bytes, which start with the numbers' bits.
func appendPacked(dst []byte, numbers []int32, width uint, size int) []byte {
	start := len(dst)
	dst = append(dst, make([]byte, size+padding)...)
	bitpack.Pack(dst[start:], numbers, width)
	return dst[:start+size]
}
