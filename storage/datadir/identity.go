package datadir

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/internal/stored"
	"github.com/gpgo/gpgo/storage/disk"
)

const identityFile = "IDENTITY"

// Identity tells an archive whose backups it has.
type Identity struct {
	// Lineage passes on to a restored directory, and Directory does not.
	Lineage   string `json:"lineage"`
	Directory string `json:"directory"`
}

// Identity returns the directory's, which it is given the first time.
func (d Dir) Identity() (id Identity, _ error) {
	text, err := disk.ReadFile(d.FS, d.Join(identityFile))
	if errors.Is(err, fs.ErrNotExist) {
		return d.NewIdentity(rand.Text())
	}
	if err == nil {
		err = stored.Unmarshal(text, &id)
	}
	if err != nil {
		return id, disk.Error("read", d.Join(identityFile), err)
	}
	return id, nil
}

// NewIdentity gives the directory one within a lineage.
func (d Dir) NewIdentity(lineage string) (Identity, error) {
	id := Identity{Lineage: lineage, Directory: rand.Text()}
	return id, d.WriteFile(identityFile, func(w io.Writer) error { return json.NewEncoder(w).Encode(id) })
}

// WriteFile makes a file whole and durable, or not at all. Its name is within the directory, with slashes.
func (d Dir) WriteFile(name string, write func(io.Writer) error) error {
	path := d.Join(strings.Split(name, "/")...)
	if err := d.create(d.FS.PathDir(path)); err != nil {
		return disk.Error("create", path, err)
	}
	f, err := d.FS.Create(path+".part", vfs.WriteCategoryUnspecified)
	if err != nil {
		return disk.Error("create", path, err)
	}
	if err := write(f); err != nil {
		return errors.Join(err, f.Close())
	}
	if err = errors.Join(f.Sync(), f.Close()); err == nil {
		err = d.FS.Rename(path+".part", path)
	}
	if err != nil {
		return disk.Error("write", path, err)
	}
	return disk.SyncDir(d.FS, d.FS.PathDir(path))
}
