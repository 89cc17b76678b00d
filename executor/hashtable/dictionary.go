package hashtable

import (
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// MergeDictionaries sets out to the rows of all parts, as codes into one dictionary
// of distinct strings. It does nothing, and returns false, unless every part has a
// dictionary and together they are much smaller than the rows.
func MergeDictionaries(out *vector.Vector, parts []*vector.Vector) bool {
	recodings := map[*vector.Vector][]int32{}
	rows, entries := 0, 0
	for _, part := range parts {
		if part.Dict == nil || part.Dict.Nulls != nil {
			return false
		}
		if _, seen := recodings[part.Dict]; !seen {
			recodings[part.Dict] = nil
			entries += part.Dict.Len()
		}
		rows += part.Len()
	}
	if len(recodings) < 2 || entries > rows/2 {
		return false
	}
	distinct := NewGroups([]types.T{types.Bytea})
	out.Reset(vector.Bytes, rows)
	at := 0
	for _, part := range parts {
		if recodings[part.Dict] == nil {
			recodings[part.Dict] = append([]int32(nil), distinct.Find([]*vector.Vector{part.Dict})...)
		}
		recoding := recodings[part.Dict]
		words := out.Words[at:]
		for i, code := range part.Words {
			words[i] = int64(recoding[code])
		}
		if part.Nulls != nil {
			copy(out.NullMask()[at:], part.Nulls)
		}
		at += part.Len()
	}
	out.SetDict(distinct.Values()[0])
	return true
}
