package storage

import (
	"errors"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/disk"
)

// file is the rows of a part that is on disk.
type file struct {
	*datafile.Meta
	path string
	// damaged keeps upkeep from trying the file again and again.
	damaged atomic.Bool
	cached  cache.Source
}

// The kinds of thing that the cache keeps of a file.
const (
	cachedColumn    uint8 = iota // by its id
	cachedKeyGroups              // by the table's kind of policy
	cachedIndex                  // by its key's name
	cachedFilter                 // likewise
)

func (s *Store) filePath(storage catalog.OID, part uint64) string {
	return s.dir.Join(datadir.Data, datadir.FileName(storage, part))
}

func (s *Store) newFile(storage catalog.OID, part uint64, meta *datafile.Meta) *file {
	return &file{Meta: meta, path: s.filePath(storage, part)}
}

// writeFile writes and syncs rows that no longer change. Whoever commits the
// file syncs its directory.
func (s *Store) writeFile(storage catalog.OID, part uint64, rows *memRows) (*file, error) {
	path := s.filePath(storage, part)
	if err := s.dir.CheckSpace(rows.bytes.Load()); err != nil {
		return nil, err
	}
	out, err := s.FS.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, disk.Error("create", path, err)
	}
	meta, err := datafile.Write(out, rows.columns, rows.batch)
	if err == nil {
		err = out.Sync()
	}
	if err = errors.Join(err, out.Close()); err != nil {
		s.warnIf("could not remove an unfinished file", s.FS.Remove(path))
		return nil, disk.Error("write", path, err)
	}
	return s.newFile(storage, part, meta), nil
}

// readFile opens a table's file for one read. Holding none open costs
// microseconds for each column, and no limit on descriptors is ever met.
func (s *Store) readFile(table *catalog.Table, f *file, read func(io.ReaderAt) error) error {
	in, err := s.FS.Open(f.path)
	if err == nil {
		err = errors.Join(read(in), in.Close())
	}
	problem := "damaged"
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		problem = "missing"
	case !errors.Is(err, datafile.ErrDamaged):
		return disk.Error("read", f.path, err)
	}
	f.damaged.Store(true)
	failure := pgerr.New(pgerr.DataCorrupted, `file "%s" of table "%s" is %s`, f.path, table.Name, problem).
		Hint("Restore the file from a backup, or truncate or drop the table.")
	failure.Table = table.Name
	return failure
}

// removeFile deletes a file that no commit names and no snapshot reads. If that
// fails, the next start finds it.
func (s *Store) removeFile(f *file) {
	s.cache.Forget(&f.cached)
	if err := s.FS.Remove(f.path); !errors.Is(err, fs.ErrNotExist) {
		s.warnIf("could not remove a file", err)
	}
}

func (s *Store) warnIf(message string, err error) { s.warnings.Warn(message, err) }
