package storage

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/logdb"
)

// Restored says what Restore has written.
type Restored struct {
	// Time is that of the last change in it.
	Time  time.Time
	Files int
	Bytes int64
	// GapUntil is set if the archive lacks commits between Time and this, the time of its next backup.
	GapUntil time.Time
}

// restorer fills a data directory. Its store is never opened, and only lends its settings.
type restorer struct {
	*Store
	from   *archive.Archive
	moment time.Time
	// files has the newest that the archive lists under each name.
	files map[string]archive.File

	mu     sync.Mutex
	result Restored
}

// Restore writes to an empty directory the state that an archive has of a moment, or its newest if that is zero.
// It verifies each file's checksum. No server opens the directory unless Restore has succeeded.
func Restore(ctx context.Context, from *archive.Archive, moment time.Time, dir string, options Options) (Restored, error) {
	span, later, err := from.Find(ctx, moment)
	if err != nil {
		return Restored{}, err
	}
	r := &restorer{Store: newStore(dir, options), from: from, moment: moment, files: map[string]archive.File{}}
	r.result.Time = span.Time
	r.note(span.Files)
	isOfLog := func(f archive.File) bool { return path.Dir(f.Name) == datadir.Log }
	logFiles, _ := sliceutil.Partition(span.Files, isOfLog)
	if err := archive.Each(ctx, logFiles, r.fetch); err != nil {
		return Restored{}, err
	}
	names, commit, err := r.replay(ctx, span.Segments)
	if err != nil {
		return Restored{}, err
	}
	if later != nil && later.Commit != commit {
		r.result.GapUntil = later.Time
	}
	if err := archive.Each(ctx, names, r.fetchNamed); err != nil {
		return Restored{}, err
	}
	if _, err := r.dir.NewIdentity(span.Lineage); err != nil {
		return Restored{}, err
	}
	err = r.fetchNamed(ctx, datadir.FormatFile)
	return r.result, err
}

func (r *restorer) note(files []archive.File) {
	for _, f := range files {
		r.files[f.Name] = f
	}
}

func (r *restorer) fetchNamed(ctx context.Context, name string) error {
	f, isListed := r.files[name]
	if !isListed {
		return pgerr.New(pgerr.DataCorrupted, "the archive in %s is damaged: no list has the file %s", r.from.Name, name)
	}
	return r.fetch(ctx, f)
}

func (r *restorer) fetch(ctx context.Context, f archive.File) error {
	r.mu.Lock()
	r.result.Files++
	r.result.Bytes += f.Size
	r.mu.Unlock()
	return r.dir.WriteFile(f.Name, func(w io.Writer) error { return r.from.Get(ctx, f.Key(), w) })
}

// replay brings the log up to the moment. It returns the data files that the log then names, and its last commit.
func (r *restorer) replay(ctx context.Context, segments []archive.Segment) (names []string, commit uint64, err error) {
	if r.db, err = logdb.Open(r.logConfig()); err != nil {
		return nil, 0, fmt.Errorf("could not open the backup's commit log: %w", err)
	}
	defer func() { err = errors.Join(err, r.db.Close(), r.FS.RemoveAll(r.dir.Join(datadir.Spill))) }()
	const fetchedTogether = 16
	for some := range slices.Chunk(segments, fetchedTogether) {
		if err := archive.Each(ctx, some, r.fetchSegment); err != nil {
			return nil, 0, err
		}
		for _, s := range some {
			added, err := r.from.FilesOf(ctx, s)
			if err != nil {
				return nil, 0, err
			}
			r.note(added)
			if err := r.replaySegment(s); err != nil {
				return nil, 0, err
			}
		}
	}
	// This leaves the mark by which start-up knows that the log of a backup is whole.
	if err := r.db.Sync(); err != nil {
		return nil, 0, err
	}
	return namedFiles(r.db)
}

func segmentName(s archive.Segment) string { return path.Join(datadir.Spill, strconv.Itoa(s.Number)) }

func (r *restorer) fetchSegment(ctx context.Context, s archive.Segment) error {
	return r.dir.WriteFile(segmentName(s), func(w io.Writer) error { return r.from.Get(ctx, s.Key(), w) })
}

// replaySegment may stop within a transaction's writes. Start-up takes that as it takes a crash.
func (r *restorer) replaySegment(s archive.Segment) (err error) {
	file, err := r.openFile(segmentName(s))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close(), r.FS.Remove(r.dir.Join(segmentName(s)))) }()
	records := bufio.NewReader(file)
	for {
		at, batch, err := archive.ReadRecord(records)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case !r.moment.IsZero() && at.After(r.moment):
			return nil
		}
		if err := r.db.Replay(batch); err != nil {
			return err
		}
		r.result.Time = at
	}
}

// namedFiles returns a log's data files, as paths within its directory, and its last commit.
func namedFiles(db *logdb.DB) (names []string, commit uint64, _ error) {
	records, err := db.NewIter(&pebble.IterOptions{UpperBound: []byte{fragmentPrefix + 1}})
	if err != nil {
		return nil, 0, err
	}
	for records.First(); records.Valid(); records.Next() {
		switch key := records.Key(); key[0] {
		case countersPrefix:
			commit = be.Uint64(records.Value())
		case fragmentPrefix:
			if storage, id, kind, _ := decodeFragmentKey(key); kind == fileKind {
				names = append(names, path.Join(datadir.Data, datadir.FileName(storage, id)))
			}
		}
	}
	return names, commit, records.Close()
}
