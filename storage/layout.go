package storage

import (
	"slices"
	"sync"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/datadir"
)

// layout is the parts of a table. It never changes, though they do.
type layout struct {
	files, tail []*part
	// history has the files of a keyed table's deleted rows, which only queries of the past read.
	history   []*part
	summaries sync.Map // of the files: *datafile.Summary by summaryKey
}

// add puts a file in a layout that is being built.
func (l *layout) add(p *part) {
	if p.History {
		l.history = append(l.history, p)
	} else {
		l.files = append(l.files, p)
	}
}

var emptyLayout layout

func (s *state) layout(storage catalog.OID) *layout {
	if l := s.layouts[storage]; l != nil {
		return l
	}
	return &emptyLayout
}

func (l *layout) tailBytes() (bytes int64) {
	for _, p := range l.tail {
		bytes += p.bytes()
	}
	return bytes
}

// fileNames lists the data files that the commit names.
func (s *state) fileNames() (names []string) {
	for storage, l := range s.layouts {
		for _, p := range slices.Concat(l.files, l.history) {
			names = append(names, datadir.FileName(storage, p.id))
		}
	}
	return names
}
