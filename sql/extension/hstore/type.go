// Package hstore is the extension hstore: a set of keys, each with a text or NULL.
//
// A value is its keys and their texts as the members of an array, ordered by the length of the key and then by
// its bytes. So equal values have equal bytes.
//
// This package is part of the engine's inside and has no stable API.
package hstore

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const name = "hstore"

var _ = types.DefineInExtension(name, 15002, 15003, types.Def{
	Name: name, Category: types.CategoryUser, Len: -1, Rep: types.RepBytes,
	Codec: types.Codec{Parse: parse, Print: appendText, Decode: decodeBinary, Encode: appendBinary},
})

type pair struct {
	key   []byte
	value types.Value
}

func compareKeys(a, b []byte) int { return cmp.Or(cmp.Compare(len(a), len(b)), bytes.Compare(a, b)) }

// encode sorts pairs in place. Of those with one key, the first stays.
func encode(pairs []pair) (encoded []byte) {
	slices.SortStableFunc(pairs, func(a, b pair) int { return compareKeys(a.key, b.key) })
	for _, p := range slices.CompactFunc(pairs, func(a, b pair) bool { return bytes.Equal(a.key, b.key) }) {
		encoded = types.AppendMember(encoded, types.Text.Def, types.Value{Bytes: p.key})
		encoded = types.AppendMember(encoded, types.Text.Def, p.value)
	}
	return encoded
}

func nextPair(encoded []byte) (_ pair, rest []byte) {
	key, rest := types.NextMember(encoded, types.Text.Def)
	value, rest := types.NextMember(rest, types.Text.Def)
	return pair{key.Bytes, value}, rest
}

func decode(encoded []byte) (pairs []pair) {
	for len(encoded) > 0 {
		var p pair
		p, encoded = nextPair(encoded)
		pairs = append(pairs, p)
	}
	return pairs
}

// find returns the text of a key, which is NULL if the key is missing.
func find(pairs []pair, key []byte) (_ types.Value, found bool) {
	at, found := slices.BinarySearchFunc(pairs, key, func(p pair, key []byte) int { return compareKeys(p.key, key) })
	if !found {
		return types.Null, false
	}
	return pairs[at].value, true
}

// lookUp is find for one key, without decoding.
func lookUp(encoded, key []byte) (_ types.Value, found bool) {
	for len(encoded) > 0 {
		var p pair
		p, encoded = nextPair(encoded)
		if bytes.Equal(p.key, key) {
			return p.value, true
		}
	}
	return types.Null, false
}

func appendText(dst []byte, v types.Value, _ *types.Format) []byte {
	for i, p := range decode(v.Bytes) {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		dst = append(appendQuoted(dst, p.key), "=>"...)
		if p.value.Null {
			dst = append(dst, "NULL"...)
		} else {
			dst = appendQuoted(dst, p.value.Bytes)
		}
	}
	return dst
}

func appendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for _, b := range text {
		if b == '"' || b == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, b)
	}
	return append(dst, '"')
}

// nullLength stands for NULL in the binary form.
const nullLength = 1<<32 - 1

func appendBinary(dst []byte, v types.Value, f *types.Format) []byte {
	appendCounted := func(text []byte) {
		text = f.AppendClientText(nil, text)
		dst = append(binary.BigEndian.AppendUint32(dst, uint32(len(text))), text...)
	}
	pairs := decode(v.Bytes)
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(pairs)))
	for _, p := range pairs {
		appendCounted(p.key)
		if p.value.Null {
			dst = binary.BigEndian.AppendUint32(dst, nullLength)
		} else {
			appendCounted(p.value.Bytes)
		}
	}
	return dst
}

func decodeBinary(_, data []byte, f *types.Format) (_ types.Value, err error) {
	defer pgerr.Catch(&err)
	take := func(n uint32) (taken []byte) {
		if uint64(n) > uint64(len(data)) {
			panic(pgerr.New(pgerr.InvalidBinaryRepresentation, "insufficient data left in message"))
		}
		taken, data = data[:n], data[n:]
		return taken
	}
	text := func() types.Value {
		length := binary.BigEndian.Uint32(take(4))
		if length == nullLength {
			return types.Null
		}
		return types.Value{Bytes: pgerr.Must(f.ClientText(take(length)))}
	}
	var pairs []pair
	for range binary.BigEndian.Uint32(take(4)) {
		pairs = append(pairs, newPair(text(), text()))
	}
	if len(data) > 0 {
		return types.Null, pgerr.New(pgerr.InvalidBinaryRepresentation, "incorrect binary data format")
	}
	return types.Value{Bytes: encode(pairs)}, nil
}

func newPair(key, value types.Value) pair {
	if key.Null {
		panic(pgerr.New(pgerr.NullValueNotAllowed, "null value not allowed for hstore key"))
	}
	return pair{key.Bytes, value}
}
