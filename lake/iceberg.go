package lake

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/iceberg"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/objstore"
)

// An Iceberg mirror is laid out as a table without a catalog is:
//
//	metadata/vN.metadata.json                          version N
//	metadata/version-hint.text                         N, or less for a moment
//	metadata/gpgo-RANDOM.avro                          manifest lists and manifests
//	data/gpgo-FRAGMENT-FROM-TO-RANDOM.parquet          live rows among those positions of a fragment, in order
//	data/gpgo-deletes-RANDOM.parquet                   position deletes for one partition
const (
	dataFolder     = "data/"
	metadataFolder = "metadata/"
	hintFile       = metadataFolder + "version-hint.text"
	tokenKey       = "gpgo.token"

	// keptVersions bounds the metadata files, each of which lists all snapshots.
	keptVersions = 100
)

func versionFile(number int) string {
	if number == 0 {
		return ""
	}
	return fmt.Sprintf("%sv%d.metadata.json", metadataFolder, number)
}

// icebergMirror is the newest version of a mirror, with its current snapshot's files.
type icebergMirror struct {
	// metadata is nil until the mirror has been read. number is zero before the first version.
	metadata *iceberg.Metadata
	number   int
	content  []byte

	fragments map[uint64]*mirroredFragment
	// deletes has each partition's files of position deletes, oldest first.
	deletes   map[string][]*deleteFile
	manifests []*manifest

	// retired are the files that only older snapshots have, in the order in which they expire.
	retired []retiredFile
	// orphans were found in no version, and garbage is known to be in none that is to come.
	orphans, garbage []string
	// needsVersion asks for a version even if nothing has changed, and hasUploads for a look at unfinished ones.
	needsVersion, hasUploads bool
}

// retiredFile is needed by the snapshots up to one sequence number.
type retiredFile struct {
	name string
	last int64
}

// icebergChange is a snapshot in the making.
type icebergChange struct {
	*icebergMirror
	*export
	snapshot iceberg.Snapshot
	columns  []*column

	added   []*iceberg.Entry
	removed map[*iceberg.Entry]bool
	// newDeletes has rows that no delete file has yet.
	newDeletes map[*dataFile]*roaring.Bitmap
}

func (m *icebergMirror) publish(ctx context.Context, e *export) (Version, error) {
	if err := m.refresh(ctx, e.location); err != nil {
		return Version{}, err
	}
	c := &icebergChange{icebergMirror: m, export: e, removed: map[*iceberg.Entry]bool{}, newDeletes: map[*dataFile]*roaring.Bitmap{}}
	c.snapshot = iceberg.Snapshot{ID: rand.Int64N(math.MaxInt64) + 1, ParentID: max(m.metadata.SnapshotID, 0), Sequence: m.metadata.LastSequence + 1}
	definition := m.definition()
	if err := c.define(ctx); err != nil {
		return Version{}, err
	}
	if err := c.writeFiles(ctx); err != nil {
		return Version{}, err
	}
	isChanged := len(c.added)+len(c.removed) > 0 || m.definition() != definition
	if isChanged {
		if err := c.addSnapshot(ctx); err != nil {
			return Version{}, err
		}
	}
	expiry := time.Now().Add(-e.settings.RetainFor)
	hasExpired := m.metadata.Expire(expiry)
	if hasExpired || isChanged || m.needsVersion {
		if err := m.commit(ctx, e.location, expiry); err != nil {
			return Version{}, err
		}
		metrics.PublishedSnapshots.Add(float64(vector.Bit(isChanged)))
	}
	return Version{
		File:     e.location.locate(versionFile(m.number)),
		Snapshot: strconv.FormatInt(m.metadata.SnapshotID, 10),
		Made:     time.UnixMilli(m.metadata.Snapshot(m.metadata.SnapshotID).Millis),
		Metadata: m.content,
		AsText:   parseProvenance(m.metadata.Properties[provenanceKey]).asText(),
	}, nil
}

// definition changes whenever anything but the rows does.
func (m *icebergMirror) definition() string {
	return fmt.Sprint(m.metadata.SchemaID, m.metadata.SpecID, m.metadata.Properties[provenanceKey])
}

