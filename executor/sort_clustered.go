package executor

import (
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// cachedRows is about how many rows can be sorted within the processor's caches.
const cachedRows = 32 * vector.BatchRows

// clustering sorts rows whose first keys need only come together. It splits a large
// input by their hash and sorts each part alone, which saves most of the cache misses.
func (s *sort) clustering(input operator, keys []logical.ColumnID) operator {
	first := s.w.newRowStore(s.node)
	var parts *partitioner
	var pending []operator
	split := func() error {
		for first.rows <= cachedRows {
			b, err := input.next()
			if err != nil {
				return err
			}
			if b == nil {
				pending = []operator{first.consumer(s.w)}
				return first.seal()
			}
			if err := first.add(b, nil); err != nil {
				return err
			}
		}
		if err := first.seal(); err != nil {
			return err
		}
		parts = newPartitioner(s.w.newRowStores(s.node, fanOut), 0, s.columns, keys, s.w.typesOf(keys))
		for _, part := range parts.files {
			pending = append(pending, part.consumer(s.w))
		}
		return parts.fill(concatenated([]operator{first.consumer(s.w), input}))
	}
	return &sequence{
		more: func() (operator, error) {
			if pending == nil {
				if err := split(); err != nil {
					return nil, err
				}
				input.close()
			}
			if len(pending) == 0 {
				return nil, nil
			}
			part := pending[0]
			pending = pending[1:]
			s.rows.Clear()
			return s.sorted(part)
		},
		cleanup: func() {
			input.close()
			first.close()
			parts.close()
			s.close()
		},
	}
}
