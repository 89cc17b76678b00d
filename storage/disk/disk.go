// Package disk holds what every writer of files needs: SQLSTATEs for failures,
// a margin of free space, and durable directory entries.
//
// This package is part of the engine's inside and has no stable API.
package disk

import (
	"errors"
	"io"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Margin is the free space that rows never take, so that the commit log can go
// on recording the commits that free some.
const Margin = 32 << 20

// Error reports that an action, such as "write", failed on a file.
func Error(action, path string, err error) error {
	if _, described := errors.AsType[*pgerr.Error](err); described {
		return err
	}
	code := pgerr.IOError
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		code = pgerr.DiskFull
	} else if IsOutOfDescriptors(err) {
		code = pgerr.InsufficientResources
	}
	return pgerr.New(code, `could not %s file "%s": %w`, action, path, err)
}

// IsOutOfDescriptors reports whether the process, or the system, has too many files open.
func IsOutOfDescriptors(err error) bool {
	return errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE)
}

// IsRefusal reports whether the system would not do something with a file that may well be
// sound, for want of a resource or a permission.
func IsRefusal(err error) bool {
	errno, ok := errors.AsType[syscall.Errno](err)
	return ok && errno != syscall.ENOENT && errno != syscall.ENOTDIR && errno != syscall.EISDIR
}

// ReadFile returns all of a file.
func ReadFile(fs vfs.FS, path string) ([]byte, error) {
	f, err := fs.Open(path)
	if err != nil {
		return nil, Error("open", path, err)
	}
	data, err := io.ReadAll(f)
	if err = errors.Join(err, f.Close()); err != nil {
		return nil, Error("read", path, err)
	}
	return data, nil
}

// CheckSpace refuses to put more bytes in dir if they would cut into the Margin.
// It lets them by if the file system does not tell its free space.
func CheckSpace(fs vfs.FS, dir string, bytes int64) error {
	if usage, err := fs.GetDiskUsage(dir); err == nil && usage.AvailBytes < uint64(Margin+bytes) {
		return pgerr.New(pgerr.DiskFull, `could not write to "%s": %w`, dir, syscall.ENOSPC).
			Hint("Free some disk space, or drop or truncate a table.")
	}
	return nil
}

// SyncDir makes the creation, renaming and removal of dir's files durable.
func SyncDir(fs vfs.FS, dir string) error {
	f, err := fs.OpenDir(dir)
	if err == nil {
		err = errors.Join(f.Sync(), f.Close())
	}
	if err != nil {
		return Error("sync", dir, err)
	}
	return nil
}
