package storage

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/disk"
)

// The entries of a data directory.
const (
	formatFile     = "FORMAT"
	unfinishedFile = "FORMAT.new" // until the directory is initialized
	lockFile       = "LOCK"
	markPrefix     = "COMMITTED."
	logDir         = "log"
	dataDir        = "data"
	spillDir       = "spill"
	orphanDir      = "orphans"
)

const (
	formatVersion = 1
	formatText    = "gpgo data directory, format %d\n"
	fileSuffix    = ".parquet"
)

// directory is the data directory's own structure.
type directory struct {
	fs   vfs.FS
	path string
}

func (d directory) join(names ...string) string {
	return d.fs.PathJoin(append([]string{d.path}, names...)...)
}

// fileName names the file of a table's part.
func fileName(storage catalog.OID, part uint64) string {
	return fmt.Sprintf("%d-%d%s", storage, part, fileSuffix)
}

// inspect refuses a directory that this version must not touch, and reports
// whether it has yet to be initialized.
func (d directory) inspect() (fresh bool, _ error) {
	names, err := d.fs.List(d.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("could not read the data directory: %w", err)
	}
	if slices.Contains(names, formatFile) {
		return false, d.checkFormat()
	}
	foreign := slices.ContainsFunc(names, func(name string) bool { return name != lockFile && name != "lost+found" })
	if foreign && !slices.Contains(names, unfinishedFile) {
		return false, fmt.Errorf("%s is not empty and is not a gpgo data directory: it has no %s file", d.path, formatFile)
	}
	return true, nil
}

func (d directory) checkFormat() error {
	path := d.join(formatFile)
	f, err := d.fs.Open(path)
	if err != nil {
		return disk.Error("open", path, err)
	}
	text, err := io.ReadAll(io.LimitReader(f, 256))
	if err = errors.Join(err, f.Close()); err != nil {
		return disk.Error("read", path, err)
	}
	var version int
	if _, err := fmt.Sscanf(string(text), formatText, &version); err != nil {
		return fmt.Errorf("%s is not a gpgo data directory: its %s file is not gpgo's", d.path, formatFile)
	}
	if version > formatVersion {
		return fmt.Errorf("%s has format %d, and this gpgo reads only up to format %d: use a newer gpgo", d.path, version, formatVersion)
	}
	return nil
}

// lock keeps other servers out. It leaves no trace in a directory that is refused.
func (d directory) lock(create bool) (io.Closer, error) {
	fresh, err := d.inspect()
	switch {
	case err != nil:
		return nil, err
	case fresh && !create:
		return nil, fmt.Errorf("%s is not a gpgo data directory", d.path)
	case fresh:
		if err := d.create(d.path); err != nil {
			return nil, fmt.Errorf("could not create the data directory: %w", err)
		}
	}
	closer, err := d.fs.Lock(d.join(lockFile))
	if _, notOpened := errors.AsType[*fs.PathError](err); notOpened {
		return nil, fmt.Errorf("could not lock the data directory: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("data directory %s is locked: another gpgo is using it", d.path)
	}
	return closer, nil
}

// create makes a directory and its missing parents, durably.
func (d directory) create(path string) error {
	if _, err := d.fs.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := d.fs.PathDir(path)
	if parent != path {
		if err := d.create(parent); err != nil {
			return err
		}
	}
	if err := d.fs.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return disk.SyncDir(d.fs, parent)
}

// beginInitializing claims the directory, and clears what an interrupted attempt left.
func (d directory) beginInitializing() error {
	path := d.join(unfinishedFile)
	f, err := d.fs.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return disk.Error("create", path, err)
	}
	_, err = f.WriteAt(fmt.Appendf(nil, formatText, formatVersion), 0)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return disk.Error("write", path, err)
	}
	if err := disk.SyncDir(d.fs, d.path); err != nil {
		return err
	}
	return errors.Join(d.fs.RemoveAll(d.join(logDir)), d.fs.MkdirAll(d.join(logDir), 0o700), d.fs.MkdirAll(d.join(dataDir), 0o700))
}

func (d directory) finishInitializing() error {
	if err := disk.SyncDir(d.fs, d.path); err != nil {
		return err
	}
	if err := d.fs.Rename(d.join(unfinishedFile), d.join(formatFile)); err != nil {
		return disk.Error("create", d.join(formatFile), err)
	}
	return disk.SyncDir(d.fs, d.path)
}

// committedMark returns a commit that the log is known to have held. It is the
// name of an empty file, and shows up a log that has lost its end.
func (d directory) committedMark() (commit uint64, _ error) {
	names, err := d.fs.List(d.path)
	for _, name := range names {
		if digits, ok := strings.CutPrefix(name, markPrefix); ok {
			marked, _ := strconv.ParseUint(digits, 10, 64)
			commit = max(commit, marked)
		}
	}
	return commit, err
}

// moveMark needs no sync, since an older mark, or none, is still true.
func (d directory) moveMark(from, to uint64) error {
	path := func(commit uint64) string { return d.join(markPrefix + strconv.FormatUint(commit, 10)) }
	if err := d.fs.Rename(path(from), path(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := d.fs.Create(path(to), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	return f.Close()
}

// setOrphansAside moves away the files that no commit names: those of
// transactions that never committed, and those that upkeep had yet to remove.
func (s *Store) setOrphansAside() error {
	named := map[string]bool{}
	for storage, l := range s.published.Load().layouts {
		for _, p := range slices.Concat(l.files, l.history) {
			named[fileName(storage, p.id)] = true
		}
	}
	names, err := s.FS.List(s.dir.join(dataDir))
	if errors.Is(err, fs.ErrNotExist) {
		return s.dir.create(s.dir.join(dataDir))
	} else if err != nil {
		return disk.Error("list", s.dir.join(dataDir), err)
	}
	for _, name := range names {
		if named[name] || !strings.HasSuffix(name, fileSuffix) {
			continue
		}
		from := s.dir.join(dataDir, name)
		if s.FS.MkdirAll(s.dir.join(orphanDir), 0o700) != nil || s.FS.Rename(from, s.dir.join(orphanDir, name)) != nil {
			// On a full disk there may be no room even for a directory entry.
			if err := s.FS.Remove(from); err != nil {
				return disk.Error("remove", from, err)
			}
		}
	}
	return nil
}
