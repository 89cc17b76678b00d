package types

import (
	"encoding/binary"
	"slices"
)

// AppendMember appends a field of a row or an element of an array. A row's
// encoding, which is part of the data format, is its members one after another:
// each a varint that is 0 for NULL or else the length plus one, then the bytes,
// or the word in little-endian order.
func AppendMember(dst []byte, t *Def, v Value) []byte {
	switch {
	case v.Null:
		return append(dst, 0)
	case t.Rep == RepInt || t.Rep == RepFloat:
		return binary.LittleEndian.AppendUint64(append(dst, 8+1), uint64(v.Word))
	}
	return append(binary.AppendUvarint(dst, uint64(len(v.Bytes))+1), v.Bytes...)
}

// NextMember decodes the first member, which aliases members, and returns the
// rest. Past the end it yields NULL, the value of a field that was added later.
func NextMember(members []byte, t *Def) (_ Value, rest []byte) {
	member, rest := CutMember(members)
	switch {
	case member == nil:
		return Null, rest
	case t.Rep == RepInt || t.Rep == RepFloat:
		return IntValue(MemberWord(member)), rest
	}
	return Value{Bytes: member}, rest
}

// CutMember is NextMember without the decoding. The member is nil for NULL.
func CutMember(members []byte) (member, rest []byte) {
	size, n := binary.Uvarint(members)
	if size == 0 {
		return nil, members[n:]
	}
	end := n + int(size) - 1
	return members[n:end:end], members[end:]
}

// MemberWord returns the word that a member of a RepInt or RepFloat type holds.
func MemberWord(member []byte) int64 { return int64(binary.LittleEndian.Uint64(member)) }

// AppendRow appends the encoding of a row.
func AppendRow(dst []byte, fields []Field, values []Value) []byte {
	for i, f := range fields {
		dst = AppendMember(dst, f.Type.Def, values[i])
	}
	return dst
}

// DecodeRow returns the fields of a row, which alias encoded.
func DecodeRow(encoded []byte, fields []Field) []Value {
	values := make([]Value, len(fields))
	for i, f := range fields {
		values[i], encoded = NextMember(encoded, f.Type.Def)
	}
	return values
}

func rowOf(fields []Field) Def {
	if fields == nil {
		fields = []Field{} // nil means that the shape is unknown
	}
	return Def{
		Len: -1, Rep: RepBytes, Fields: fields, Codec: rowCodec(fields),
		Incomparable: slices.ContainsFunc(fields, func(f Field) bool { return f.Type.Incomparable }),
		Key: func(dst, value []byte) []byte {
			for _, f := range fields {
				var v Value
				v, value = NextMember(value, f.Type.Def)
				dst = appendMemberKey(dst, f.Type.Def, v)
			}
			return dst
		},
	}
}

// appendMemberKey appends a key that is the prefix of no other, starts with a
// byte above zero, and puts NULL last.
func appendMemberKey(dst []byte, t *Def, v Value) []byte {
	if v.Null {
		return append(dst, 2)
	}
	dst = append(dst, 1)
	switch {
	case t.Rep == RepInt:
		return binary.BigEndian.AppendUint64(dst, uint64(v.Word)^1<<63)
	case t.Rep == RepFloat:
		return binary.BigEndian.AppendUint64(dst, uint64(FloatKey(v.Word))^1<<63)
	case t.Key != nil:
		v.Bytes = t.Key(nil, v.Bytes)
	}
	for _, b := range v.Bytes {
		if dst = append(dst, b); b == 0 {
			dst = append(dst, 0xff)
		}
	}
	return append(dst, 0, 0)
}
