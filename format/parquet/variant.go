package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// A variant is JSON in a binary encoding, with the keys of its objects in its metadata. A writer may
// also shred it: parts of it then stand in typed columns, under typed_value, and the rest in value.

// littleEndian reads an unsigned number of up to four bytes.
func littleEndian(b []byte, at, size int) (n int) {
	for i, c := range b[at : at+size : len(b)] {
		n |= int(c) << (8 * i)
	}
	return n
}

// variantKeys returns the function that looks up a key in a variant's metadata.
func variantKeys(metadata []byte) func(id int) string {
	metadata = slices.Clip(metadata)
	return func(id int) string {
		size := int(metadata[0]>>6) + 1
		count := littleEndian(metadata, 1, size)
		offsets := metadata[1+size:]
		names := offsets[(count+1)*size:]
		key := names[littleEndian(offsets, id*size, size):littleEndian(offsets, (id+1)*size, size)]
		check(types.CheckUTF8(key))
		return string(key)
	}
}

// variantPart returns one of a group's two forms of its value, or nil if it does not have that.
func (f *field) variantPart(name string, values leafValues) (*field, leafValues) {
	part, own := f.child(name), f.part(name, values)
	if part == nil || part.isNull(own) {
		return nil, nil
	}
	return part, own
}

// appendVariant appends as JSON a group that has a value, a typed_value or both.
func (f *field) appendVariant(dst []byte, values leafValues, keys func(int) string) []byte {
	encoded, encodedValues := f.variantPart("value", values)
	typed, typedValues := f.variantPart("typed_value", values)
	if encoded != nil {
		dst = appendEncodedVariant(dst, slices.Clip(encodedValues[0][0].Bytes), keys, 0)
	}
	switch {
	case typed == nil && encoded == nil:
		return append(dst, "null"...)
	case typed == nil:
		return dst
	case encoded != nil && (typed.shape != StructShape || dst[len(dst)-1] != '}'):
		malformed("a variant has two values")
	case typed.shape == ScalarShape:
		return typed.appendJSON(dst, typedValues)
	case typed.shape == ListShape:
		dst = append(dst, '[')
		for entry := range typed.entries(typedValues) {
			dst = append(typed.children[0].appendVariant(dst, entry, keys), ',')
		}
		return closeJSON(dst, ']')
	case encoded == nil:
		dst = append(dst, '{')
	case dst[len(dst)-2] == '{': // the shredded members join the others
		dst = dst[:len(dst)-1]
	default:
		dst[len(dst)-1] = ','
	}
	for _, member := range typed.children {
		own := typed.part(member.name, typedValues)
		hasEncoded, _ := member.variantPart("value", own)
		hasTyped, _ := member.variantPart("typed_value", own)
		if hasEncoded != nil || hasTyped != nil {
			dst = append(jsondoc.AppendString(dst, member.name), ':')
			dst = append(member.appendVariant(dst, own, keys), ',')
		}
	}
	return closeJSON(dst, '}')
}

func appendEncodedVariant(dst, encoded []byte, keys func(int) string, depth int) []byte {
	checkValueSize(len(dst))
	if depth > jsondoc.MaxDepth-maxNesting {
		malformed("a variant nests too deeply")
	}
	const primitive, shortString, object = 0, 1, 2
	kind, header, body := encoded[0]&3, int(encoded[0]>>2), encoded[1:]
	switch kind {
	case primitive:
		return appendVariantPrimitive(dst, header, body)
	case shortString:
		return appendStored(dst, textScalar(pf.ByteArray), types.Value{Bytes: body[:header]})
	}
	// An array or an object is a count, the ids of an object's keys, the members' offsets, and the members.
	offsetSize := header&3 + 1
	idSize := 0
	isLarge := header >> 2 & 1
	brackets := "[]"
	if kind == object {
		idSize = header>>2&3 + 1
		isLarge = header >> 4 & 1
		brackets = "{}"
	}
	count := littleEndian(body, 0, 1+3*isLarge)
	ids := body[1+3*isLarge:]
	offsets := ids[count*idSize:]
	members := offsets[(count+1)*offsetSize:]
	dst = append(dst, brackets[0])
	for i := range count {
		if kind == object {
			dst = append(jsondoc.AppendString(dst, keys(littleEndian(ids, i*idSize, idSize))), ':')
		}
		dst = appendEncodedVariant(dst, members[littleEndian(offsets, i*offsetSize, offsetSize):], keys, depth+1)
		dst = append(dst, ',')
	}
	return closeJSON(dst, brackets[1])
}

// appendVariantPrimitive knows the types by their numbers in the specification.
func appendVariantPrimitive(dst []byte, id int, body []byte) []byte {
	word := func(size int) types.Value {
		var padded [8]byte
		copy(padded[8-size:], body[:size])
		return types.IntValue(int64(binary.LittleEndian.Uint64(padded[:])) >> (64 - 8*size))
	}
	timestamp := func(unit pf.TimeUnitValue, isInstant bool) []byte {
		return appendStored(dst, timestampScalar(&pf.TimestampType{Unit: pf.TimeUnit{Value: unit}, IsAdjustedToUTC: isInstant}), word(8))
	}
	switch id {
	case 0, 1, 2:
		return append(dst, [...]string{"null", "true", "false"}[id]...)
	case 3, 4, 5, 6: // int8 to int64
		return appendJSONScalar(dst, types.Int8, word(1<<(id-3)))
	case 7: // double
		return appendJSONScalar(dst, types.Float8, word(8))
	case 8, 9, 10: // decimals of 4, 8 and 16 bytes
		coefficient := slices.Clone(body[1 : 1+4<<(id-8)])
		slices.Reverse(coefficient)
		return appendStored(dst, decimalScalar(&pf.DecimalType{Scale: int32(body[0])}, false), types.Value{Bytes: coefficient})
	case 11: // date
		return appendStored(dst, dateScalar, word(4))
	case 12, 13: // timestamp in microseconds, with a zone and without
		return timestamp(micros.Value, id == 12)
	case 14: // float
		return appendJSONScalar(dst, types.Float4, types.FloatValue(float64(math.Float32frombits(uint32(word(4).Word)))))
	case 15: // binary
		return appendJSONScalar(dst, types.Bytea, types.Value{Bytes: body[4 : 4+littleEndian(body, 0, 4)]})
	case 16: // string
		return appendStored(dst, textScalar(pf.ByteArray), types.Value{Bytes: body[4 : 4+littleEndian(body, 0, 4)]})
	case 17: // time
		return appendStored(dst, timeScalar(micros), word(8))
	case 18, 19: // timestamp in nanoseconds, with a zone and without
		return timestamp(&pf.NanoSeconds{}, id == 18)
	case 20: // uuid
		return appendJSONScalar(dst, types.UUID, types.Value{Bytes: body[:16]})
	}
	malformed("a variant has a value of type %d", id)
	return nil
}

func appendStored(dst []byte, s scalar, stored types.Value) []byte {
	v, err := s.convert(nil, stored)
	check(err)
	return appendJSONScalar(dst, s.t, v)
}
