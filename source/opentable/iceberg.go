package opentable

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/iceberg"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/objstore"
)

// icebergTable is one snapshot of a table, while its files are being listed.
type icebergTable struct {
	*folder
	metadata *iceberg.Metadata
	schema   *iceberg.Schema
	mapping  []iceberg.MappedField
	// hasMoved says that the table's folder is a copy of the one that its metadata names.
	hasMoved bool

	// deletes has the files of deletes by their partition. Those under "" apply to all.
	deletes map[string][]*deleteFile
	// held is the bytes of those that have been read.
	held atomic.Int64
}

// Iceberg lists the files of the table in a folder, or of the one that a metadata file describes.
func Iceberg(ctx context.Context, r Request) (_ *dataset.Table, err error) {
	t := &icebergTable{deletes: map[string][]*deleteFile{}}
	file, err := t.findMetadata(ctx, r)
	if err != nil {
		return nil, err
	}
	if t.metadata, err = parse(ctx, t.folder, file, iceberg.ParseMetadata); err != nil {
		return nil, err
	}
	snapshot, err := t.choose(r)
	if err != nil {
		return nil, err
	}
	table, err := t.describe()
	if err != nil || snapshot == nil {
		return table, err
	}
	isInUsualPlace := strings.HasPrefix(file, t.name+"metadata/")
	t.hasMoved = isInUsualPlace && (snapshot.ManifestList == "" || strings.HasPrefix(normalizeLocation(snapshot.ManifestList), t.home()+"metadata/"))
	entries, err := t.entries(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if err := t.admit(e); err != nil {
			return nil, err
		}
	}
	for _, e := range entries {
		if e.Content == iceberg.Data {
			table.Files = append(table.Files, t.listed(e))
		}
	}
	return table, nil
}

// choose returns the requested snapshot, which is nil if the table has never had rows, and sets the schema.
func (t *icebergTable) choose(r Request) (snapshot *iceberg.Snapshot, _ error) {
	m := t.metadata
	t.schema = m.Schema(m.SchemaID)
	ref, isNamed := m.Refs[r.Snapshot]
	id, parseErr := strconv.ParseInt(r.Snapshot, 10, 64)
	switch {
	case !r.AsOf.IsZero():
		snapshot = m.SnapshotAt(r.AsOf)
	case r.Snapshot == "":
		return m.Snapshot(m.SnapshotID), nil
	case isNamed:
		snapshot = m.Snapshot(ref.SnapshotID)
	case parseErr == nil:
		snapshot = m.Snapshot(id)
	}
	if snapshot == nil {
		return nil, r.errNoVersion()
	}
	if snapshot.SchemaID != nil && ref.Type != "branch" {
		t.schema = cmp.Or(m.Schema(*snapshot.SchemaID), t.schema)
	}
	return snapshot, nil
}

func (t *icebergTable) describe() (table *dataset.Table, err error) {
	if t.mapping, err = t.metadata.NameMapping(); err != nil {
		return nil, err
	}
	table = &dataset.Table{NeedsIDs: t.mapping == nil, Defaults: map[int]types.Value{}}
	for i, f := range t.schema.Fields {
		column, err := f.Declare(t.mapping)
		if err == nil && f.HasDefault() {
			table.Defaults[i], err = f.Default()
		}
		if err != nil {
			return nil, err
		}
		table.Columns = append(table.Columns, column)
	}
	return table, nil
}

func (t *icebergTable) home() string {
	return objstore.AsFolder(normalizeLocation(t.metadata.Location))
}

// locate returns where a file that the metadata names now is.
func (t *icebergTable) locate(named string) string {
	if rest, isWithin := strings.CutPrefix(normalizeLocation(named), t.home()); isWithin && t.hasMoved {
		return t.name + rest
	}
	return named
}

