package archive

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Pruned is what Prune has removed.
type Pruned struct {
	Backups, Files int
	Bytes          int64
}

// abandonedAfter is how long a backup that is not complete may still be under way.
const abandonedAfter = 24 * time.Hour

// Prune removes all that no moment from cutoff on needs. It always keeps the newest state.
func (a *Archive) Prune(ctx context.Context, cutoff, now time.Time) (pruned Pruned, _ error) {
	// Files are listed before the lists that name them, which were written first.
	garbage, err := a.Holdings(ctx)
	if err != nil {
		return pruned, err
	}
	entries, err := a.entries(ctx)
	if err != nil {
		return pruned, err
	}
	spans, err := a.spans(ctx, entries)
	if err != nil {
		return pruned, err
	}
	if len(spans) == 0 { // which may well be a folder of something else
		return pruned, fmt.Errorf("%s has %w", a.Name, ErrNoBackup)
	}
	expired := expiredIDs(spans, cutoff)
	// An idle server's span ends early, and yet it will add to it.
	holder, err := a.readLease(ctx)
	if err != nil {
		return pruned, err
	}
	delete(expired, holder.Backup)
	for _, e := range entries {
		isSuperseded := e.time.Before(spans[len(spans)-1].Time)
		if !e.isDone && isSuperseded && now.Sub(e.time) > abandonedAfter {
			expired[e.id] = true
		}
		if expired[e.id] {
			continue
		}
		if err := a.keepFiles(ctx, e.id, garbage); err != nil {
			return pruned, err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(expired)) {
		if err := a.removeBackup(ctx, id); err != nil {
			return pruned, err
		}
		pruned.Backups++
	}
	maps.DeleteFunc(garbage, func(key string, _ int64) bool { return !fileKey.MatchString(key) })
	for _, size := range garbage {
		pruned.Files++
		pruned.Bytes += size
	}
	return pruned, Each(ctx, slices.Collect(maps.Keys(garbage)), a.remove)
}

// fileKey matches what File.Key returns, and not a file that is being written or that somebody else has put there.
var fileKey = regexp.MustCompile(`^` + dataFolder + `[^.].*\.[0-9a-f]{32}$`)

// expiredIDs returns the spans that end before cutoff, but for the one with the state at that moment.
func expiredIDs(spans []Span, cutoff time.Time) map[string]bool {
	expired := map[string]bool{}
	needed := nearest(spans, cutoff)
	for i, span := range spans {
		if i != needed && span.Until().Before(cutoff) {
			expired[span.ID] = true
		}
	}
	return expired
}

// keepFiles takes the files of a backup and of its segments out of the garbage.
func (a *Archive) keepFiles(ctx context.Context, id string, garbage map[string]int64) error {
	backup, err := a.readBackup(ctx, id)
	if err != nil {
		return err
	}
	files := backup.Files
	objects, err := a.sizes(ctx, segmentsFolder(id))
	if err != nil {
		return err
	}
	for key := range objects {
		if !strings.HasSuffix(key, listSuffix) {
			continue
		}
		var added []File
		if err := a.getJSON(ctx, key, &added); err != nil {
			return err
		}
		files = append(files, added...)
	}
	for _, f := range files {
		delete(garbage, f.Key())
	}
	return nil
}

// removeBackup first makes it count for nothing, and removes its list last, so that another Prune can finish the job.
func (a *Archive) removeBackup(ctx context.Context, id string) error {
	if err := a.remove(ctx, backupsFolder+id+doneSuffix); err != nil {
		return err
	}
	objects, err := a.sizes(ctx, segmentsFolder(id))
	if err != nil {
		return err
	}
	if err := Each(ctx, slices.Collect(maps.Keys(objects)), a.remove); err != nil {
		return err
	}
	_ = a.remove(ctx, segmentsFolder(id)) // only a local folder is there to remove, and an empty one does no harm
	return a.remove(ctx, backupsFolder+id+listSuffix)
}
