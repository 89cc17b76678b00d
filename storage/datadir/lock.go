package datadir

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Lock keeps others out of a data directory, whether in this process or another.
//
// It is an flock on the directory itself, which belongs to one descriptor: no other path to
// the directory, and nothing done to a file in it, gets around that. The file LOCK is locked
// as well, by fcntl, which format 1's servers look at and which also works over NFS.
type Lock struct {
	dir    Dir
	handle vfs.File
	file   io.Closer // nil while the directory has no LOCK
}

// Lock locks the directory, and first makes it if create is set. It leaves no trace in one that exists.
func (d Dir) Lock(create bool) (*Lock, error) {
	fresh, err := d.Inspect()
	switch {
	case err != nil:
		return nil, err
	case fresh && !create:
		return nil, fmt.Errorf("%s is not a gpgo data directory", d.Path)
	case fresh:
		if err := d.create(d.Path); err != nil {
			return nil, fmt.Errorf("could not create the data directory: %w", err)
		}
	}
	handle, err := d.FS.OpenDir(d.Path)
	if err != nil {
		return nil, fmt.Errorf("could not lock the data directory: %w", err)
	}
	// Any other error is from a file system that cannot lock a directory.
	if errors.Is(syscall.Flock(int(handle.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return nil, errors.Join(d.errLocked(), handle.Close())
	}
	l := &Lock{dir: d, handle: handle}
	if _, err := d.FS.Stat(d.Join(lockFile)); errors.Is(err, fs.ErrNotExist) {
		return l, nil
	}
	if err := l.Claim(); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

func (d Dir) errLocked() error {
	return fmt.Errorf("data directory %s is locked: another gpgo is using it", d.Path)
}

// Claim locks the file LOCK, and makes it if it is missing. A server does so before it writes.
func (l *Lock) Claim() error {
	if l.file != nil {
		return nil
	}
	file, err := l.dir.FS.Lock(l.dir.Join(lockFile))
	if _, notOpened := errors.AsType[*fs.PathError](err); notOpened {
		return fmt.Errorf("could not lock the data directory: %w", err)
	} else if err != nil {
		return l.dir.errLocked()
	}
	l.file = file
	return nil
}

// Close lets others in.
func (l *Lock) Close() (err error) {
	if l.file != nil {
		err = l.file.Close()
	}
	// Closing alone would leave the lock with a child process that is just being started.
	_ = syscall.Flock(int(l.handle.Fd()), syscall.LOCK_UN)
	return errors.Join(err, l.handle.Close())
}
