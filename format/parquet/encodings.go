package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// toPlain rewrites a page's values, of which there are at most limit, from one of the rarer encodings.
func (l *leaf) toPlain(data []byte, encoding pf.Encoding, limit int) (plain []byte) {
	isWord := l.physical == pf.Int32 || l.physical == pf.Int64
	isBytes := l.physical == pf.ByteArray || l.physical == pf.FixedLenByteArray
	switch {
	case encoding == pf.ByteStreamSplit && l.width > 0:
		plain = make([]byte, len(data))
		count := len(data) / l.width
		for i, b := range data[:count*l.width] {
			plain[i%count*l.width+i/count] = b
		}
	case encoding == pf.DeltaBinaryPacked && isWord:
		words, _ := readDeltas(data, limit)
		for _, word := range words {
			plain = binary.LittleEndian.AppendUint64(plain, uint64(word))[:len(plain)+l.width]
		}
	case encoding == pf.DeltaLengthByteArray && isBytes:
		lengths, rest := readDeltas(data, limit)
		return l.joinBytes(make([]int64, len(lengths)), lengths, rest)
	case encoding == pf.DeltaByteArray && isBytes:
		shared, rest := readDeltas(data, limit)
		lengths, rest := readDeltas(rest, limit)
		return l.joinBytes(shared, lengths, rest)
	default:
		panic(pgerr.Unsupported("Parquet's encoding %s for %s", encoding, l.physical))
	}
	return plain
}

// joinBytes makes plain values of what each shares with the one before, and their own ends.
func (l *leaf) joinBytes(shared, lengths []int64, ends []byte) (plain []byte) {
	var last []byte
	for i := range lengths {
		prefix, suffix := last[:int32(shared[i]):len(last)], ends[:int32(lengths[i]):len(ends)]
		ends = ends[len(suffix):]
		if l.physical == pf.ByteArray {
			plain = binary.LittleEndian.AppendUint32(plain, uint32(len(prefix)+len(suffix)))
		}
		start := len(plain)
		plain = append(append(plain, prefix...), suffix...)
		last = plain[start:]
		checkPageSize(len(plain))
	}
	return plain
}

// readDeltas reads numbers that are stored as differences, in blocks of packed miniblocks.
func readDeltas(data []byte, limit int) (words []int64, rest []byte) {
	unsigned := func() uint64 {
		n, length := binary.Uvarint(data)
		if length <= 0 {
			malformed("a page has fewer values than it says")
		}
		data = data[length:]
		return n
	}
	signed := func() int64 {
		n := unsigned()
		return int64(n>>1) ^ -int64(n&1)
	}
	blockSize := unsigned()
	miniblocks := unsigned()
	count := unsigned()
	last := signed()
	const maxBlock = 1 << 20
	if miniblocks == 0 || blockSize > maxBlock || blockSize/miniblocks%8 != 0 || blockSize < miniblocks || count > uint64(limit) {
		malformed("a page of differences has an invalid header")
	}
	checkPageSize(8 * int(count))
	words = append(make([]int64, 0, count), last)[:min(count, 1)]
	size := int(blockSize / miniblocks)
	for len(words) < int(count) {
		least := signed()
		widths := data[:miniblocks:len(data)]
		data = data[miniblocks:]
		for _, width := range widths {
			deltas := words[len(words):min(len(words)+size, int(count))]
			if len(deltas) == 0 {
				break
			}
			if width > 64 || bitpack.ByteCount(uint(len(deltas))*uint(width)) > len(data) {
				malformed("a page has fewer values than it says")
			}
			if width > 0 {
				bitpack.Unpack(deltas, data, uint(width))
			}
			for i, delta := range deltas {
				last += least + delta
				deltas[i] = last
			}
			words = words[:len(words)+len(deltas)]
			data = data[min(size*int(width)/8, len(data)):]
		}
	}
	return words, data
}
