package storage

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/disk"
	"github.com/gpgo/gpgo/storage/history"
	"github.com/gpgo/gpgo/storage/table"
)

// Committed is the catalog and the rows as one durable commit left them. It holds no lock, so no
// statement waits for it, and it keeps its files until Close. Any goroutine may read it.
type Committed struct {
	store *Store
	state *state
}

// PinCommitted returns the newest commit. The caller must Close it.
func (s *Store) PinCommitted() *Committed { return &Committed{store: s, state: s.pin()} }

// Close lets go of the files.
func (c *Committed) Close() { c.store.unpin(c.state.commit) }

// Number returns the commit's sequence number.
func (c *Committed) Number() uint64 { return c.state.commit }

// Catalog returns the definitions.
func (c *Committed) Catalog() *catalog.Catalog { return c.state.catalog }

// Readers returns one for each fragment of a table that has storage. A fragment's id, and the
// positions of its rows, are the same in every later commit that has it, after a restart too.
func (c *Committed) Readers(def *catalog.Table) (readers []table.Reader) {
	manifest := c.state.manifests.of(def.Storage)
	for _, f := range slices.Concat(manifest.Files, manifest.Tail) {
		readers = append(readers, c.store.space.Reader(def, f, c.state.commit))
	}
	return readers
}

// Instant returns that of a keyed table's newest commit, or zero if its timeline is empty.
func (c *Committed) Instant(def *catalog.Table) keyed.Instant {
	timeline := history.New(history.Source{Timeline: &c.store.sharedTable(def.Storage).timeline, Commit: c.state.commit}).Timeline
	if len(timeline) == 0 {
		return 0
	}
	return timeline[len(timeline)-1].Instant
}

// ChangedAfter reports whether a commit after the given one, since the store was opened, has changed a row of a table.
func (s *Store) ChangedAfter(commit uint64, def *catalog.Table) bool {
	return def.HasStorage() && s.sharedTable(def.Storage).lastChange.Load() > commit
}

// ReadPrivate returns a small file of the data directory's folder for publishing, or nil if there is none.
func (s *Store) ReadPrivate(name string) ([]byte, error) {
	path := s.dir.Join(datadir.Lake, name)
	content, err := disk.ReadFile(s.FS, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, disk.Error("read", path, err)
	}
	return content, nil
}

// WritePrivate replaces such a file, at once and durably. No backup has it.
func (s *Store) WritePrivate(name string, content []byte) error {
	return s.dir.Replace(datadir.Lake, name, content)
}
