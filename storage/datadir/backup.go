package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/internal/stored"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/disk"
)

// BackupFile lists a backup's files, until a server first opens it.
const BackupFile = "BACKUP"

// Contents is what BackupFile holds.
type Contents struct {
	Files []FileSum `json:"files"`
}

// FileSum tells whether a file is as it was.
type FileSum struct {
	Name string `json:"name"` // within the directory, with slashes
	Size int64  `json:"size"`
	XXH3 uint64 `json:"xxh3"`
}

// Encode returns the text of BackupFile.
func (c Contents) Encode() ([]byte, error) { return json.MarshalIndent(c, "", " ") }

// Summer sums the bytes that are written to it.
type Summer struct {
	hash xxh3.Hasher
	size int64
}

func (s *Summer) Write(p []byte) (int, error) {
	s.size += int64(len(p))
	return s.hash.Write(p)
}

// Sum returns the sum of a file that has those bytes.
func (s *Summer) Sum(name string) FileSum {
	return FileSum{Name: name, Size: s.size, XXH3: s.hash.Sum64()}
}

// VerifyBackup compares the directory with its BackupFile, if it has one.
func (d Dir) VerifyBackup() error {
	data, err := disk.ReadFile(d.FS, d.Join(BackupFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var contents Contents
	if stored.Unmarshal(data, &contents) != nil || len(contents.Files) == 0 {
		return d.damagedBackup("%s is no list of files", BackupFile)
	}
	for _, want := range contents.Files {
		if strings.HasSuffix(want.Name, IndexSuffix) {
			continue // it has checksums of its own, and is derived again if they fail
		}
		got, err := d.sum(want.Name)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return d.damagedBackup("%s is missing", want.Name)
		case err != nil:
			return disk.Error("read", d.Join(want.Name), err)
		case got.Size != want.Size:
			return d.damagedBackup("%s has %d bytes, and should have %d", want.Name, got.Size, want.Size)
		case got != want:
			return d.damagedBackup("%s has a wrong checksum", want.Name)
		}
	}
	return nil
}

func (d Dir) sum(name string) (FileSum, error) {
	f, err := d.FS.Open(d.Join(name))
	if err != nil {
		return FileSum{}, err
	}
	var summer Summer
	_, err = io.Copy(&summer, f)
	return summer.Sum(name), errors.Join(err, f.Close())
}

func (d Dir) damagedBackup(format string, args ...any) error {
	return pgerr.New(pgerr.DataCorrupted, "the backup in %s is damaged: %s", d.Path, fmt.Sprintf(format, args...)).
		Hint("Nothing was changed. Use another backup, or remove the file %s to open what is left of this one.", BackupFile)
}

// IsUnopenedBackup reports whether no server has ever written to the directory.
func (d Dir) IsUnopenedBackup() (bool, error) {
	names, err := d.FS.List(d.Path)
	isServers := func(name string) bool { return name == lockFile || strings.HasPrefix(name, markPrefix) }
	return !slices.ContainsFunc(names, isServers), err
}

// BeginServing makes a backup an ordinary data directory, durably, before any of its files changes.
func (d Dir) BeginServing() error {
	if err := d.FS.RemoveAll(d.Join(BackupFile)); err != nil {
		return disk.Error("remove", d.Join(BackupFile), err)
	}
	return disk.SyncDir(d.FS, d.Path)
}
