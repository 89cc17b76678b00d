package logdb

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/storage/disk"
)

// logFS is the file system as Pebble sees it. It stops the server at once when a
// write-ahead file or a directory's sync fails, where Pebble may panic in a
// goroutine of its own, or while it holds its locks.
type logFS struct {
	vfs.FS
	logDir string // without its parents
	fatal  func(error)
}

// Create syncs the directory before Pebble creates the marker that names a new
// manifest. Otherwise a loss of power could keep the marker and lose the manifest.
func (fs logFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(fs.PathBase(name), "marker.") {
		if err := disk.SyncDir(fs.FS, fs.PathDir(name)); err != nil {
			return nil, err
		}
	}
	file, err := fs.FS.Create(name, category)
	return fs.guard(name, file, err)
}

func (fs logFS) ReuseForWrite(oldName, name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := fs.FS.ReuseForWrite(oldName, name, category)
	return fs.guard(name, file, err)
}

func (fs logFS) OpenDir(name string) (vfs.File, error) {
	dir, err := fs.FS.OpenDir(name)
	if err != nil || fs.PathBase(name) != fs.logDir {
		return dir, err
	}
	return vitalFile{dir, fs.fatal}, nil
}

// guard passes on any file but a write-ahead one of the log itself; a backup's copies may fail.
func (fs logFS) guard(name string, file vfs.File, err error) (vfs.File, error) {
	if !isWriteAhead(name) || fs.PathBase(fs.PathDir(name)) != fs.logDir {
		return file, err
	}
	vital := vitalFile{file, fs.fatal}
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
