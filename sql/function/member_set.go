package function

import "github.com/gpgo/gpgo/sql/types"

// MemberSet is an array's elements, by key. The zero MemberSet is ready to load.
type MemberSet struct {
	HasNull bool

	elem  *types.Def
	array string
	keys  map[string]bool
	key   []byte
}

// Load makes it the set of an encoded array, which costs little if it is that already.
func (s *MemberSet) Load(array []byte, elem *types.Def) {
	if s.array == string(array) {
		return
	}
	*s = MemberSet{elem: elem, array: string(array), keys: map[string]bool{}}
	for _, element := range types.DecodeArray(array, elem).Elems {
		if element.Null {
			s.HasNull = true
		} else {
			s.keys[string(s.keyOf(element))] = true
		}
	}
}

// Len counts the distinct elements that are not NULL.
func (s *MemberSet) Len() int { return len(s.keys) }

// Has reports whether an element equals v. None equals NULL.
func (s *MemberSet) Has(v types.Value) bool { return !v.Null && s.keys[string(s.keyOf(v))] }

func (s *MemberSet) keyOf(v types.Value) []byte {
	if s.elem.Key != nil {
		s.key = s.elem.Key(s.key[:0], v.Bytes)
		return s.key
	}
	if s.elem.Rep == types.RepFloat {
		v.Word = types.FloatKey(v.Word)
	}
	s.key = types.AppendMember(s.key[:0], s.elem, v)
	return s.key
}
