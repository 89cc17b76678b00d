package executor

import (
	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// fanOut is how many files a spilling operator splits its rows into at each level.
const fanOut = 32

// partitioner splits rows into fanOut stores by key, with a hash of its own for each level.
type partitioner struct {
	files  []*rowStore
	keys   *picker
	keyers *hashtable.Keyers
	hasher hashtable.Hasher
	rows   [fanOut][]int32
}

func newPartitioner(files []*rowStore, level int, columns outputColumns, keys []logical.ColumnID, keyTypes []types.T) *partitioner {
	return &partitioner{
		files:  files,
		keys:   newPicker(columns, keys),
		keyers: hashtable.NewKeyers(keyTypes),
		hasher: hashtable.Hasher{Seed: uint64(level) + 1},
	}
}

func (p *partitioner) add(b *vector.Batch) error {
	for i, hash := range p.hasher.Hash(p.keyers.Keys(p.keys.pick(b).Columns), 0, b.Rows) {
		file := hashtable.Bucket(hash, fanOut)
		p.rows[file] = append(p.rows[file], int32(i))
	}
	for file, rows := range p.rows {
		if len(rows) > 0 {
			if err := p.files[file].add(b, rows); err != nil {
				return err
			}
			p.rows[file] = rows[:0]
		}
	}
	return nil
}

func (p *partitioner) seal() error {
	for _, file := range p.files {
		if err := file.seal(); err != nil {
			return err
		}
		file.open = nil
	}
	return nil
}

func (p *partitioner) fill(input operator) error {
	if err := drain(input, p.add); err != nil {
		return err
	}
	return p.seal()
}

func (p *partitioner) close() {
	if p != nil {
		closeStores(p.files)
	}
}
