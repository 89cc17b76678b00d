package table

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

// File is the rows of a fragment that is on disk. They never change.
type File struct {
	*datafile.Meta
	path       string
	damaged    atomic.Bool
	removed    atomic.Bool
	cached     cache.Source
	descriptor descriptor
	indexes    atomic.Pointer[[]*IndexFile]
}

// The kinds of thing that the cache keeps of a file.
const (
	cachedColumn    uint8 = iota // by its id
	cachedKeyGroups              // by the table's kind of distribution
)

// Damaged reports whether a read has found the file damaged or missing.
func (f *File) Damaged() bool { return f.damaged.Load() }

func (s *Space) filePath(storage catalog.OID, fragment uint64) string {
	return s.Dir.Join(datadir.Data, datadir.FileName(storage, fragment))
}

// File returns a fragment's file, without opening it.
func (s *Space) File(storage catalog.OID, fragment uint64, meta *datafile.Meta) *File {
	return &File{Meta: meta, path: s.filePath(storage, fragment)}
}

// writeFile writes and syncs rows that no longer change. Whoever commits the
// file syncs its directory.
func (s *Space) writeFile(storage catalog.OID, fragment uint64, rows *Memtable) (*File, error) {
	path := s.filePath(storage, fragment)
	if err := s.Dir.CheckSpace(rows.bytes.Load()); err != nil {
		return nil, err
	}
	out, err := s.Dir.FS.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, disk.Error("create", path, err)
	}
	meta, err := datafile.Write(out, rows.columns, rows.batch)
	if err == nil {
		err = out.Sync()
	}
	err = errors.Join(err, out.Close())
	if err != nil {
		s.Warnings.Warn("could not remove an unfinished file", s.Dir.FS.Remove(path))
		return nil, disk.Error("write", path, err)
	}
	return s.File(storage, fragment, meta), nil
}

// withFile opens a file for one read, which costs little beside a whole column.
func (s *Space) withFile(path string, read func(io.ReaderAt) error) error {
	in, err := s.Dir.FS.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(read(in), in.Close())
}

// readFile is withFile for a table's file.
func (s *Space) readFile(def *catalog.Table, f *File, read func(io.ReaderAt) error) error {
	return s.explain(def, f, s.withFile(f.path, read))
}

// readPages is readFile for a lookup's few pages.
func (s *Space) readPages(def *catalog.Table, f *File, read func(io.ReaderAt) error) error {
	return s.explain(def, f, s.withDescriptor(&f.descriptor, f.path, read))
}

// explain words the error of a read, and notes damage.
func (s *Space) explain(def *catalog.Table, f *File, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return f.noteDamage(def, "missing")
	case errors.Is(err, datafile.ErrDamaged):
		return f.noteDamage(def, "damaged")
	}
	return disk.Error("read", f.path, err)
}

func (f *File) noteDamage(def *catalog.Table, problem string) error {
	f.damaged.Store(true)
	err := pgerr.New(pgerr.DataCorrupted, `file "%s" of table "%s" is %s`, f.path, def.Name, problem).
		Hint("Restore the file from a backup, or truncate or drop the table.")
	err.Table = def.Name
	return err
}

// VerifyFile reads all of a file, and compares it with its checksums.
func (s *Space) VerifyFile(def *catalog.Table, f *File) error {
	return s.readFile(def, f, func(in io.ReaderAt) error { return datafile.Verify(in, f.Meta) })
}

// RemoveFile deletes a file that no commit names and no snapshot reads, with its indexes.
// If that fails, the next start finds it.
func (s *Space) RemoveFile(f *File) {
	f.removed.Store(true)
	for _, x := range f.Indexes() {
		x.Discard()
	}
	s.Cache.Forget(&f.cached)
	err := s.Dir.FS.Remove(f.path)
	s.closeDescriptor(&f.descriptor)
	if !errors.Is(err, fs.ErrNotExist) {
		s.Warnings.Warn("could not remove a file", err)
	}
}
