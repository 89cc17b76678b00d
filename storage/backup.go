package storage

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/datadir"
)

// Backup is the files of a data directory as they were at one commit.
type Backup struct {
	// Names are paths within a data directory, with slashes, to be read in this order. The last
	// one is what makes it a data directory, so a copy must write that once the others are durable.
	Names []string

	log    *logCopy
	pinned uint64
	// read has the sums of the files that have been read and closed.
	read datadir.Contents
}

// StartBackup holds a consistent set of files until Close. Commits wait only while the log is copied.
func (s *Store) StartBackup() (_ *Backup, err error) {
	b := &Backup{pinned: s.pin().commit} // which keeps the files of any later commit too
	s.commitMu.Lock()
	b.log, err = s.copyLog(s.now().Truncate(time.Microsecond))
	s.commitMu.Unlock()
	if err != nil {
		s.unpin(b.pinned)
		return nil, err
	}
	logNames, err := b.log.logNames()
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	manifests := b.log.state.manifests
	for _, name := range slices.Concat(manifests.fileNames(), manifests.indexNames(s.FS)) {
		b.Names = append(b.Names, path.Join(datadir.Data, name))
	}
	b.Names = append(b.Names, logNames...)
	b.Names = append(b.Names, datadir.BackupFile, datadir.FormatFile)
	return b, nil
}

// Describe returns the list of the files that an archive must have for the backup. Open takes their names.
func (b *Backup) Describe() (*archive.Backup, error) {
	return b.log.describe(archive.NewID(b.log.time))
}

// Open returns one of the files.
func (b *Backup) Open(name string) (io.ReadCloser, error) {
	if name == datadir.BackupFile {
		list, err := b.read.Encode()
		return io.NopCloser(bytes.NewReader(list)), err
	}
	f, err := b.log.open(name)
	if errors.Is(err, fs.ErrNotExist) && strings.HasSuffix(name, datadir.IndexSuffix) {
		// It has been discarded since, and an empty one is derived again.
		f, err = io.NopCloser(bytes.NewReader(nil)), nil
	}
	if err != nil {
		return nil, err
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
	b.log.store.unpin(b.pinned)
	return b.log.remove()
}
