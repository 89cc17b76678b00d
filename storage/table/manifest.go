package table

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/datafile"
)

// Manifest lists a table's committed fragments. Once readers have it the lists
// never change, though the fragments do. The zero Manifest is an empty table's.
type Manifest struct {
	Files []*Fragment
	Tail  []*Fragment // oldest first
	// History has the files of a keyed table's deleted rows, which only queries of the past read.
	History []*Fragment

	summaries sync.Map // of all Files: *datafile.Summary by summaryKey
	indexes   sync.Map // []*IndexFile by datadir.IndexID
}

// Add puts a fragment in a manifest that is being built.
func (m *Manifest) Add(f *Fragment) {
	switch {
	case f.File() == nil:
		m.Tail = append(m.Tail, f)
	case f.History:
		m.History = append(m.History, f)
	default:
		m.Files = append(m.Files, f)
	}
}

// Replace returns a manifest without some fragments, and with others.
func (m *Manifest) Replace(removed, added []*Fragment) *Manifest {
	isRemoved := make(map[*Fragment]bool, len(removed))
	for _, f := range removed {
		isRemoved[f] = true
	}
	kept := func(fragments []*Fragment) []*Fragment {
		return slices.DeleteFunc(slices.Clone(fragments), func(f *Fragment) bool { return isRemoved[f] })
	}
	next := &Manifest{Files: kept(m.Files), Tail: kept(m.Tail), History: kept(m.History)}
	for _, f := range added {
		next.Add(f)
	}
	return next
}

// ExtendTail returns a manifest whose tail goes on in a new memtable.
func (m *Manifest) ExtendTail(f *Fragment) *Manifest {
	return &Manifest{Files: m.Files, Tail: append(slices.Clip(m.Tail), f), History: m.History}
}

// OpenMemtable returns the end of the tail if that takes more rows of the given columns, and otherwise nil.
func (m *Manifest) OpenMemtable(columns []datafile.Column, limits *Limits) *Fragment {
	if len(m.Tail) == 0 {
		return nil
	}
	last := m.Tail[len(m.Tail)-1]
	isFull := last.Rows() >= limits.BulkRows || last.Bytes() >= limits.TailBytes/16
	// The commit log has no types, so a recovered memtable knows only ids.
	sameID := func(a, b datafile.Column) bool { return a.ID == b.ID }
	if isFull || last.sealed.Load() || !slices.EqualFunc(last.mem.Load().columns, columns, sameID) {
		return nil
	}
	return last
}

// TailBytes returns the memory that the tail takes.
func (m *Manifest) TailBytes() (bytes int64) {
	for _, f := range m.Tail {
		bytes += f.Bytes()
	}
	return bytes
}

// AllFiles returns the files of live rows, and then those of history.
func (m *Manifest) AllFiles() []*Fragment { return slices.Concat(m.Files, m.History) }

// Indexes returns one index of each of Files.
func (m *Manifest) Indexes(space *Space, id datadir.IndexID) []*IndexFile {
	if known, ok := m.indexes.Load(id); ok {
		return known.([]*IndexFile)
	}
	list := make([]*IndexFile, len(m.Files))
	for i, f := range m.Files {
		list[i] = space.Index(f.File(), id)
	}
	m.indexes.Store(id, list)
	return list
}
