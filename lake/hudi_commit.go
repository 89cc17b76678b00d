package lake

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpgo/gpgo/format/hive"
	"github.com/gpgo/gpgo/format/hudi"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/objstore"
)

// hudiChange is a commit in the making.
type hudiChange struct {
	*hudiMirror
	*export
	columns    []*column
	provenance provenance
	// stale has the current files that will be rewritten or replaced, by their fragments.
	stale map[uint64][]hudi.BaseFile
	// changed are the fragments that need new files.
	changed  []*fragment
	isNeeded bool

	instant string
	written map[string][]hudi.WrittenFile
}

// virtualKeysKey tells, in a commit, whether its files' meta fields are NULL.
const virtualKeysKey = "gpgo.virtual_keys"

// stateOf returns a text that changes with a fragment's rows. It is empty if none is live.
func stateOf(f *fragment) string {
	live := f.Inserted - f.deleted(f.Inserted).Count()
	if live == 0 {
		return ""
	}
	return fmt.Sprintf(tokenFormat, f.Inserted, live)
}

// plan finds what the mirror lacks.
func (c *hudiChange) plan(ctx context.Context) (err error) {
	last, commit := c.newest()
	c.stale = map[uint64][]hudi.BaseFile{}
	for _, file := range c.timeline.FilesAt(last.Time, c.files, c.commits) {
		var id uint64
		_, _ = fmt.Sscanf(file.ID, groupFormat, &id) // zero is no fragment's
		c.stale[id] = append(c.stale[id], file)
	}
	old := c.ownProvenance(parseProvenance(commit.Extra[provenanceKey]))
	// Readers match columns by name, so a file must not have one under a name that is no longer its own.
	isRenamed := slices.ContainsFunc(old.Columns, func(was columnProvenance) bool {
		now := c.table.Column(was.ID)
		return now == nil || now.Name != was.Name
	})
	canKeep := !isRenamed && commit.Extra[virtualKeysKey] == strconv.FormatBool(c.table.Keyed.VirtualKeys)
	kept := mirroredRows{}
	for _, f := range c.fragments {
		if files := c.stale[f.id()]; canKeep && files != nil && files[0].Token == stateOf(f) {
			kept[f.id()] = f.Inserted
		}
	}
	if c.columns, c.provenance, err = c.chooseColumns(ctx, old, kept); err != nil {
		return err
	}
	for _, f := range c.fragments {
		if _, stays := kept[f.id()]; stays {
			delete(c.stale, f.id())
		} else if stateOf(f) != "" {
			c.changed = append(c.changed, f)
		}
	}
	c.isNeeded = len(c.stale)+len(c.changed) > 0 || !canKeep || c.provenance.String() != old.String()
	return nil
}

// commit writes the files, and then the instant that shows them.
func (c *hudiChange) commit(ctx context.Context) error {
	// The instant is the table's own, unless only its files or its definition have changed.
	now := keyed.Instant(time.Now().UnixMilli())
	instant := cmp.Or(c.committed.Instant(c.table), now-1)
	if last, _ := c.newest(); last.Time != "" {
		previous, _ := keyed.ParseInstant(last.Time)
		instant = max(instant, previous+1)
	}
	c.instant = instant.String()
	c.written = map[string][]hudi.WrittenFile{}
	for _, f := range c.changed {
		if err := c.rewrite(ctx, f); err != nil {
			return err
		}
	}
	commit, action := c.describeCommit()
	if err := c.requireClaim(ctx, c.location); err != nil {
		return err
	}
	name := c.instant + "." + action
	if err := c.location.putVersion(ctx, hudi.MetaFolder+name, "", pgerr.Must(json.Marshal(commit))); err != nil {
		return err
	}
	metrics.PublishedSnapshots.Inc()
	lazymap.Set(&c.commits, c.instant, commit)
	earlier := sliceutil.Map(c.timeline.Completed, func(i hudi.Instant) string { return i.File })
	c.timeline = hudi.NewTimeline(append(earlier, name))
	return nil
}

// describeCommit returns the content of the instant's file, and its action. File groups that are still stale are replaced.
func (c *hudiChange) describeCommit() (_ *hudi.Commit, action string) {
	fields := sliceutil.Map(c.columns, func(column *column) types.Field {
		return types.Field{Name: column.output.Name, Type: column.output.Stored()}
	})
	commit := &hudi.Commit{Written: c.written, Operation: "UPSERT", Extra: map[string]string{
		"schema":       hudi.EncodeSchema(fields),
		provenanceKey:  c.provenance.String(),
		madeKey:        keyed.Instant(time.Now().UnixMilli()).String(),
		virtualKeysKey: strconv.FormatBool(c.table.Keyed.VirtualKeys),
	}}
	action = hudi.CommitAction
	for _, files := range c.stale {
		for _, file := range files {
			action = hudi.ReplaceAction
			commit.Operation = "INSERT_OVERWRITE"
			lazymap.Set(&commit.Replaced, file.Partition, append(commit.Replaced[file.Partition], file.ID))
		}
	}
	return commit, action
}

