package storage

import (
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/storage/disk"
)

// logFS is the file system as Pebble sees it.
type logFS struct {
	vfs.FS
	fatal func(error)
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

// guard stops the server at once when a write-ahead file fails. If Pebble met the
// error while switching files, it would panic in a way that nothing can recover.
func (fs logFS) guard(name string, file vfs.File, err error) (vfs.File, error) {
	if !strings.HasSuffix(name, ".log") {
		return file, err
	}
	guarded := writeAheadFile{file, fs.fatal}
	return guarded, guarded.must(err)
}

type writeAheadFile struct {
	vfs.File
	fatal func(error)
}

func (f writeAheadFile) must(err error) error {
	if err != nil {
		f.fatal(err)
	}
	return err
}

func (f writeAheadFile) Write(p []byte) (int, error) {
	n, err := f.File.Write(p)
	return n, f.must(err)
}

func (f writeAheadFile) SyncTo(length int64) (fullSync bool, err error) {
	fullSync, err = f.File.SyncTo(length)
	return fullSync, f.must(err)
}

func (f writeAheadFile) Sync() error     { return f.must(f.File.Sync()) }
func (f writeAheadFile) SyncData() error { return f.must(f.File.SyncData()) }
func (f writeAheadFile) Close() error    { return f.must(f.File.Close()) }
