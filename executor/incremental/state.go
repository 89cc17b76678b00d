package incremental

import (
	"bytes"
	"encoding/binary"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// handle is one piece of an operator's state: a map from keys to values, in which
// a key may go on with an element, to make an ordered collection for each key.
type handle struct {
	cursor *storage.StateCursor
	number uint16
	key    []byte
}

// newHandle must be called in the same order in every run of a plan.
func (r *run) newHandle() *handle {
	r.handles++
	return &handle{cursor: r.state.NewCursor(), number: r.handles}
}

func (h *handle) address(key, element []byte) []byte {
	h.key = append(append(binary.BigEndian.AppendUint16(h.key[:0], h.number), key...), element...)
	return h.key
}

// get returns nil if there is no value.
func (h *handle) get(key, element []byte) ([]byte, error) {
	return h.cursor.Get(h.address(key, element))
}

// replace changes a value that was just read. An empty one is none.
func (h *handle) replace(key, element, old, value []byte) error {
	if bytes.Equal(old, value) {
		return nil
	}
	return h.cursor.Replace(h.address(key, element), old, value)
}

// eachPage shows visit a key's elements in order, until it wants no more. It may change the state.
func (h *handle) eachPage(key []byte, size int, visit func([]storage.StateEntry) (more bool, _ error)) error {
	for after := (*storage.StateEntry)(nil); ; {
		page, err := h.cursor.Page(h.address(key, nil), after, size)
		if err != nil || len(page) == 0 {
			return err
		}
		if more, err := visit(page); !more || err != nil || len(page) < size {
			return err
		}
		after = &page[len(page)-1]
	}
}

// counted is the value of an element of a multiset: how often it is there, and what is kept with it.
func counted(count int64, payload []byte) []byte {
	if count == 0 {
		return nil
	}
	return append(binary.AppendVarint(make([]byte, 0, 2+len(payload)), count), payload...)
}

func countOf(value []byte) (count int64, payload []byte) {
	count, n := binary.Varint(value)
	return count, value[n:]
}

// count changes how often an element is in a key's multiset. It keeps the
// payload that the element first came with, and returns that and the old count.
func (h *handle) count(key, element, payload []byte, weight int64) (before int64, kept []byte, _ error) {
	old, err := h.get(key, element)
	if err != nil {
		return 0, nil, err
	}
	if before, kept = countOf(old); before == 0 {
		kept = payload
	}
	if before+weight < 0 {
		return 0, nil, errOutOfStep()
	}
	return before, kept, h.replace(key, element, old, counted(before+weight, kept))
}

func errOutOfStep() error {
	return pgerr.New(pgerr.DataCorrupted, "the state of an incremental view lacks a row that is being removed").Hint("Use REFRESH MATERIALIZED VIEW.")
}
