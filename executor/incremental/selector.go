package incremental

import (
	"encoding/binary"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// address is where an operator keeps its state for some rows.
type address struct {
	// key is the key group and then the whole key, never a hash of it.
	key []byte
	// namespace is the time window, or empty.
	namespace []byte
}

// keySelector groups rows by their address with the executor's hash table, which compares the keys.
type keySelector struct {
	groups *hashtable.Groups // nil if there is only the empty address
	// isWindow marks the columns that make up the namespace.
	isWindow      []bool
	placer        *distribution.Placer
	keys, windows *orderer

	// addresses has the distinct ones so far, by their numbers.
	addresses []address
	encoded   []byte
	zeros     []int32
}

func newKeySelector(ts []types.T, isWindow []bool) *keySelector {
	if len(ts) == 0 {
		return new(keySelector)
	}
	keyTypes, windowTypes := splitWindows(ts, isWindow)
	return &keySelector{
		groups: hashtable.NewGroups(ts), isWindow: isWindow,
		placer: distribution.NewPlacer(keyTypes), keys: newOrderer(keyTypes, nil), windows: newOrderer(windowTypes, nil),
	}
}

func splitWindows[T any](columns []T, isWindow []bool) (keys, windows []T) {
	for i, column := range columns {
		if isWindow[i] {
			windows = append(windows, column)
		} else {
			keys = append(keys, column)
		}
	}
	return keys, windows
}

// number returns the number of each row's address, valid until the next call.
func (k *keySelector) number(columns []*vector.Vector, rows int) []int32 {
	if k.groups == nil {
		k.addresses = []address{{}}
		k.zeros = append(k.zeros[:0], make([]int32, rows)...)
		return k.zeros
	}
	numbers := k.groups.Find(columns)
	if k.groups.Len() > len(k.addresses) {
		added := vector.NewBatch(len(columns))
		added.Slice(&vector.Batch{Columns: k.groups.Values()}, len(k.addresses), k.groups.Len())
		k.encode(added)
	}
	return numbers
}

func (k *keySelector) encode(distinct *vector.Batch) {
	keys, windows := splitWindows(distinct.Columns, k.isWindow)
	k.keys.load(keys)
	k.windows.load(windows)
	keyGroups := make([]distribution.Group, distinct.Rows)
	if len(keys) > 0 {
		keyGroups = k.placer.Groups(keys)
	}
	for i, group := range keyGroups {
		start := len(k.encoded)
		k.encoded = k.keys.append(appendKeyGroup(k.encoded, group), i)
		middle := len(k.encoded)
		k.encoded = k.windows.append(k.encoded, i)
		k.addresses = append(k.addresses, address{k.encoded[start:middle], k.encoded[middle:]})
	}
}

const keyGroupBytes = 2

func appendKeyGroup(dst []byte, group distribution.Group) []byte {
	return binary.BigEndian.AppendUint16(dst, uint16(group))
}

// distinct returns the key columns, with a row for each address.
func (k *keySelector) distinct() []*vector.Vector {
	if k.groups == nil {
		return nil
	}
	return k.groups.Values()
}

// size returns about the bytes that the addresses take.
func (k *keySelector) size() int64 {
	const perAddress = 80
	return int64(3*len(k.encoded) + perAddress*len(k.addresses))
}

// clear forgets all addresses.
func (k *keySelector) clear() {
	k.addresses = k.addresses[:0]
	k.encoded = k.encoded[:0]
	if k.groups != nil {
		k.groups.Clear()
	}
}
