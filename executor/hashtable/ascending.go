package hashtable

import (
	"slices"

	"github.com/gpgo/gpgo/sql/vector"
)

// findAscending numbers the keys without any table for as long as a single word
// key has never fallen, as ids and times in a table's own order do not: a key is
// then either the last group's or new.
func (g *Groups) findAscending(columns []*vector.Vector) (ids []int32, ok bool) {
	v, stored := columns[0], g.keys[0]
	if len(columns) > 1 || v.Kind != vector.Word || stored != g.values[0] ||
		v.Len() == 0 || g.Frozen || v.HasNulls() || !slices.IsSorted(v.Words) {
		return nil, false
	}
	previous := v.Words[0] - 1
	if g.count > 0 {
		if previous = stored.Words[g.count-1]; previous > v.Words[0] {
			return nil, false
		}
	}
	g.ids = vector.Resize(g.ids, v.Len())
	g.added = vector.Resize(g.added, v.Len()+1)
	ids = g.ids[:v.Len()]
	added := g.added
	n := 0
	for i, word := range v.Words {
		added[n] = int32(i)
		n += vector.Bit(word != previous)
		ids[i], previous = int32(g.count+n-1), word
	}
	stored.Append(v, added[:n])
	g.count += n
	return ids, true
}
