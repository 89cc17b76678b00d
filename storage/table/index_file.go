package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/disk"
	"github.com/gpgo/gpgo/storage/indexfile"
)

// IndexFile is the index of one file by one key. It follows from the file alone, so no commit
// names it. Where it is not stored, or not as it was written, a reader derives it.
type IndexFile struct {
	ID    datadir.IndexID
	space *Space
	of    *File
	path  string

	// These stay in memory while the cache has room to pin them.
	head   atomic.Pointer[indexfile.Head]
	filter atomic.Pointer[indexfile.Filter]
	// misses counts the searches that the filter might have spared.
	misses     atomic.Int64
	cached     cache.Source
	descriptor descriptor

	// mu is held to write or remove the file, and to pin.
	mu     sync.Mutex
	stored atomic.Bool
	pinned int64
}

// Index returns one of a file's indexes, which need not be stored yet.
func (s *Space) Index(f *File, id datadir.IndexID) *IndexFile {
	for {
		known := f.indexes.Load()
		var list []*IndexFile
		if known != nil {
			list = *known
		}
		for _, x := range list {
			if x.ID == id {
				return x
			}
		}
		path := strings.TrimSuffix(f.path, datadir.FileSuffix) + id.Suffix()
		longer := append(slices.Clip(list), &IndexFile{ID: id, space: s, of: f, path: path})
		f.indexes.CompareAndSwap(known, &longer)
	}
}

// Indexes returns those of a file's indexes that are stored or have been asked for.
func (f *File) Indexes() []*IndexFile {
	if list := f.indexes.Load(); list != nil {
		return *list
	}
	return nil
}

// StoresIndexes reports whether a file is large enough for that. A smaller one's are quicker to derive than to sync.
func (s *Space) StoresIndexes(f *File) bool { return f.Rows >= s.IndexedRows }

// Adopt notes that start-up has found the index's file.
func (x *IndexFile) Adopt() { x.stored.Store(true) }

// IsStored reports whether the index has a file, as far as is known.
func (x *IndexFile) IsStored() bool { return x.stored.Load() }

// Path returns the path of the index's file.
func (x *IndexFile) Path() string { return x.path }

// Seed returns the seed of the index's checksums. The id of a fragment that was never
// committed may be given out again, so it stands for the file's contents.
func (x *IndexFile) Seed() uint64 {
	var sums []byte
	for i := range x.of.Chunks {
		sums = binary.LittleEndian.AppendUint64(sums, x.of.Chunks[i].Checksum)
	}
	return xxh3.HashSeed(sums, x.ID.Hash)
}

// Bytes returns the length of the index's file, or zero.
func (x *IndexFile) Bytes() int64 {
	if !x.IsStored() {
		return 0
	}
	info, err := x.space.Dir.FS.Stat(x.Path())
	if err != nil {
		return 0
	}
	return info.Size()
}

// Filter returns nil unless the filter is in memory.
func (x *IndexFile) Filter() *indexfile.Filter { return x.filter.Load() }

// Store writes the index's file, unless its data file has been removed.
func (x *IndexFile) Store(image *indexfile.Image) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.IsStored() || x.of.removed.Load() || x.space.ReadOnly {
		return nil
	}
	if err := x.space.Dir.WriteIndex(x.Path(), image.Data); err != nil {
		return err
	}
	x.stored.Store(true)
	return nil
}

// Discard removes the index's file, and frees its memory. Whoever needs it later derives it again.
func (x *IndexFile) Discard() {
	x.mu.Lock()
	defer x.mu.Unlock()
	defer x.space.closeDescriptor(&x.descriptor)
	x.head.Store(nil)
	x.filter.Store(nil)
	x.misses.Store(0)
	x.space.Cache.Unpin(x.pinned)
	x.pinned = 0
	x.space.Cache.Forget(&x.cached)
	if !x.stored.Swap(false) || x.space.ReadOnly {
		return
	}
	if err := x.space.Dir.FS.Remove(x.Path()); !errors.Is(err, fs.ErrNotExist) {
		x.space.Warnings.Warn("could not remove an index file", err)
	}
}

// pin calls keep, which keeps some bytes in memory, if the cache has room for them.
func (x *IndexFile) pin(bytes int64, keep func() (isNew bool)) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.of.removed.Load() || !x.space.Cache.Pin(bytes) {
		return
	}
	if keep() {
		x.pinned += bytes
	} else {
		x.space.Cache.Unpin(bytes)
	}
}

// errNotStored says that an index must be derived.
var errNotStored = errors.New("the index is not stored")

// read reads the file. One that turns out missing or damaged is discarded.
func (x *IndexFile) read(read func(io.ReaderAt) error) error {
	if !x.IsStored() {
		return errNotStored
	}
	err := x.space.withDescriptor(&x.descriptor, x.path, read)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, datafile.ErrDamaged):
		x.space.Warnings.Warn("an index file is missing or damaged, and will be derived again", fmt.Errorf("%s: %w", x.Path(), err))
		x.Discard()
		return errNotStored
	}
	return disk.Error("read", x.Path(), err)
}

// Verify reads all of the file and compares it with its checksums and, unless that is nil, with
// what has just been derived. A missing file is no fault, nor is the empty one that stands for it in a backup.
func (x *IndexFile) Verify(derived *indexfile.Image) error {
	if x.Bytes() == 0 {
		return nil
	}
	err := x.space.withFile(x.Path(), func(in io.ReaderAt) error {
		image, err := indexfile.ReadImage(in, x.Seed())
		if err == nil && derived != nil && !bytes.Equal(image.Data, derived.Data) {
			return errors.New("it does not list the rows of its data file")
		}
		return err
	})
	if err != nil {
		return fmt.Errorf(`index file "%s" is damaged: %w; remove it or run REINDEX, and it is derived again`, x.Path(), err)
	}
	return nil
}
