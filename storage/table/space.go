package table

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/internal/warnings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/usage"
)

// Limits are the sizes at which rows move from one form to another.
type Limits struct {
	// FileRows and FileBytes are the most in a file. Bytes are counted in memory.
	FileRows  int
	FileBytes int64
	// IndexedRows is the fewest in a file whose indexes are stored.
	IndexedRows int
	// BulkRows is the size of a commit that writes files, and of a full memtable in a tail.
	BulkRows int
	// TailRows is the size at which a tail is flushed.
	TailRows int
	// TailBytes is the memory for all tails.
	TailBytes int64
	// BufferBytes is the memory for all writers.
	BufferBytes int64
}

// Config describes a Space.
type Config struct {
	Limits
	Dir      datadir.Dir
	Cache    *cache.Cache
	Warnings *warnings.Log
	Segments int
	// ReadOnly keeps readers from writing or removing index files.
	ReadOnly bool
	// Horizon returns the oldest commit that any reader, now or later, can be at.
	Horizon func() uint64
}

// Space is what all tables share: the directory of their files, the cache, and
// the memory and processors for writing. Any goroutine may use it.
type Space struct {
	Config
	// LastID is the greatest fragment id that has been given out.
	LastID atomic.Int64
	Usage  usage.Registry

	descriptors sync.Map     // has each *descriptor that is open
	buffered    atomic.Int64 // bytes in the memtables of all writers
	// These have a token for each file being written. Small files wait apart, so that
	// no commit of a few rows waits for another table's load or compaction.
	encoders, smallEncoders chan struct{}
}

// NewSpace returns a Space. It touches no file.
func NewSpace(config Config) *Space {
	cores := runtime.GOMAXPROCS(0)
	// A small file's time is mostly its sync, which takes no processor.
	const syncsPerCore = 8
	return &Space{Config: config, encoders: make(chan struct{}, cores), smallEncoders: make(chan struct{}, syncsPerCore*cores)}
}

// NewID returns an id that no committed fragment has had.
func (s *Space) NewID() uint64 { return uint64(s.LastID.Add(1)) }

// SegmentsOf returns how many ways a table's files are split.
func (s *Space) SegmentsOf(def *catalog.Table) int {
	if def.Distribution.Kind == catalog.Replicated {
		return 1
	}
	return s.Segments
}
