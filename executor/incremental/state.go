package incremental

import (
	"bytes"
	"encoding/binary"

	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// handle is one piece of an operator's state, for all addresses. Its four kinds
// follow. Each takes a batch of addresses, and is quickest if they rise.
//
// An entry is stored under [handle][key group][key][namespace][element], so that
// its value never holds a key.
type handle struct {
	cursor *viewstate.Cursor
	number uint16
	stored []byte
}

// newHandle must be called in the same order in every run of a plan.
func (r *run) newHandle() *handle {
	r.handles++
	return &handle{cursor: r.state.NewCursor(), number: r.handles}
}

func (h *handle) locate(a address, element []byte) []byte {
	h.stored = append(binary.BigEndian.AppendUint16(h.stored[:0], h.number), a.key...)
	h.stored = append(append(h.stored, a.namespace...), element...)
	return h.stored
}

// replace changes a value that has been read. An empty one is none.
func (h *handle) replace(a address, element, old, value []byte) error {
	if bytes.Equal(old, value) {
		return nil
	}
	return h.cursor.Replace(h.locate(a, element), old, value)
}

// eachPage shows visit an address's entries in order, until it wants no more. It may change the state.
func (h *handle) eachPage(a address, size int, visit func([]viewstate.Entry) (more bool, _ error)) error {
	for after := (*viewstate.Entry)(nil); ; {
		page, err := h.cursor.Page(h.locate(a, nil), after, size)
		if err != nil || len(page) == 0 {
			return err
		}
		if more, err := visit(page); !more || err != nil || len(page) < size {
			return err
		}
		after = &page[len(page)-1]
	}
}

func errOutOfStep() error {
	return pgerr.New(pgerr.DataCorrupted, "the state of an incremental view lacks a row that is being removed").
		Hint("Use REFRESH MATERIALIZED VIEW.")
}

// valueState keeps one value for each address.
type valueState struct {
	handle *handle
	loaded [][]byte
}

func (r *run) newValueState() *valueState { return &valueState{handle: r.newHandle()} }

// load returns each address's value, or nil. The caller must not change them.
func (s *valueState) load(addresses []address) (_ [][]byte, err error) {
	s.loaded = vector.Resize(s.loaded, len(addresses))
	for i := 0; i < len(addresses) && err == nil; i++ {
		s.loaded[i], err = s.handle.cursor.Get(s.handle.locate(addresses[i], nil))
	}
	return s.loaded, err
}

// store sets the values of the addresses that were loaded last. valueAt appends one, or nothing for none.
func (s *valueState) store(addresses []address, valueAt func(dst []byte, i int) []byte) (err error) {
	var value []byte
	for i := 0; i < len(addresses) && err == nil; i++ {
		value = valueAt(value[:0], i)
		err = s.handle.replace(addresses[i], nil, s.loaded[i], value)
	}
	return err
}

// accumulators is the state of several aggregates for some groups.
type accumulators []function.Retractor

func (as accumulators) resize(groups int) {
	for _, a := range as {
		a.Resize(groups)
	}
}

func (as accumulators) save(dst []byte, group int) []byte {
	var scratch [64]byte
	for _, a := range as {
		dst = appendMember(dst, a.Save(scratch[:0], group))
	}
	return dst
}

func (as accumulators) addSaved(group int, saved []byte, copies int64) (err error) {
	for i := 0; len(saved) > 0 && err == nil; i++ {
		var member []byte
		member, saved = nextMember(saved)
		err = as[i].AddSaved(group, member, copies)
	}
	return err
}

// accumulatorState keeps aggregates for each address.
type accumulatorState struct {
	accumulators
	values *valueState
}

func (r *run) newAccumulatorState(as accumulators) accumulatorState {
	return accumulatorState{as, r.newValueState()}
}

// load makes group i of the accumulators that of addresses[i], and returns which ones had any state.
func (s accumulatorState) load(addresses []address) (found []bool, _ error) {
	saved, err := s.values.load(addresses)
	s.resize(0)
	s.resize(len(addresses))
	for group := 0; group < len(addresses) && err == nil; group++ {
		found = append(found, saved[group] != nil)
		err = s.addSaved(group, saved[group], 1)
	}
	return found, err
}

// store writes back the groups to keep, and removes the others.
func (s accumulatorState) store(addresses []address, keep []bool) error {
	return s.values.store(addresses, func(dst []byte, group int) []byte {
		if !keep[group] {
			return dst
		}
		return s.save(dst, group)
	})
}

// mapState keeps an ordered map for each address, from elements to a count and a payload.
type mapState struct{ handle *handle }

func (r *run) newMapState() mapState { return mapState{r.newHandle()} }

// mapEntry is an element of a map, or a change to one.
type mapEntry struct {
	// at is the place of its address in the batch.
	at               int
	element, payload []byte
	count            int64
}

func (e *mapEntry) encode() []byte {
	if e.count == 0 {
		return nil
	}
	return append(binary.AppendVarint(make([]byte, 0, 2+len(e.payload)), e.count), e.payload...)
}

func decodeMapEntry(at int, element, value []byte) mapEntry {
	count, n := binary.Varint(value)
	return mapEntry{at: at, element: element, payload: value[n:], count: count}
}

// add adds the changes' counts to their elements', and returns the entries as they now are.
// An element keeps the payload that it first came with.
func (s mapState) add(addresses []address, changes []mapEntry) ([]mapEntry, error) {
	entries := make([]mapEntry, len(changes))
	for i, change := range changes {
		old, err := s.handle.cursor.Get(s.handle.locate(addresses[change.at], change.element))
		if err != nil {
			return nil, err
		}
		entries[i] = change
		if old != nil {
			entries[i] = decodeMapEntry(change.at, change.element, old)
			entries[i].count += change.count
		}
		if entries[i].count < 0 {
			return nil, errOutOfStep()
		}
		if err := s.handle.replace(addresses[change.at], change.element, old, entries[i].encode()); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

// setPayload changes the payload of an entry that a scan has just shown.
func (s mapState) setPayload(a address, e mapEntry, payload []byte) error {
	old := e.encode()
	e.payload = payload
	return s.handle.replace(a, e.element, old, e.encode())
}

// scan shows visit the entries of the addresses at some places, in order and a page at
// a time, for as long as it wants more of that address.
func (s mapState) scan(addresses []address, places []int, pageSize int, visit func([]mapEntry) (more bool, _ error)) (err error) {
	var entries []mapEntry
	for i := 0; i < len(places) && err == nil; i++ {
		err = s.handle.eachPage(addresses[places[i]], pageSize, func(page []viewstate.Entry) (bool, error) {
			entries = entries[:0]
			for _, stored := range page {
				entries = append(entries, decodeMapEntry(places[i], stored.Key, stored.Value))
			}
			return visit(entries)
		})
	}
	return err
}

// listState keeps a rising list of distinct numbers for each address.
type listState struct{ handle *handle }

func (r *run) newListState() listState { return listState{r.newHandle()} }

var listed = []byte{1}

// add puts items[i] on the list of addresses[i].
func (s listState) add(addresses []address, items []int64) (err error) {
	var element []byte
	for i := 0; i < len(items) && err == nil; i++ {
		element = binary.BigEndian.AppendUint64(element[:0], uint64(items[i]))
		err = s.handle.replace(addresses[i], element, nil, listed)
	}
	return err
}

// take removes the first counts[i] items from the list of addresses[i], and shows them to visit.
func (s listState) take(addresses []address, counts []int64, visit func(item int64) error) error {
	for i, missing := range counts {
		err := s.handle.eachPage(addresses[i], int(min(missing, vector.BatchRows)), func(page []viewstate.Entry) (more bool, err error) {
			for ; len(page) > 0 && missing > 0 && err == nil; page, missing = page[1:], missing-1 {
				if err = s.handle.replace(addresses[i], page[0].Key, listed, nil); err == nil {
					err = visit(int64(binary.BigEndian.Uint64(page[0].Key)))
				}
			}
			return missing > 0, err
		})
		if err != nil {
			return err
		}
		if missing > 0 {
			return errOutOfStep()
		}
	}
	return nil
}
