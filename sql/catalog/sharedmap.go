package catalog

import (
	"hash/maphash"
	"maps"
)

// sharedMap is a map that is cheap to copy: copies share their shards, and a
// change replaces the one shard that it touches.
type sharedMap[K comparable, V any] [128]map[K]V

var shardSeed = maphash.MakeSeed()

func (m *sharedMap[K, V]) shard(key K) *map[K]V {
	return &m[maphash.Comparable(shardSeed, key)%uint64(len(m))]
}

func (m *sharedMap[K, V]) get(key K) V { return (*m.shard(key))[key] }

func (m *sharedMap[K, V]) own(key K) map[K]V {
	shard := m.shard(key)
	own := make(map[K]V, len(*shard)+1)
	maps.Copy(own, *shard)
	*shard = own
	return own
}

func (m *sharedMap[K, V]) set(key K, value V) { m.own(key)[key] = value }

func (m *sharedMap[K, V]) delete(key K) { delete(m.own(key), key) }
