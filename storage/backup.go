package storage

import (
	"errors"
	"fmt"
	"io"
	"path"

	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/disk"
)

// Backup is the files of a data directory as they were at one commit.
type Backup struct {
	// Names are paths within a data directory, with slashes. The last one is what
	// makes it a data directory, so a copy must write that once the others are durable.
	Names []string

	store   *Store
	pinned  uint64
	logCopy string
}

// StartBackup holds a consistent set of files until Close. Commits wait only while the log is copied.
func (s *Store) StartBackup() (_ *Backup, err error) {
	b := &Backup{store: s, pinned: s.pin().commit, logCopy: s.dir.Join(datadir.Spill, fmt.Sprint("backup-", s.NewOID()))}
	s.commitMu.Lock()
	state := s.applied.Load()
	err = s.db.Copy(b.logCopy)
	s.commitMu.Unlock()
	var logFiles []string
	if err == nil {
		logFiles, err = s.FS.List(b.logCopy)
	}
	if err != nil {
		return nil, errors.Join(disk.Error("create", b.logCopy, err), b.Close())
	}
	for _, name := range state.fileNames() {
		b.Names = append(b.Names, path.Join(datadir.Data, name))
	}
	for _, name := range logFiles {
		b.Names = append(b.Names, path.Join(datadir.Log, name))
	}
	b.Names = append(b.Names, datadir.FormatFile)
	return b, nil
}

// Open returns one of the files.
func (b *Backup) Open(name string) (io.ReadCloser, error) {
	dir, base := path.Split(name)
	source := b.store.dir.Join(dir, base)
	if path.Clean(dir) == datadir.Log {
		source = b.store.FS.PathJoin(b.logCopy, base)
	}
	f, err := b.store.FS.Open(source)
	if err != nil {
		return nil, disk.Error("open", source, err)
	}
	return f, nil
}

// Close lets go of the files.
func (b *Backup) Close() error {
	b.store.unpin(b.pinned)
	return b.store.FS.RemoveAll(b.logCopy)
}
