package storage

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/disk"
)

// logCopy is the commit log as it was at one commit. With that commit's data files, which
// its maker must keep from being removed, it makes a data directory.
type logCopy struct {
	store *Store
	path  string
	state *state
	time  time.Time
}

// copyLog must be called with commitMu held.
func (s *Store) copyLog(now time.Time) (*logCopy, error) {
	c := &logCopy{
		store: s,
		path:  s.dir.Join(datadir.Spill, fmt.Sprint("backup-", s.NewOID())),
		state: s.applied.Load(),
		time:  now,
	}
	if err := s.db.Copy(c.path); err != nil {
		return nil, errors.Join(disk.Error("create", c.path, err), c.remove())
	}
	return c, nil
}

func (c *logCopy) remove() error { return c.store.FS.RemoveAll(c.path) }

// logNames returns those of its files, as paths within a data directory.
func (c *logCopy) logNames() ([]string, error) {
	names, err := c.store.FS.List(c.path)
	if err != nil {
		return nil, disk.Error("list", c.path, err)
	}
	return sliceutil.Map(names, func(name string) string { return path.Join(datadir.Log, name) }), nil
}

// open takes a path within a data directory.
func (c *logCopy) open(name string) (io.ReadCloser, error) {
	if dir, base := path.Split(name); path.Clean(dir) == datadir.Log {
		return c.store.openPath(c.store.FS.PathJoin(c.path, base))
	}
	return c.store.openFile(name)
}

func (s *Store) openFile(name string) (io.ReadCloser, error) {
	return s.openPath(s.dir.Join(path.Split(name)))
}

func (s *Store) openPath(path string) (io.ReadCloser, error) {
	f, err := s.FS.Open(path)
	if err != nil {
		return nil, disk.Error("open", path, err)
	}
	return f, nil
}

// storedFile is a data file that a commit names.
type storedFile struct {
	name string
	meta *datafile.Meta
}

func fingerprint(sum xxh3.Uint128) string { return fmt.Sprintf("%016x%016x", sum.Hi, sum.Lo) }

// describeFiles reads none of them, since their metadata has a checksum of every part.
func (s *Store) describeFiles(files []storedFile) (described []archive.File, _ error) {
	for _, f := range files {
		meta, err := json.Marshal(f.meta)
		if err != nil {
			return nil, err
		}
		onDisk := s.dir.Join(datadir.Data, f.name)
		info, err := s.FS.Stat(onDisk)
		if err != nil {
			return nil, disk.Error("open", onDisk, err)
		}
		described = append(described, archive.File{
			Name:        path.Join(datadir.Data, f.name),
			Fingerprint: fingerprint(xxh3.Hash128(meta)),
			Size:        info.Size(),
		})
	}
	return described, nil
}

func (c *logCopy) describeByContent(name string) (archive.File, error) {
	f, err := c.open(name)
	if err != nil {
		return archive.File{}, err
	}
	var sum xxh3.Hasher
	size, err := io.Copy(&sum, f)
	return archive.File{Name: name, Fingerprint: fingerprint(sum.Sum128()), Size: size}, errors.Join(err, f.Close())
}

func (s *Store) identity() (datadir.Identity, error) {
	s.identityMu.Lock()
	defer s.identityMu.Unlock()
	return s.dir.Identity()
}

// describe lists the files for an archive. It leaves out those of indexes, which are derived again.
func (c *logCopy) describe(id string) (*archive.Backup, error) {
	identity, err := c.store.identity()
	if err != nil {
		return nil, err
	}
	var files []storedFile
	for storage, manifest := range c.state.manifests {
		for _, f := range manifest.AllFiles() {
			files = append(files, storedFile{datadir.FileName(storage, f.ID), f.File().Meta})
		}
	}
	b := &archive.Backup{ID: id, Lineage: identity.Lineage, Time: c.time, Commit: c.state.commit}
	if b.Files, err = c.store.describeFiles(files); err != nil {
		return nil, err
	}
	names, err := c.logNames()
	if err != nil {
		return nil, err
	}
	for _, name := range append(names, datadir.FormatFile) {
		f, err := c.describeByContent(name)
		if err != nil {
			return nil, err
		}
		b.Files = append(b.Files, f)
	}
	return b, nil
}
