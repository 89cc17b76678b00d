package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/disk"
)

// Backup is the files of a data directory as they were at one commit.
type Backup struct {
	// Names are paths within a data directory, with slashes, to be read in this order. The last
	// one is what makes it a data directory, so a copy must write that once the others are durable.
	Names []string

	store   *Store
	pinned  uint64
	logCopy string
	// read has the sums of the files that have been read and closed.
	read datadir.Contents
}

// StartBackup holds a consistent set of files until Close. Commits wait only while the log is copied.
func (s *Store) StartBackup() (_ *Backup, err error) {
	b := &Backup{store: s, logCopy: s.dir.Join(datadir.Spill, fmt.Sprint("backup-", s.NewOID()))}
	b.pinned = s.pin().commit // which keeps the files of any later commit too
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
	for _, name := range state.manifests.fileNames() {
		b.Names = append(b.Names, path.Join(datadir.Data, name))
	}
	for _, name := range state.manifests.indexNames(s.FS) {
		b.Names = append(b.Names, path.Join(datadir.Data, name))
	}
	for _, name := range logFiles {
		b.Names = append(b.Names, path.Join(datadir.Log, name))
	}
	b.Names = append(b.Names, datadir.BackupFile, datadir.FormatFile)
	return b, nil
}

// Open returns one of the files.
func (b *Backup) Open(name string) (io.ReadCloser, error) {
	if name == datadir.BackupFile {
		list, err := b.read.Encode()
		return io.NopCloser(bytes.NewReader(list)), err
	}
	dir, base := path.Split(name)
	source := b.store.dir.Join(dir, base)
	if path.Clean(dir) == datadir.Log {
		source = b.store.FS.PathJoin(b.logCopy, base)
	}
	f, err := b.store.FS.Open(source)
	if errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(name, datadir.IndexSuffix) {
		// It has been discarded since, and an empty one is derived again.
		return &summedFile{backup: b, name: name, file: io.NopCloser(bytes.NewReader(nil))}, nil
	}
	if err != nil {
		return nil, disk.Error("open", source, err)
	}
	return &summedFile{backup: b, name: name, file: f}, nil
}

// summedFile adds itself to its backup's list of files as it is read.
type summedFile struct {
	backup *Backup
	name   string
	file   io.ReadCloser
	summer datadir.Summer
}

func (f *summedFile) Read(p []byte) (int, error) { return io.TeeReader(f.file, &f.summer).Read(p) }

func (f *summedFile) Close() error {
	f.backup.read.Files = append(f.backup.read.Files, f.summer.Sum(f.name))
	return f.file.Close()
}

// Close lets go of the files.
func (b *Backup) Close() error {
	b.store.unpin(b.pinned)
	return b.store.FS.RemoveAll(b.logCopy)
}
