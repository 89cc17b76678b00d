package table

import (
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/distribution"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/datafile"
)

// Fragment is some versions of rows, in a file or a memtable, with the sequence
// numbers of their inserts and deletes.
type Fragment struct {
	ID uint64
	Placement
	// DeleteRecords counts the commit log's records of its deletes, so that a
	// compaction can have them folded when they are many.
	DeleteRecords atomic.Int64

	// uncommitted marks a fragment whose sequence numbers are those of statements.
	uncommitted bool
	// sealed marks a memtable that is being flushed, and so takes no more rows.
	sealed atomic.Bool

	// A writer's fragment moves from mem to file, and has both for a moment.
	mem  atomic.Pointer[Memtable]
	file atomic.Pointer[File]

	mu      sync.RWMutex
	inserts []insertRun // oldest first
	// deleted has every deleted row, and deletes has the sequence numbers of those
	// that some reader may still see, oldest first.
	deleted      Bitmap
	deletedCount int
	deletes      []Delete
}

// Placement says which rows a fragment may have. It is stored with a file.
type Placement struct {
	Groups distribution.Range `json:"groups"`
	// Partition is the partition path of all a keyed table's rows in a file.
	Partition string `json:"partition,omitempty"`
	// Clustered says that they are ordered by the table's cluster_by.
	Clustered bool `json:"clustered,omitempty"`
	// History marks a file of a keyed table's deleted rows.
	History bool `json:"history,omitempty"`
}

// insertRun is the rows from the previous run's end up to its own, which were inserted together.
type insertRun struct {
	end int
	seq uint64
}

func newMemFragment(id uint64, placement Placement, mem *Memtable) *Fragment {
	f := &Fragment{ID: id, Placement: placement}
	f.mem.Store(mem)
	return f
}

// NewTailFragment returns an empty memtable for a tail, which mixes all segments and partitions.
func NewTailFragment(id uint64, columns []datafile.Column) *Fragment {
	return newMemFragment(id, Placement{Groups: distribution.AllGroups}, newMemtable(columns))
}

// NewFileFragment returns the fragment of a file that a commit added.
func NewFileFragment(id uint64, placement Placement, file *File, commit uint64) *Fragment {
	f := &Fragment{ID: id, Placement: placement, inserts: []insertRun{{end: file.Rows, seq: commit}}}
	f.file.Store(file)
	return f
}

// SetCommit numbers the rows of a new file, before any reader has it.
func (f *Fragment) SetCommit(commit uint64) { f.inserts[0].seq = commit }

// File returns nil if the rows are only in memory.
func (f *Fragment) File() *File { return f.file.Load() }

// Uncommitted reports whether the fragment is a transaction's own.
func (f *Fragment) Uncommitted() bool { return f.uncommitted }

// Seal makes a tail go on in another memtable.
func (f *Fragment) Seal() { f.sealed.Store(true) }

// Bytes returns the size of the memtable or of the file.
func (f *Fragment) Bytes() int64 {
	if mem := f.mem.Load(); mem != nil {
		return mem.bytes.Load()
	}
	return f.file.Load().Size()
}

// Name returns the file's name or, for a memtable, one for the piece of the commit log that holds it.
func (f *Fragment) Name(def *catalog.Table) string {
	name := datadir.FileName(def.Storage, f.ID)
	if f.mem.Load() != nil {
		return strings.TrimSuffix(name, datadir.FileSuffix) + ".log"
	}
	return name
}

// Append adds the given rows of b, or all if rows is nil, to a memtable.
// Sequence numbers never fall, and one goroutine appends at a time.
func (f *Fragment) Append(b *vector.Batch, rows []int32, seq uint64) {
	end := f.mem.Load().append(b, rows)
	f.mu.Lock()
	defer f.mu.Unlock()
	last := len(f.inserts) - 1
	if last >= 0 && f.inserts[last].seq == seq {
		f.inserts[last].end = end
	} else {
		f.inserts = append(f.inserts, insertRun{end: end, seq: seq})
	}
}

// Rows counts the rows, deleted ones included.
func (f *Fragment) Rows() int { return f.InsertedBy(Future) }

// Counts returns the number of rows, and how many of them are deleted.
func (f *Fragment) Counts() (rows, deleted int) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.insertedByLocked(Future), f.deletedCount
}

// LiveRows counts the rows that are not deleted.
func (f *Fragment) LiveRows() int {
	rows, deleted := f.Counts()
	return rows - deleted
}

// InsertedBy counts the rows that were inserted up to seq. They come first.
func (f *Fragment) InsertedBy(seq uint64) int {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.insertedByLocked(seq)
}

func (f *Fragment) insertedByLocked(seq uint64) int {
	runs := len(f.inserts)
	// Most readers see every run, and need no search.
	if runs > 0 && f.inserts[runs-1].seq > seq {
		runs = sort.Search(runs, func(i int) bool { return f.inserts[i].seq > seq })
	}
	if runs == 0 {
		return 0
	}
	return f.inserts[runs-1].end
}

// gatherInsertSeqs makes dst the sequence numbers with which the given rows were inserted.
func (f *Fragment) gatherInsertSeqs(dst *vector.Vector, positions []int32) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	dst.Reset(vector.Word, len(positions))
	for i, position := range positions {
		run := sort.Search(len(f.inserts), func(run int) bool { return f.inserts[run].end > int(position) })
		dst.Words[i] = int64(f.inserts[run].seq)
	}
}

// UndoAfter takes back the inserts and deletes after seq. The inserted rows keep
// their positions, and count as deleted before every reader.
func (f *Fragment) UndoAfter(seq uint64) {
	f.mu.Lock()
	f.undoDeletesLocked(seq)
	kept := f.insertedByLocked(seq)
	all := f.insertedByLocked(Future)
	f.mu.Unlock()

	f.Delete(PositionRange(kept, all), Past)
	if mem := f.mem.Load(); mem != nil {
		mem.undoIndexesAfter(seq)
	}
}

// DiscardIndexes drops all of the fragment's indexes, which are then derived again.
func (f *Fragment) DiscardIndexes() {
	if mem := f.mem.Load(); mem != nil {
		mem.discardIndexes()
	}
	if file := f.File(); file != nil {
		for _, x := range file.Indexes() {
			x.Discard()
		}
	}
}
