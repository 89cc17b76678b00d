package datadir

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

// CheckSpace refuses to add bytes that would cut into the margin of free space.
func (d Dir) CheckSpace(bytes int64) error { return disk.CheckSpace(d.FS, d.Path, bytes) }

// IsFull reports whether only that margin is left.
func (d Dir) IsFull() bool { return d.CheckSpace(0) != nil }

// MakeRoomToStart gives up what can be spared, if the disk is full.
func (d Dir) MakeRoomToStart() error {
	if !d.IsFull() {
		return nil
	}
	return errors.Join(d.FS.RemoveAll(d.Join(Spill)), d.KeepReserve())
}

// KeepReserve holds the reserve while there is room, and frees it and the
// orphaned files when there is none.
func (d Dir) KeepReserve() error {
	path := d.Join(reserveFile)
	if d.IsFull() {
		return errors.Join(d.FS.RemoveAll(path), d.RemoveOrphans())
	}
	if _, err := d.FS.Stat(path); err == nil || d.CheckSpace(2*reserveBytes) != nil {
		return nil
	}
	f, err := d.FS.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	return errors.Join(f.Preallocate(0, reserveBytes), f.Close())
}
