package index

import (
	"bytes"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/indexfile"
)

// A key is encoded so that its bytes sort as its values do, with NULL last. Each value is a tag
// and then a big-endian word with its sign flipped, or bytes in which 0 is 0 255 and which end in 0 0.
// So no value is a prefix of another.
const (
	wordTag byte = 1 + iota
	bytesTag
	nullTag
)

// keptBytes is how much of an encoded key an index keeps. A hash stands for the rest.
const keptBytes = indexfile.MaxKey - 8

// appendValue encodes row i of a vector in key form.
func appendValue(dst []byte, v *vector.Vector, i int) []byte {
	switch {
	case v.IsNull(i):
		return append(dst, nullTag)
	case v.Kind == vector.Bytes:
		return append(appendUnended(dst, v.Bytes(i)), 0, 0)
	}
	return appendWord(dst, v.Words[i])
}

func appendWord(dst []byte, word int64) []byte {
	return binary.BigEndian.AppendUint64(append(dst, wordTag), uint64(word)^1<<63)
}

// appendUnended appends what the encodings of all values that begin with some bytes begin with.
func appendUnended(dst, value []byte) []byte {
	dst = append(dst, bytesTag)
	for {
		zero := bytes.IndexByte(value, 0)
		if zero < 0 {
			return append(dst, value...)
		}
		dst = append(dst, value[:zero]...)
		dst = append(dst, 0, 255)
		value = value[zero+1:]
	}
}

// encode makes dst a row's whole key, and returns too how much of that an index keeps of the first value.
func (k keyRows) encode(dst []byte, row int) (key []byte, leading int) {
	key = appendValue(dst[:0], k[0], row)
	leading = min(len(key), keptBytes)
	for _, v := range k[1:] {
		key = appendValue(key, v, row)
	}
	return key, leading
}

// shorten turns a whole key into what an index has for it, in place.
func shorten(key []byte) []byte {
	if len(key) <= keptBytes {
		return key
	}
	return binary.BigEndian.AppendUint64(key[:keptBytes], xxh3.Hash(key))
}

// kept returns the part of a key that an index has as it is.
func kept(key []byte) []byte { return key[:min(len(key), keptBytes)] }

// leadingValues returns as much of a key's first n values as an index keeps.
func leadingValues(key []byte, n int) []byte {
	key = kept(key)
	end := 0
	for ; n > 0 && end < len(key); n-- {
		tag := key[end]
		end++
		switch tag {
		case wordTag:
			end += 8
		case bytesTag:
			length := bytes.Index(key[end:], []byte{0, 0})
			if length < 0 {
				return key
			}
			end += length + 2
		}
	}
	return key[:min(end, len(key))]
}

// after returns the least bytes that follow all keys with a prefix.
func after(prefix []byte) []byte {
	for end := len(prefix); end > 0; end-- {
		if prefix[end-1] < 255 {
			next := bytes.Clone(prefix[:end])
			next[end-1]++
			return next
		}
	}
	return []byte{255}
}
