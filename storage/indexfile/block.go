package indexfile

import (
	"bytes"
	"sort"
)

const (
	// A block ends at this many entries, or once their keys take this many bytes.
	maxBlockEntries = 128
	maxBlockBytes   = 8 << 10

	positionBytes = 3
	// varying is the width of suffixes that differ in length.
	varying = 255
)

// Block is some neighbouring entries. It is stored as:
//
//	entries, length of the prefix, width of a suffix   a byte each
//	the prefix that all keys share
//	the positions                                      3 bytes each
//	where each suffix ends, if their widths vary       uint16 each
//	the suffixes
type Block struct {
	Entries int

	width                             int
	prefix, positions, ends, suffixes []byte
}

func parseBlock(data []byte) Block {
	b := Block{Entries: int(data[0]), width: int(data[2])}
	prefixEnd := 3 + int(data[1])
	b.prefix = data[3:prefixEnd]
	b.positions = data[prefixEnd:]
	b.suffixes = b.positions[positionBytes*b.Entries:]
	if b.width == varying {
		b.ends = b.suffixes
		b.suffixes = b.ends[2*b.Entries:]
	}
	return b
}

func (b *Block) suffix(i int) []byte {
	if b.width != varying {
		return b.suffixes[i*b.width : (i+1)*b.width]
	}
	var from uint16
	if i > 0 {
		from = le.Uint16(b.ends[2*i-2:])
	}
	return b.suffixes[from:le.Uint16(b.ends[2*i:])]
}

// AppendKey appends the key of entry i.
func (b *Block) AppendKey(dst []byte, i int) []byte {
	dst = append(dst, b.prefix...)
	return append(dst, b.suffix(i)...)
}

// Position returns the position of entry i.
func (b *Block) Position(i int) int32 {
	p := b.positions[positionBytes*i:]
	return int32(p[0]) | int32(p[1])<<8 | int32(p[2])<<16
}

// Seek returns the first entry that has the key or a greater one, or Entries.
func (b *Block) Seek(key []byte) int {
	rest, hasPrefix := bytes.CutPrefix(key, b.prefix)
	switch {
	case hasPrefix:
		return sort.Search(b.Entries, func(i int) bool { return bytes.Compare(b.suffix(i), rest) >= 0 })
	case bytes.Compare(key, b.prefix) < 0:
		return 0
	}
	return b.Entries
}

// HasPrefix reports whether the key of entry i begins with some bytes.
func (b *Block) HasPrefix(i int, prefix []byte) bool {
	if len(prefix) <= len(b.prefix) {
		return bytes.HasPrefix(b.prefix, prefix)
	}
	return bytes.HasPrefix(prefix, b.prefix) && bytes.HasPrefix(b.suffix(i), prefix[len(b.prefix):])
}
