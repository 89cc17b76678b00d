package datadir

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/storage/disk"
)

// WriteFile makes a file whole and durable, or not at all. Its name is within the directory, with slashes.
// One goroutine at a time may write a name.
func (d Dir) WriteFile(name string, write func(io.Writer) error) error {
	path := d.Join(strings.Split(name, "/")...)
	if err := d.create(d.FS.PathDir(path)); err != nil {
		return disk.Error("create", path, err)
	}
	// Not ".new": a restore writes FORMAT, and FORMAT.new would mark the directory as one to initialize.
	if err := d.writeAndRename(path+".part", path, write); err != nil {
		return err
	}
	return disk.SyncDir(d.FS, d.FS.PathDir(path))
}

// Replace is WriteFile for a small file in a folder.
func (d Dir) Replace(folder, name string, content []byte) error {
	return d.WriteFile(folder+"/"+name, writing(d.Join(folder, name), content))
}

// writeAndRename writes and syncs a temporary file, which then takes a path's place. It passes on write's error as it is.
func (d Dir) writeAndRename(temporary, path string, write func(io.Writer) error) error {
	f, err := d.FS.Create(temporary, vfs.WriteCategoryUnspecified)
	if err != nil {
		return disk.Error("create", path, err)
	}
	if err := write(f); err != nil {
		return errors.Join(err, f.Close(), d.FS.Remove(temporary))
	}
	err = errors.Join(f.Sync(), f.Close())
	if err == nil {
		err = d.FS.Rename(temporary, path)
	}
	if err != nil {
		return disk.Error("write", path, errors.Join(err, d.FS.Remove(temporary)))
	}
	return nil
}

// writing returns a function that writes some content. The path is for its error.
func writing(path string, content []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		// A file system may change what it is given. LimitReader hides WriteTo, so that it is given a copy.
		if _, err := io.Copy(w, io.LimitReader(bytes.NewReader(content), int64(len(content)))); err != nil {
			return disk.Error("write", path, err)
		}
		return nil
	}
}
