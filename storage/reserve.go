package storage

import (
	"errors"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/storage/disk"
)

// The reserve is a file that holds space for the commit log to be reopened with,
// should another program fill the disk.
const (
	reserveFile  = "RESERVE"
	reserveBytes = 16 << 20
)

func (s *Store) diskIsFull() bool { return disk.CheckSpace(s.FS, s.dir.path, 0) != nil }

// makeRoomToStart gives up what can be spared, if the disk is full.
func (s *Store) makeRoomToStart() {
	if s.diskIsFull() {
		s.warnIf("could not free disk space", errors.Join(s.FS.RemoveAll(s.dir.join(spillDir)), s.keepReserve()))
	}
}

// keepReserve holds the reserve while there is room, and frees it and the
// orphaned files when there is none.
func (s *Store) keepReserve() error {
	path := s.dir.join(reserveFile)
	if s.diskIsFull() {
		return errors.Join(s.FS.RemoveAll(path), s.FS.RemoveAll(s.dir.join(orphanDir)))
	}
	if _, err := s.FS.Stat(path); err == nil || disk.CheckSpace(s.FS, s.dir.path, 2*reserveBytes) != nil {
		return nil
	}
	f, err := s.FS.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	return errors.Join(f.Preallocate(0, reserveBytes), f.Close())
}
