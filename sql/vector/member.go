package vector

import (
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

// AppendMember appends a row as a field of a record or an element of an array, as types.AppendMember does.
func (v *Vector) AppendMember(dst []byte, row int, t *types.Def) []byte {
	switch {
	case v.IsNull(row):
		return types.AppendMember(dst, t, types.Null)
	case v.Kind == Word:
		return types.AppendMember(dst, t, types.Value{Word: v.Words[row]})
	case v.Kind == Bytes:
		return types.AppendMember(dst, t, types.Value{Bytes: v.Bytes(row)})
	}
	var encoded [16]byte
	return types.AppendMember(dst, t, types.Value{Bytes: decimal.AppendScaled(encoded[:0], v.Words[row], v.Scale)})
}

// AddMember adds a row for a member that types.CutMember has returned.
func (v *Vector) AddMember(member []byte) {
	switch {
	case member == nil:
		v.AppendValue(types.Null)
	case v.Kind == Word:
		i := v.extend(1)
		v.Words[i] = types.MemberWord(member)
	case v.Kind == Bytes && !v.borrowed:
		v.SetBytes(v.extend(1), member)
	default:
		v.AppendValue(types.Value{Bytes: member})
	}
}
