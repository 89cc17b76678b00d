// Package datadir keeps a data directory's own structure: its format, its lock, and
// the places of its files. It knows nothing of what they hold.
//
// A directory that is refused is left untouched, and one whose initialization was
// interrupted is never taken for a whole one.
//
// This package is part of the engine's inside and has no stable API.
package datadir

import (
	"errors"
	"fmt"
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
	FormatFile     = "FORMAT"
	unfinishedFile = "FORMAT.new" // until the directory is initialized
	lockFile       = "LOCK"
	markPrefix     = "COMMITTED."
	Log            = "log"
	Data           = "data"
	Spill          = "spill"
	ErrorLogs      = "errlog"
	Lake           = "lake"
	orphanDir      = "orphans"
)

// FileSuffix ends the name of each data file.
const FileSuffix = ".parquet"

// Dir is a data directory, which need not exist yet.
type Dir struct {
	FS   vfs.FS
	Path string
}

// Join returns the path of an entry.
func (d Dir) Join(names ...string) string {
	return d.FS.PathJoin(append([]string{d.Path}, names...)...)
}

// FileName names the file of a table's fragment.
func FileName(storage catalog.OID, fragment uint64) string {
	return fmt.Sprintf("%d-%d%s", storage, fragment, FileSuffix)
}

// Inspect refuses a directory that this version must not touch, and reports
// whether it has yet to be initialized.
func (d Dir) Inspect() (fresh bool, _ error) {
	names, err := d.FS.List(d.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, fmt.Errorf("could not read the data directory: %w", err)
	}
	if slices.Contains(names, FormatFile) {
		_, err := d.readFormat()
		return false, err
	}
	foreign := slices.ContainsFunc(names, func(name string) bool { return name != lockFile && name != "lost+found" })
	if foreign && !slices.Contains(names, unfinishedFile) {
		return false, fmt.Errorf("%s is not empty and is not a gpgo data directory: it has no %s file", d.Path, FormatFile)
	}
	return true, nil
}

// create makes a directory and its missing parents, durably.
func (d Dir) create(path string) error {
	if _, err := d.FS.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := d.FS.PathDir(path)
	if parent != path {
		if err := d.create(parent); err != nil {
			return err
		}
	}
	if err := d.FS.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return disk.SyncDir(d.FS, parent)
}

// BeginInitializing claims the directory, and clears what an interrupted attempt left.
func (d Dir) BeginInitializing() error {
	if err := d.writeFormat(unfinishedFile); err != nil {
		return err
	}
	if err := disk.SyncDir(d.FS, d.Path); err != nil {
		return err
	}
	return errors.Join(d.FS.RemoveAll(d.Join(Log)), d.FS.MkdirAll(d.Join(Log), 0o700), d.FS.MkdirAll(d.Join(Data), 0o700))
}

// FinishInitializing makes it a data directory, once the log has its first commit.
func (d Dir) FinishInitializing() error {
	if err := disk.SyncDir(d.FS, d.Path); err != nil {
		return err
	}
	if err := d.FS.Rename(d.Join(unfinishedFile), d.Join(FormatFile)); err != nil {
		return disk.Error("create", d.Join(FormatFile), err)
	}
	return disk.SyncDir(d.FS, d.Path)
}

// CommittedMark returns a commit that the log is known to have held. It is the
// name of an empty file, and shows up a log that has lost its end.
func (d Dir) CommittedMark() (commit uint64, _ error) {
	names, err := d.FS.List(d.Path)
	for _, name := range names {
		if digits, ok := strings.CutPrefix(name, markPrefix); ok {
			marked, _ := strconv.ParseUint(digits, 10, 64)
			commit = max(commit, marked)
		}
	}
	return commit, err
}

// MoveMark needs no sync, since an older mark, or none, is still true.
func (d Dir) MoveMark(from, to uint64) error {
	path := func(commit uint64) string { return d.Join(markPrefix + strconv.FormatUint(commit, 10)) }
	if err := d.FS.Rename(path(from), path(to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := d.FS.Create(path(to), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	return f.Close()
}

// SetOrphansAside moves away the data files that no commit names: those of
// transactions that never committed, and those that the background had yet to remove.
func (d Dir) SetOrphansAside(named map[string]bool) error {
	names, err := d.FS.List(d.Join(Data))
	if errors.Is(err, fs.ErrNotExist) {
		return d.create(d.Join(Data))
	} else if err != nil {
		return disk.Error("list", d.Join(Data), err)
	}
	for _, name := range names {
		if named[name] || !strings.HasSuffix(name, FileSuffix) {
			continue
		}
		from := d.Join(Data, name)
		if d.FS.MkdirAll(d.Join(orphanDir), 0o700) != nil || d.FS.Rename(from, d.Join(orphanDir, name)) != nil {
			// On a full disk there may be no room even for a directory entry.
			if err := d.FS.Remove(from); err != nil {
				return disk.Error("remove", from, err)
			}
		}
	}
	return nil
}

// RemoveOrphans removes the files that were set aside.
func (d Dir) RemoveOrphans() error { return d.FS.RemoveAll(d.Join(orphanDir)) }

// SyncFiles makes the names of new data files durable.
func (d Dir) SyncFiles() error { return disk.SyncDir(d.FS, d.Join(Data)) }