// define chooses the columns, the schema and the spec, and removes the fragments whose files cannot stay.
func (c *icebergChange) define(ctx context.Context) error {
	old := c.ownProvenance(parseProvenance(c.metadata.Properties[provenanceKey]))
	kept := mirroredRows{}
	for _, f := range c.export.fragments {
		if known := c.icebergMirror.fragments[f.id()]; known != nil && !known.isWorthMerging(f) {
			kept[f.id()] = known.rows
		}
	}
	columns, now, err := c.chooseColumns(ctx, old, kept)
	if err != nil {
		return err
	}
	c.columns = columns
	for id, f := range c.icebergMirror.fragments {
		if _, stays := kept[id]; !stays {
			for _, file := range f.files {
				c.removed[file.Entry] = true
			}
			delete(c.icebergMirror.fragments, id)
		}
	}

	fields := make([]iceberg.Field, len(columns))
	for i, column := range columns {
		fields[i] = c.fieldFor(column.output, c.formerField(column, old))
		now.Columns[i].Field = fields[i].ID
	}
	c.metadata.UseSchema(fields)
	c.metadata.UseSpec(c.partitionFields())
	c.metadata.Properties[provenanceKey] = now.String()
	return nil
}

// formerField returns the one that a column has been, or nil. A table that takes another's place has those with its names.
func (c *icebergChange) formerField(column *column, old provenance) *iceberg.Field {
	schema := c.metadata.Schema(c.metadata.SchemaID)
	if was := old.column(column.id); was != nil {
		return schema.Field(was.Field)
	}
	if old.Table == 0 && schema != nil {
		if at := slices.IndexFunc(schema.Fields, func(f iceberg.Field) bool { return f.Name == column.output.Name }); at >= 0 {
			return &schema.Fields[at]
		}
	}
	return nil
}

// fieldFor gives an output its ids, which are those of its old field if there is one, and its type is the same or wider.
func (c *icebergChange) fieldFor(o *parquet.Output, old *iceberg.Field) iceberg.Field {
	if old != nil && old.Type.CanBecome(iceberg.TypeOf(o.Stored(), 0)) {
		o.ID = old.ID
		for _, element := range old.Type.Fields {
			o.ElementID = element.ID
		}
	} else {
		o.ID = c.metadata.LastFieldID + 1
		if o.Type.IsArray() {
			o.ElementID = o.ID + 1
		}
		c.metadata.LastFieldID = max(o.ID, o.ElementID)
	}
	return iceberg.Field{ID: o.ID, Name: o.Name, Type: iceberg.TypeOf(o.Stored(), o.ElementID)}
}

// commit makes the next version, and finds the files that it has left behind.
func (m *icebergMirror) commit(ctx context.Context, l *location, expiry time.Time) (err error) {
	t := m.metadata
	if t.Properties[tokenKey], err = l.nextToken(t.Properties[tokenKey]); err != nil {
		return err
	}
	if m.number > 0 {
		t.MetadataLog = append(t.MetadataLog, iceberg.EarlierVersion{File: l.locate(versionFile(m.number)), Millis: t.UpdatedMillis})
	}
	t.UpdatedMillis = max(time.Now().UnixMilli(), t.UpdatedMillis, t.Snapshot(t.SnapshotID).Millis)
	var superseded []string
	for len(t.MetadataLog) > keptVersions || len(t.MetadataLog) > 1 && t.MetadataLog[1].Millis <= expiry.UnixMilli() {
		superseded = append(superseded, l.nameOf(t.MetadataLog[0].File))
		t.MetadataLog = t.MetadataLog[1:]
	}
	if m.content, err = json.Marshal(t); err != nil {
		return err
	}
	if err := l.putVersion(ctx, versionFile(m.number+1), versionFile(m.number), m.content); err != nil {
		return err
	}
	m.number++
	m.garbage = slices.Concat(m.garbage, m.orphans, superseded)
	m.orphans = nil
	m.needsVersion = false
	for len(m.retired) > 0 && m.retired[0].last < t.Snapshots[0].Sequence {
		m.garbage = append(m.garbage, m.retired[0].name)
		m.retired = m.retired[1:]
	}
	return l.put(ctx, hintFile, []byte(strconv.Itoa(m.number)), objstore.Replace)
}

func (m *icebergMirror) clean(ctx context.Context, l *location) error {
	for ; len(m.garbage) > 0; m.garbage = m.garbage[1:] {
		if err := l.remove(ctx, m.garbage[0]); err != nil {
			return err
		}
	}
	if !m.hasUploads {
		return nil
	}
	err := objstore.AbortUploads(ctx, l.store, l.folder+dataFolder+ownPrefix, func(string) bool { return true })
	m.hasUploads = err != nil
	return err
}