// rewrite gives each partition of a fragment a new file, in the group that it had if there is one.
func (c *hudiChange) rewrite(ctx context.Context, f *fragment) error {
	partitions, err := c.partition(ctx, f)
	if err != nil {
		return err
	}
	for partition, rows := range partitions {
		file := hudi.BaseFile{Token: stateOf(f), Time: c.instant, Format: "parquet"}
		file.Group = hudi.Group{Partition: partition, ID: fmt.Sprintf(groupFormat, f.id()) + randomName()}
		written := hudi.WrittenFile{Partition: partition, Previous: hudi.NoPrevious, Rows: int64(len(rows))}
		old := c.stale[f.id()]
		if at := slices.IndexFunc(old, func(old hudi.BaseFile) bool { return old.Partition == partition }); at >= 0 {
			file.Group = old[at].Group
			written.Previous = old[at].Time
			c.stale[f.id()] = slices.Delete(old, at, at+1)
		}
		if err := c.mark(ctx, partition); err != nil {
			return err
		}
		size, err := c.write(ctx, parquetFile{name: file.Path(), fragment: f, rows: rows, columns: append(c.metaFields(file), c.columns...)})
		if err != nil {
			return err
		}
		written.ID = file.ID
		written.Path = file.Path()
		written.Size = size
		written.Written = size
		c.written[partition] = append(c.written[partition], written)
		c.files = append(c.files, file)
	}
	return nil
}

func (c *hudiChange) metaFields(file hudi.BaseFile) []*column {
	return sliceutil.Map(catalog.MetaFields, func(f catalog.NamedColumn) *column {
		meta := &column{id: f.ID, stored: types.Text, output: parquet.NewTableOutput(f.Name, types.Text, 0)}
		switch {
		case c.table.Keyed.VirtualKeys:
			meta.fixed = new(types.Null)
		case f.ID == catalog.PartitionPath:
			meta.fixed = new(types.TextValue(file.Partition))
		case f.ID == catalog.FileName:
			meta.fixed = new(types.TextValue(file.Name()))
		default:
			return meta
		}
		meta.id = catalog.RowID // which is read only to count the rows
		return meta
	})
}

// mark makes a folder a partition.
func (c *hudiChange) mark(ctx context.Context, partition string) error {
	if c.markers[partition] {
		return nil
	}
	c.markers[partition] = true
	depth := strings.Count(partition, "/") + vector.Bit(partition != "")
	content := fmt.Appendf(nil, "commitTime=%s\npartitionDepth=%d\n", c.instant, depth)
	return c.location.put(ctx, path.Join(partition, hudi.PartitionMarker), content, objstore.Replace)
}

// partition divides a fragment's live rows by their paths, which are the table's but for the escapes in values.
func (c *hudiChange) partition(ctx context.Context, f *fragment) (map[string][]int32, error) {
	k := c.table.Keyed
	unread := f.liveFrom(0)
	if k.Partition == nil {
		return map[string][]int32{"": unread}, nil
	}
	sources := sliceutil.Map(k.Partition, func(field catalog.PartitionField) *column { return c.columns[c.table.Position(field.Column)] })
	partitions := map[string][]int32{}
	times := make([]vector.Vector, len(sources))
	var steps []string
	var text []byte
	err := f.read(ctx, sources, unread, func(b *vector.Batch) error {
		for i, field := range k.Partition {
			if field.Timestamp {
				keyed.TimeFields(&times[i], k, c.table.Column(field.Column).Type, b.Columns[i])
			}
		}
		for row, position := range unread[:b.Rows] {
			steps = steps[:0]
			for i, field := range k.Partition {
				switch value := b.Columns[i].Value(row, nil); {
				case value.Null:
					steps = append(steps, hive.DefaultPartition)
				case field.Timestamp:
					steps = append(steps, sliceutil.Map(strings.Split(string(times[i].Bytes(row)), "/"), hudi.EscapePartition)...)
				default:
					text = sources[i].stored.Print(text[:0], value, textFormat)
					steps = append(steps, hudi.EscapePartition(string(text)))
				}
			}
			partition := strings.Join(steps, "/")
			partitions[partition] = append(partitions[partition], position)
		}
		unread = unread[b.Rows:]
		return nil
	})
	return partitions, err
}
