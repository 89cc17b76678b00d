// Package socket listens on a Unix socket where libpq looks for one. It keeps to
// PostgreSQL's lock files, so that neither server takes the other's socket.
//
// This package is part of the engine's inside and has no stable API.
package socket

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// UsualDirs are where libpq looks: as Debian and Red Hat build it, and as PostgreSQL does.
var UsualDirs = []string{"/var/run/postgresql", "/tmp"}

// ErrInUse says that a running server has the socket.
var ErrInUse = errors.New("another server is using it")

// lockMark is the second line of a lock file that stays flocked while its server runs.
// PostgreSQL has its data directory there, and goes by the process id in the first.
const lockMark = "gpgo"

type listener struct {
	net.Listener
	lock *os.File
}

// Listen takes a port's socket in a directory, in place of one that a dead server left.
// Every user may connect to it. Closing the listener removes the socket and its lock file.
func Listen(dir string, port int) (_ net.Listener, err error) {
	path, err := filepath.Abs(filepath.Join(dir, fmt.Sprint(".s.PGSQL.", port)))
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("could not create Unix socket %s: %w", path, err)
		}
	}()
	// A server in another container shares the directory, but not the process ids.
	if conn, err := net.Dial("unix", path); err == nil {
		_ = conn.Close()
		return nil, ErrInUse
	}
	lock, err := takeLock(path + ".lock")
	if err != nil {
		return nil, err
	}
	bound, err := bind(path)
	if err != nil {
		_ = releaseLock(lock) // the first failure is the one to report
		return nil, err
	}
	return &listener{bound, lock}, nil
}

func (l *listener) Close() error {
	if err := l.Listener.Close(); err != nil {
		return err
	}
	return releaseLock(l.lock)
}

func bind(path string) (net.Listener, error) {
	if old, err := os.Lstat(path); err == nil && old.Mode().Type() == fs.ModeSocket {
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	bound, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o777); err != nil {
		return nil, errors.Join(err, bound.Close())
	}
	return bound, nil
}

// takeLock never writes to a file that exists: in /tmp, anyone may have put it there.
func takeLock(path string) (*os.File, error) {
	if err := removeStaleLock(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	lock, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil, ErrInUse
	} else if err != nil {
		return nil, err
	}
	if !tryFlock(lock) || !isInPlace(lock) {
		_ = lock.Close()
		return nil, ErrInUse // a server that starts at the same moment took it for stale
	}
	if _, err := fmt.Fprintf(lock, "%d\n%s\n", os.Getpid(), lockMark); err != nil {
		return nil, errors.Join(err, releaseLock(lock))
	}
	return lock, nil
}

func removeStaleLock(path string) error {
	lock, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrPermission) {
		return errors.New("its lock file belongs to another user")
	} else if err != nil {
		return err
	}
	defer lock.Close()
	if !tryFlock(lock) || !isInPlace(lock) {
		return ErrInUse
	}
	content := make([]byte, 64)
	size, err := lock.ReadAt(content, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	firstLine, rest, _ := strings.Cut(string(content[:size]), "\n")
	if pid, _ := strconv.Atoi(firstLine); rest != lockMark+"\n" && isAnotherProcess(pid) {
		return ErrInUse
	}
	return os.Remove(path)
}

func releaseLock(lock *os.File) (err error) {
	if isInPlace(lock) {
		err = os.Remove(lock.Name())
	}
	return errors.Join(err, lock.Close())
}

func tryFlock(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

// isInPlace reports whether an open file still has its name.
func isInPlace(file *os.File) bool {
	opened, openedErr := file.Stat()
	named, namedErr := os.Lstat(file.Name())
	return openedErr == nil && namedErr == nil && os.SameFile(opened, named)
}

func isAnotherProcess(pid int) bool {
	return pid > 0 && pid != os.Getpid() && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}
