package lake

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/gpgo/gpgo/format/iceberg"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	// manifestEntries is the most in a manifest, and so the most that are written again when one file goes.
	manifestEntries = 256
	// maxShortManifests is how many of one kind may be less than half full before they are merged.
	maxShortManifests = 8
)

// manifest is one of the current snapshot's, with its live entries.
type manifest struct {
	iceberg.Manifest
	entries []*iceberg.Entry
}

// manifestKind is what the entries of a manifest have in common.
type manifestKind struct {
	content iceberg.Content
	spec    int
}

func (m *manifest) kind() manifestKind { return manifestKind{m.Content, m.SpecID} }

func (m *manifest) isShort() bool { return len(m.entries) < manifestEntries/2 }

// retire notes a file that the new snapshot is the first to lack.
func (c *icebergChange) retire(located string) {
	c.retired = append(c.retired, retiredFile{name: c.location.nameOf(located), last: c.snapshot.Sequence - 1})
}

// addSnapshot writes the manifests that have changed, and their list.
func (c *icebergChange) addSnapshot(ctx context.Context) error {
	loose := c.dissolveManifests()
	for _, e := range c.added {
		kind := manifestKind{e.Content, e.SpecID}
		loose[kind] = append(loose[kind], e)
	}
	orphaned := c.metadata.DropOrphanedSpecs(func(spec int) bool { return !c.hasFilesOf(spec, loose) })
	maps.DeleteFunc(loose, func(kind manifestKind, _ []*iceberg.Entry) bool { return slices.Contains(orphaned, kind.spec) })
	for _, entries := range loose {
		for some := range slices.Chunk(entries, manifestEntries) {
			if err := c.writeManifest(ctx, some); err != nil {
				return err
			}
		}
	}
	name := metadataFolder + ownPrefix + "list-" + randomName() + ".avro"
	content, err := iceberg.EncodeManifestList(&c.snapshot, sliceutil.Map(c.manifests, func(m *manifest) iceberg.Manifest { return m.Manifest }))
	if err != nil {
		return err
	}
	c.snapshot.ManifestList = c.location.locate(name)
	c.snapshot.SchemaID = new(c.metadata.SchemaID)
	c.snapshot.Summary = c.summary()
	c.snapshot.Millis = time.Now().UnixMilli()
	if parent := c.metadata.Snapshot(c.snapshot.ParentID); parent != nil {
		c.retire(parent.ManifestList)
		c.snapshot.Millis = max(c.snapshot.Millis, parent.Millis)
	}
	c.metadata.AddSnapshot(c.snapshot)
	if orphaned != nil { // the earlier snapshots need those specs
		c.metadata.Expire(time.UnixMilli(c.snapshot.Millis))
	}
	return c.location.add(ctx, name, content)
}

// hasFilesOf reports whether the new snapshot has a live file of a partition spec.
func (c *icebergChange) hasFilesOf(spec int, loose map[manifestKind][]*iceberg.Entry) bool {
	isLive := func(e *iceberg.Entry) bool { return e.Status != iceberg.Deleted }
	for kind, entries := range loose {
		if kind.spec == spec && slices.ContainsFunc(entries, isLive) {
			return true
		}
	}
	return slices.ContainsFunc(c.manifests, func(m *manifest) bool { return m.SpecID == spec })
}

// dissolveManifests retires those that lose a file or are worth merging, and returns their entries as the new snapshot has them.
func (c *icebergChange) dissolveManifests() map[manifestKind][]*iceberg.Entry {
	short := map[manifestKind]int{}
	for _, m := range c.manifests {
		short[m.kind()] += vector.Bit(m.isShort())
	}
	opened, kept := sliceutil.Partition(c.manifests, func(m *manifest) bool {
		losesFile := slices.ContainsFunc(m.entries, func(e *iceberg.Entry) bool { return c.removed[e] })
		return losesFile || len(m.entries) == 0 || m.isShort() && short[m.kind()] >= maxShortManifests
	})
	c.manifests = kept
	loose := map[manifestKind][]*iceberg.Entry{}
	for _, m := range opened {
		c.retire(m.Path)
		for _, e := range m.entries {
			e.Status = iceberg.Existing
			if c.removed[e] {
				e.Status = iceberg.Deleted
				e.SnapshotID = c.snapshot.ID
				c.retire(e.Path)
			}
			loose[m.kind()] = append(loose[m.kind()], e)
		}
	}
	return loose
}

func (c *icebergChange) writeManifest(ctx context.Context, entries []*iceberg.Entry) error {
	listed, content, err := c.metadata.EncodeManifest(&c.snapshot, entries)
	if err != nil {
		return err
	}
	name := metadataFolder + ownPrefix + randomName() + ".avro"
	listed.Path = c.location.locate(name)
	live := slices.DeleteFunc(slices.Clone(entries), func(e *iceberg.Entry) bool { return e.Status == iceberg.Deleted })
	c.manifests = append(c.manifests, &manifest{Manifest: listed, entries: live})
	return c.location.add(ctx, name, content)
}

// summary returns the counts that other engines show, and plan by.
func (c *icebergChange) summary() map[string]string {
	counts := map[string]int64{
		"total-records": 0, "total-data-files": 0, "total-files-size": 0, "total-delete-files": 0, "total-position-deletes": 0, "total-equality-deletes": 0,
	}
	count := func(e *iceberg.Entry, ofData, ofDeletes string) {
		counts[ofDeletes+"-files-size"] += e.Size
		if e.Content == iceberg.Data {
			counts[ofData+"-data-files"]++
			counts[ofData+"-records"] += e.Rows
		} else {
			counts[ofDeletes+"-delete-files"]++
			counts[ofDeletes+"-position-deletes"] += e.Rows
		}
	}
	for _, m := range c.manifests {
		for _, e := range m.entries {
			count(e, "total", "total")
		}
	}
	for _, e := range c.added {
		count(e, "added", "added")
	}
	for e := range c.removed {
		count(e, "deleted", "removed")
	}
	summary := map[string]string{"operation": "overwrite", "gpgo.commit": strconv.FormatUint(c.committed.Number(), 10)}
	switch {
	case len(c.removed) == 0 && counts["added-delete-files"] == 0:
		summary["operation"] = "append"
	case counts["added-data-files"] == 0:
		summary["operation"] = "delete"
	}
	for name, n := range counts {
		summary[name] = strconv.FormatInt(n, 10)
	}
	return summary
}
