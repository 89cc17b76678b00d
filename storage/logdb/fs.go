package logdb

import (
	"io"
	"strings"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/storage/disk"
)

// logFS is the file system as Pebble sees it. It stops the server at once when a
// write-ahead file or a directory's sync fails, where Pebble may panic in a
// goroutine of its own, or while it holds its locks.
type logFS struct {
	vfs.FS
	logDir   string // without its parents
	readOnly bool
	health   *health
	// replayed has the write-ahead files that Pebble has asked to remove while opening.
	replayed *replayedFiles
}

type replayedFiles struct {
	mu    sync.Mutex
	names []string
}

// Remove keeps write-ahead files until the log is open. Pebble removes those that it has replayed
// before it makes the next, and a start that ended in between would leave a log with none.
func (fs logFS) Remove(name string) error {
	fs.replayed.mu.Lock()
	defer fs.replayed.mu.Unlock()
	if isWriteAhead(name) && !fs.health.opened() {
		fs.replayed.names = append(fs.replayed.names, name)
		return nil
	}
	return fs.FS.Remove(name)
}

func (fs logFS) removeReplayed() {
	fs.replayed.mu.Lock()
	defer fs.replayed.mu.Unlock()
	for _, name := range fs.replayed.names {
		_ = fs.FS.Remove(name) // or else the next start does
	}
}

// Lock holds nothing, since the data directory's lock covers the log, and an Open that was
// given up could never let go. A writer still makes sure that no other Pebble has it.
func (fs logFS) Lock(name string) (io.Closer, error) {
	released := io.NopCloser(nil)
	if fs.readOnly {
		return released, nil
	}
	lock, err := fs.FS.Lock(name)
	if err != nil {
		return nil, err
	}
	return released, lock.Close()
}

// Create syncs the directory before Pebble creates the marker that names a new
// manifest. Otherwise a loss of power could keep the marker and lose the manifest.
func (fs logFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(fs.PathBase(name), "marker.") {
		if err := disk.SyncDir(fs.FS, fs.PathDir(name)); err != nil {
			return nil, err
		}
	}
	if strings.HasSuffix(name, ".sst") {
		// Only here can a flush be held back without holding Pebble's mutex.
		time.Sleep(fs.health.untilRetry())
	}
	return fs.create(name, func() (vfs.File, error) { return fs.FS.Create(name, category) })
}

func (fs logFS) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	return fs.create(name, func() (vfs.File, error) {
		if _, err := fs.Stat(oldName); err != nil { // an earlier attempt has renamed it
			return fs.FS.Create(name, category)
		}
		return fs.FS.ReuseForWrite(oldName, name, category)
	})
}

func (fs logFS) OpenDir(name string) (vfs.File, error) {
	dir, err := fs.FS.OpenDir(name)
	if err != nil || fs.PathBase(name) != fs.logDir {
		return dir, err
	}
	return vitalFile{dir, fs.health.stop}, nil
}

// create passes on any file but a write-ahead one of the log itself; a backup's copies may fail.
// An open log cannot do without that one, so it waits for a descriptor.
func (fs logFS) create(name string, attempt func() (vfs.File, error)) (vfs.File, error) {
	file, err := attempt()
	if !isWriteAhead(name) || fs.PathBase(fs.PathDir(name)) != fs.logDir {
		return file, err
	}
	for delay := firstDelay; disk.IsOutOfDescriptors(err) && fs.health.opened(); delay = min(2*delay, longestDelay) {
		fs.health.warnings.Warn("commits wait until the commit log can open a file", err)
		time.Sleep(delay)
		file, err = attempt()
	}
	vital := vitalFile{file, fs.health.stop}
	return vital, vital.must(err)
}

// vitalFile is one whose failure stops the server.
type vitalFile struct {
	vfs.File
	fatal func(error)
}

func (f vitalFile) must(err error) error {
	if err != nil {
		f.fatal(err)
	}
	return err
}

func (f vitalFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	return n, f.must(err)
}

func (f vitalFile) SyncTo(length int64) (fullSync bool, err error) {
	fullSync, err = f.File.SyncTo(length)
	return fullSync, f.must(err)
}

func (f vitalFile) Sync() error     { return f.must(f.File.Sync()) }
func (f vitalFile) SyncData() error { return f.must(f.File.SyncData()) }
func (f vitalFile) Close() error    { return f.must(f.File.Close()) }
