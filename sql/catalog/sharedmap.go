package catalog

import (
	"iter"

	"github.com/RaduBerinde/btreemap"
)

// sharedMap is an ordered map that is cheap to copy, as copies share all that neither has changed. The zero value is empty.
type sharedMap[K, V any] struct{ tree *btreemap.BTreeMap[K, V] }

// fork returns a copy that may be changed, while others read m.
func (m sharedMap[K, V]) fork(compare func(a, b K) int) sharedMap[K, V] {
	if m.tree == nil {
		return sharedMap[K, V]{btreemap.New[K, V](8, compare)}
	}
	root := *m.tree // Clone writes to its receiver
	return sharedMap[K, V]{root.Clone()}
}

func (m sharedMap[K, V]) get(key K) (value V) {
	if m.tree != nil {
		_, value, _ = m.tree.Get(key)
	}
	return value
}

// between yields the entries whose keys are at least from and less than to.
func (m sharedMap[K, V]) between(from, to K) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		if m.tree != nil {
			m.tree.AscendFunc(btreemap.GE(from), btreemap.LT(to), yield)
		}
	}
}
