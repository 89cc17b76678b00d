package hashtable

import (
	"math/bits"
	"slices"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/timeslice"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// Absent is the group of a key that a frozen table does not have.
const Absent = -1

const minSlots = 64

// Groups numbers distinct keys, with NULL as a value like
// any other. It belongs to one goroutine.
type Groups struct {
	// Frozen stops new groups from being added.
	Frozen bool

	keyers *Keyers
	// keys has each group's key form, and values what it looked like the first
	// time; for most types they are one vector.
	keys, values []*vector.Vector
	count        int
	// A slot holds the top half of a hash, which also locates it, above its group plus one.
	slots []uint64
	// placed counts the groups that are in slots. The shortcuts add others, which join them on demand.
	placed int
	// expected is how many groups GrowTo was last told of.
	expected int
	// unordered is set once the keys have not been ascending.
	unordered bool

	shortcut shortcut
	hasher   Hasher
	comparer comparer
	subset   *vector.Batch

	ids, pending, hits, hitIDs, added, firsts []int32
	positions                                 []uint32
	warmed                                    uint64
}

// NewGroups returns an empty table for keys of the given types.
func NewGroups(keyTypes []types.T) *Groups {
	g := &Groups{keyers: NewKeyers(keyTypes), subset: vector.NewBatch(len(keyTypes))}
	for _, t := range keyTypes {
		key := &vector.Vector{}
		g.keys = append(g.keys, key)
		g.values = append(g.values, key)
		if !vector.IsOwnKey(t.Underlying()) {
			g.values[len(g.values)-1] = &vector.Vector{}
		}
	}
	return g
}

// Len returns the number of groups.
func (g *Groups) Len() int { return g.count }

// Values returns the columns of the groups' keys.
func (g *Groups) Values() []*vector.Vector { return g.values }

// Buckets returns the number of slots.
func (g *Groups) Buckets() int { return max(len(g.slots), g.count) }

// Size returns the bytes held.
func (g *Groups) Size() int64 {
	// The groups of a shortcut may need their slots at any moment.
	size := 8*int64(max(len(g.slots), 2*max(g.count, g.expected))) + 4*int64(cap(g.shortcut.groups))
	for i, key := range g.keys {
		if size += key.Size(); g.values[i] != key {
			size += g.values[i].Size()
		}
	}
	return size
}

// Clear forgets all groups and keeps the memory.
func (g *Groups) Clear() {
	g.count = 0
	g.placed = 0
	g.expected = 0
	g.Frozen = false
	g.unordered = false
	clear(g.slots)
	g.shortcut.clear()
	for i, key := range g.keys {
		key.Reset(key.Kind, 0)
		g.values[i].Reset(key.Kind, 0)
	}
}

// GrowTo makes room for so many groups in all.
func (g *Groups) GrowTo(groups int) {
	g.expected = groups
	for i, key := range g.keys {
		key.GrowTo(groups)
		g.values[i].GrowTo(groups)
	}
}

// Find returns the group of each row, valid until the next call.
func (g *Groups) Find(columns []*vector.Vector) []int32 {
	if !g.unordered {
		if ids, ok := g.findAscending(columns); ok {
			return ids
		}
		g.unordered = true
	}
	if ids, ok := g.shortcut.find(g, columns); ok {
		return ids
	}
	return g.lookUp(columns)
}

// Add adds the rows' keys, and returns one row for each that is new, valid until the next call.
func (g *Groups) Add(columns []*vector.Vector) []int32 {
	before := int32(g.count)
	ids := g.Find(columns)
	g.firsts = vector.Resize(g.firsts, g.count-int(before)+1)[:g.count-int(before)]
	for row, id := range slices.Backward(ids) {
		if id >= before {
			g.firsts[id-before] = int32(row)
		}
	}
	slices.Sort(g.firsts)
	return g.firsts
}

func (g *Groups) lookUpRows(columns []*vector.Vector, rows []int32) []int32 {
	g.subset.Gather(&vector.Batch{Columns: columns}, rows)
	return g.lookUp(g.subset.Columns)
}

// lookUp takes the first slot with a row's hash as its group, and then checks all
// the keys at once. The few rows that were wrong go on from where they were.
func (g *Groups) lookUp(columns []*vector.Vector) []int32 {
	n := columns[0].Len()
	g.makeRoom(n)
	g.placeStoredKeys()
	keys := g.keyers.Keys(columns)
	hashes := g.hasher.Hash(keys, 0, n)
	g.ids = vector.Resize(g.ids, n)
	g.positions = vector.Resize(g.positions, n)
	g.glance(hashes)
	for len(g.pending)+len(g.hits) > 0 {
		g.claim(hashes)
		if len(g.added) > 0 {
			g.store(columns, keys)
		}
		g.pending = g.pending[:0]
		for i, differs := range g.comparer.compare(keys, g.hits, g.keys, g.hitIDs) {
			if differs {
				g.positions[g.hits[i]]++
				g.pending = append(g.pending, g.hits[i])
			}
		}
		g.hits = g.hits[:0]
		g.hitIDs = g.hitIDs[:0]
	}
	g.placed = g.count
	return g.ids
}

// glance lists as hits the rows whose hash is in one of their first two slots, and the others as pending.
// It has no branch to mispredict, and leaves few rows for claim unless they are new.
func (g *Groups) glance(hashes []uint64) {
	n := len(hashes)
	ids, positions := g.ids[:n], g.positions[:n]
	slots, shift := g.slots, g.shift()&63
	if 8*len(slots) > vector.CachedBytes {
		g.warmed = warmSlots(slots, hashes, shift)
	}
	for i, hash := range hashes {
		home := uint32(hash >> shift)
		first, second := slots[home], slots[(home+1)&uint32(len(slots)-1)]
		inFirst := vector.Bit((first^hash)>>32 == 0)
		inSecond := vector.Bit((second^hash)>>32 == 0) &^ inFirst & vector.Bit(second != 0)
		ids[i] = int32(first)&-int32(inFirst) | int32(second)&-int32(inSecond) - 1
		positions[i] = home + uint32(inSecond)
	}
	hits, hitIDs, pending := vector.Resize(g.hits, n+1), vector.Resize(g.hitIDs, n+1), vector.Resize(g.pending, n+1)
	found := 0
	for i, id := range ids {
		hits[found], hitIDs[found], pending[i-found] = int32(i), id, int32(i)
		found += vector.Bit(id >= 0)
	}
	g.hits, g.hitIDs, g.pending = hits[:found], hitIDs[:found], pending[:n-found]
}

// warmSlots brings the first few slots of each hash into the cache. The shorter such a loop is, the more of its misses overlap.
func warmSlots(slots, hashes []uint64, shift int) (sum uint64) {
	const reach = 2
	last := uint64(len(slots) - 1)
	for _, hash := range hashes {
		home := hash >> (shift & 63)
		sum += slots[home] + slots[(home+reach)&last]
	}
	return sum
}

func (g *Groups) placeStoredKeys() {
	turn := timeslice.Follower()
	for ; g.placed < g.count; g.placed = min(g.placed+vector.BatchRows, g.count) {
		turn.Check()
		for i, hash := range g.hasher.Hash(g.keys, g.placed, min(g.placed+vector.BatchRows, g.count)) {
			g.place(hash>>32<<32 | uint64(g.placed+i+1))
		}
	}
}

// claim moves each pending row to a slot with its hash, or to an empty one that it takes.
func (g *Groups) claim(hashes []uint64) {
	slots, mask := g.slots, uint32(len(g.slots)-1)
	hits, hitIDs := g.hits, g.hitIDs
	added := g.added[:0]
	for _, row := range g.pending {
		high := hashes[row] >> 32
		position := g.positions[row] & mask
		slot := slots[position]
		for slot != 0 && slot>>32 != high {
			position = (position + 1) & mask
			slot = slots[position]
		}
		id := int32(slot) - 1
		if slot != 0 {
			g.positions[row] = position
			hits = append(hits, row)
			hitIDs = append(hitIDs, id)
		} else if !g.Frozen {
			id = int32(g.count)
			g.count++
			slots[position] = high<<32 | uint64(g.count)
			added = append(added, row)
		}
		g.ids[row] = id
	}
	g.hits = hits
	g.hitIDs = hitIDs
	g.added = added
}

func (g *Groups) store(columns, keys []*vector.Vector) {
	for i, key := range keys {
		if g.values[i] != g.keys[i] {
			g.values[i].Append(columns[i], g.added)
		}
		g.keys[i].Append(key, g.added)
	}
}

func (g *Groups) shift() int { return 64 - bits.TrailingZeros(uint(len(g.slots))) }

// makeRoom keeps the table at most 5/8 full with n more groups.
func (g *Groups) makeRoom(n int) {
	if g.Frozen {
		n = 0
	}
	size := max(len(g.slots), minSlots)
	for (g.count+n)*8 > size*5 {
		size *= 2
	}
	if size == len(g.slots) {
		return
	}
	for !g.Frozen && g.expected*8 > size*5 {
		size *= 2
	}
	old := g.slots
	g.slots = memory.Slice[uint64](size, size)
	turn := timeslice.Follower()
	for some := range slices.Chunk(old, vector.BatchRows) {
		turn.Check()
		// Which slots are empty cannot be predicted, so they are first taken out without a branch.
		used := 0
		for _, slot := range some {
			some[used] = slot
			used += vector.Bit(slot != 0)
		}
		for _, slot := range some[:used] {
			g.place(slot)
		}
	}
}

func (g *Groups) place(slot uint64) {
	position := int(slot >> (g.shift() & 63))
	for g.slots[position] != 0 {
		position = (position + 1) & (len(g.slots) - 1)
	}
	g.slots[position] = slot
}
