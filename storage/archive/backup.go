package archive

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gpgo/gpgo/storage/objstore"
)

// File is one of a data directory's.
type File struct {
	// Name is within the directory, with slashes.
	Name string `json:"name"`
	// Fingerprint tells apart the files that have had one name.
	Fingerprint string `json:"fingerprint"`
	Size        int64  `json:"size"`
}

// Key is that of the file's object.
func (f File) Key() string { return dataFolder + path.Base(f.Name) + "." + f.Fingerprint }

// Backup lists the files that a data directory had at one commit.
type Backup struct {
	ID string `json:"id"`
	// Lineage is the same for a data directory and all that have been restored from it.
	Lineage string    `json:"lineage"`
	Time    time.Time `json:"time"`
	Commit  uint64    `json:"commit"`
	Files   []File    `json:"files"`
}

const timeLayout = "20060102T150405.000000Z"

func formatTime(t time.Time) string { return t.UTC().Format(timeLayout) }

// NewID returns one for a backup. They sort by time.
func NewID(t time.Time) string { return formatTime(t) + "-" + rand.Text()[:6] }

// Encode returns the text of the backup's list.
func (b *Backup) Encode() ([]byte, error) { return json.Marshal(b) }

// Bytes is the size of all its files.
func (b *Backup) Bytes() (sum int64) {
	for _, f := range b.Files {
		sum += f.Size
	}
	return sum
}

// checkNames refuses a list that a restore would follow out of its directory.
func (a *Archive) checkNames(files []File) error {
	for _, f := range files {
		if !filepath.IsLocal(f.Name) || strings.Contains(f.Fingerprint, "/") {
			return a.damaged("it lists the file %q, which lies outside a data directory", f.Name)
		}
	}
	return nil
}

// entry is a backup as the names in its folder show it.
type entry struct {
	id     string
	time   time.Time
	isDone bool
}

// entries returns all backups, complete or not, the oldest first.
func (a *Archive) entries(ctx context.Context) (entries []entry, _ error) {
	objects, err := a.sizes(ctx, backupsFolder)
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		id, isList := strings.CutSuffix(strings.TrimPrefix(key, backupsFolder), listSuffix)
		stamp, _, _ := strings.Cut(id, "-")
		if taken, err := time.Parse(timeLayout, stamp); isList && err == nil {
			_, isDone := objects[backupsFolder+id+doneSuffix]
			entries = append(entries, entry{id: id, time: taken, isDone: isDone})
		}
	}
	return entries, err
}

func (a *Archive) readBackup(ctx context.Context, id string) (*Backup, error) {
	b := new(Backup)
	if err := a.getJSON(ctx, backupsFolder+id+listSuffix, b); err != nil {
		return nil, err
	}
	return b, a.checkNames(b.Files)
}

// Holdings returns the size of each file that the archive has, by its key.
func (a *Archive) Holdings(ctx context.Context) (map[string]int64, error) {
	return a.sizes(ctx, dataFolder)
}

// Lacking returns those of the backup's files that are not among some holdings.
func (b *Backup) Lacking(holdings map[string]int64) []File {
	return slices.DeleteFunc(slices.Clone(b.Files), func(f File) bool {
		size, isHeld := holdings[f.Key()]
		return isHeld && size == f.Size
	})
}

// CheckLineage refuses an archive that has the backups of another database. A server that has lost its
// data, and started on an empty directory, would otherwise bury them under its own and then prune them.
func (a *Archive) CheckLineage(ctx context.Context, lineage string) error {
	entries, err := a.entries(ctx)
	if err != nil {
		return err
	}
	for _, e := range slices.Backward(entries) {
		if !e.isDone {
			continue
		}
		newest, err := a.readBackup(ctx, e.id)
		if err == nil && newest.Lineage != lineage {
			return fmt.Errorf("%s has the backups of another data directory: restore from it, or choose another location", a.Name)
		}
		return err
	}
	return nil
}

// Begin announces a backup, whose files must then be put.
func (a *Archive) Begin(ctx context.Context, b *Backup) error {
	if !filepath.IsLocal(b.ID) {
		return fmt.Errorf("%q is not the name of a backup", b.ID)
	}
	if err := cmp.Or(a.checkNames(b.Files), a.CheckLineage(ctx, b.Lineage)); err != nil {
		return err
	}
	return a.putJSON(ctx, backupsFolder+b.ID+listSuffix, b)
}

// Finish makes a backup count, if all its files are there.
func (a *Archive) Finish(ctx context.Context, b *Backup) error {
	holdings, err := a.Holdings(ctx)
	if err != nil {
		return err
	}
	if lacking := b.Lacking(holdings); len(lacking) > 0 {
		return fmt.Errorf("%s has gone from %s during the backup: take it again", lacking[0].Key(), a.Name)
	}
	return objstore.Put(ctx, a.Store, a.Root+backupsFolder+b.ID+doneSuffix, nil, objstore.Replace)
}