// entries returns a snapshot's files.
func (t *icebergTable) entries(ctx context.Context, snapshot *iceberg.Snapshot) (_ []*iceberg.Entry, err error) {
	if snapshot.KeyID != "" {
		return nil, iceberg.ErrEncrypted()
	}
	manifests := sliceutil.Map(snapshot.Manifests, func(path string) iceberg.Manifest { return iceberg.Manifest{Path: path} })
	if snapshot.Manifests == nil {
		if manifests, err = parse(ctx, t.folder, t.locate(snapshot.ManifestList), iceberg.ParseManifestList); err != nil {
			return nil, err
		}
	}
	entries, err := inParallel(manifests, func(m iceberg.Manifest) ([]*iceberg.Entry, error) {
		return parse(ctx, t.folder, t.locate(m.Path), func(content []byte) ([]*iceberg.Entry, error) { return t.metadata.ParseManifest(content, m) })
	})
	return slices.DeleteFunc(slices.Concat(entries...), func(e *iceberg.Entry) bool { return e.Status == iceberg.Deleted }), err
}

// admit refuses a file that cannot be read, and remembers one of deletes.
func (t *icebergTable) admit(e *iceberg.Entry) error {
	switch {
	case e.Encrypted:
		return iceberg.ErrEncrypted()
	case e.Format != "PARQUET" && (e.Format != vectorFormat || e.Content != iceberg.PositionDeletes):
		return pgerr.Unsupported("an Iceberg table with files in the format %s", e.Format)
	case e.Content < iceberg.Data || e.Content > iceberg.EqualityDeletes:
		return pgerr.Unsupported("an Iceberg file with content of kind %d", e.Content)
	case e.Content == iceberg.Data:
		return nil
	}
	scope := e.PartitionKey()
	if t.metadata.Spec(e.SpecID).IsUnpartitioned() {
		scope = ""
	}
	t.deletes[scope] = append(t.deletes[scope], &deleteFile{Entry: e})
	return nil
}

// identities returns the values that a file's partition gives some columns, by their ids.
func (t *icebergTable) identities(e *iceberg.Entry) (values map[int32]types.Value) {
	for i, f := range t.metadata.Spec(e.SpecID).Fields {
		if f.Transform == iceberg.Identity {
			lazymap.Set(&values, f.SourceID, e.Partition[i])
		}
	}
	return values
}

func (t *icebergTable) listed(e *iceberg.Entry) *dataset.Listed {
	file := &dataset.Listed{Input: t.input(t.locate(e.Path), e.Size), Rows: e.Rows}
	identities := t.identities(e)
	for i, f := range t.schema.Fields {
		m, isMeasured := e.Metrics[f.ID]
		if value, isFixed := identities[f.ID]; isFixed {
			lazymap.Set(&file.Partition, i, value)
		} else if isMeasured && f.Type.Fields == nil && m.Nulls == e.Rows {
			lazymap.Set(&file.Partition, i, types.Null)
		}
	}
	spec := t.metadata.Spec(e.SpecID)
	file.Stats = func(column int) parquet.Stats { return statsOf(e, spec, &t.schema.Fields[column]) }
	file.Excludes = func(column int, v types.Value) bool {
		source := &t.schema.Fields[column]
		for i, f := range spec.Fields {
			if f.SourceID == source.ID && f.Transform.Excludes(source.Type, e.Partition[i], v) {
				return true
			}
		}
		return false
	}
	if len(t.deletes) > 0 {
		file.Deleted = func(ctx context.Context, open dataset.OpenFile) (*roaring.Bitmap, error) {
			return t.deletedFrom(ctx, e, open)
		}
	}
	return file
}

// statsOf describes a column of a file by its metrics or, without those, by its partition.
func statsOf(e *iceberg.Entry, spec *iceberg.Spec, column *iceberg.Field) parquet.Stats {
	stats := noStats
	m := e.Metrics[column.ID]
	stats.Nulls = max(m.Nulls, 0)
	lower, upper, ok := m.Bounds(column.Type)
	for i, f := range spec.Fields {
		if !ok && f.SourceID == column.ID && !e.Partition[i].Null {
			lower, upper, ok = f.Transform.Bounds(column.Type, e.Partition[i])
		}
	}
	if ok {
		stats.Min, stats.Max = lower, upper
	}
	return stats
}
