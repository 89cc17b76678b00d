package datadir

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"io/fs"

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
