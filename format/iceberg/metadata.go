package iceberg

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Metadata is a metadata file: a table at one version.
type Metadata struct {
	FormatVersion   int               `json:"format-version"`
	UUID            string            `json:"table-uuid"`
	Location        string            `json:"location"`
	LastSequence    int64             `json:"last-sequence-number"`
	UpdatedMillis   int64             `json:"last-updated-ms"`
	LastFieldID     int32             `json:"last-column-id"`
	SchemaID        int               `json:"current-schema-id"`
	Schemas         []Schema          `json:"schemas"`
	SpecID          int               `json:"default-spec-id"`
	Specs           []Spec            `json:"partition-specs"`
	LastPartitionID int32             `json:"last-partition-id"`
	SortOrderID     int               `json:"default-sort-order-id"`
	SortOrders      json.RawMessage   `json:"sort-orders"`
	Properties      map[string]string `json:"properties"`
	SnapshotID      int64             `json:"current-snapshot-id"`
	Refs            map[string]Ref    `json:"refs"`
	Snapshots       []Snapshot        `json:"snapshots"`
	SnapshotLog     []SnapshotEvent   `json:"snapshot-log"`
	MetadataLog     []EarlierVersion  `json:"metadata-log"`

	// Format version 1 may have these in place of the lists.
	OnlySchema *Schema          `json:"schema,omitempty"`
	OnlySpec   []PartitionField `json:"partition-spec,omitempty"`
}

// Ref is a branch or a tag.
type Ref struct {
	SnapshotID int64  `json:"snapshot-id"`
	Type       string `json:"type"`
}

// Snapshot is a table's rows at one moment.
type Snapshot struct {
	ID           int64             `json:"snapshot-id"`
	ParentID     int64             `json:"parent-snapshot-id,omitempty"`
	Sequence     int64             `json:"sequence-number"`
	Millis       int64             `json:"timestamp-ms"`
	ManifestList string            `json:"manifest-list"`
	Summary      map[string]string `json:"summary"`
	SchemaID     *int              `json:"schema-id"`
	// Manifests is what format version 1 may have in place of a list.
	Manifests []string `json:"manifests,omitempty"`
	KeyID     string   `json:"key-id,omitempty"`
}

// SnapshotEvent says when a snapshot became the current one.
type SnapshotEvent struct {
	SnapshotID int64 `json:"snapshot-id"`
	Millis     int64 `json:"timestamp-ms"`
}

// EarlierVersion names a metadata file that has been superseded.
type EarlierVersion struct {
	File   string `json:"metadata-file"`
	Millis int64  `json:"timestamp-ms"`
}

// NoSnapshot is the current one of a table that has never had rows.
const NoSnapshot = -1

// New returns the metadata of a table without columns, whose first spec has no partitions.
func New(location string) *Metadata {
	return &Metadata{
		FormatVersion:   2,
		UUID:            uuid.NewString(),
		Location:        location,
		Specs:           []Spec{{Fields: []PartitionField{}}},
		LastPartitionID: firstPartitionID - 1,
		SortOrders:      json.RawMessage(`[{"order-id":0,"fields":[]}]`),
		Properties:      map[string]string{},
		SnapshotID:      NoSnapshot,
		MetadataLog:     []EarlierVersion{},
	}
}

const maxMetadataBytes = 256 << 20

// ParseMetadata reads a metadata file, which may be compressed.
func ParseMetadata(content []byte) (*Metadata, error) {
	text, err := codec.Decompress(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	defer text.Close()
	m := &Metadata{SnapshotID: NoSnapshot}
	if err := json.NewDecoder(io.LimitReader(text, maxMetadataBytes)).Decode(m); err != nil {
		return nil, damaged(err)
	}
	if m.Schemas == nil && m.OnlySchema != nil {
		m.Schemas = []Schema{*m.OnlySchema}
		m.SchemaID = m.OnlySchema.ID
	}
	if m.Specs == nil {
		m.Specs = []Spec{{Fields: m.OnlySpec}}
	}
	switch {
	case m.FormatVersion > 3:
		return nil, pgerr.Unsupported("Iceberg's format version %d", m.FormatVersion)
	case m.FormatVersion < 1 || m.Schema(m.SchemaID) == nil:
		return nil, damaged(errors.New("it is not the metadata of an Iceberg table"))
	case m.SnapshotID != NoSnapshot && m.Snapshot(m.SnapshotID) == nil:
		return nil, damaged(errors.New("it lacks its current snapshot"))
	}
	return m, nil
}

// Schema returns the schema with an id, or nil.
func (m *Metadata) Schema(id int) *Schema {
	return find(m.Schemas, func(s *Schema) bool { return s.ID == id })
}

// Spec returns the partition spec with an id, or nil.
func (m *Metadata) Spec(id int) *Spec {
	return find(m.Specs, func(s *Spec) bool { return s.ID == id })
}

// Snapshot returns the snapshot with an id, or nil.
func (m *Metadata) Snapshot(id int64) *Snapshot {
	return find(m.Snapshots, func(s *Snapshot) bool { return s.ID == id })
}

func find[T any](list []T, is func(*T) bool) *T {
	for i := range list {
		if is(&list[i]) {
			return &list[i]
		}
	}
	return nil
}

// SnapshotAt returns the snapshot that was current at a time, or nil if there was none or it has expired.
func (m *Metadata) SnapshotAt(at time.Time) *Snapshot {
	for _, event := range slices.Backward(m.SnapshotLog) {
		if event.Millis <= at.UnixMilli() {
			return m.Snapshot(event.SnapshotID)
		}
	}
	return nil
}

// AnyField returns a column as the newest schema that has it does, or nil.
func (m *Metadata) AnyField(id int32) *Field {
	for _, schema := range slices.Backward(m.Schemas) {
		if f := schema.Field(id); f != nil {
			return f
		}
	}
	return nil
}

// NameMapping returns the ids of the columns in files that have none. It is nil if the table has no such files.
func (m *Metadata) NameMapping() (mapping []MappedField, _ error) {
	text, has := m.Properties["schema.name-mapping.default"]
	if !has {
		return nil, nil
	}
	err := json.Unmarshal([]byte(text), &mapping)
	return mapping, damaged(err)
}

// UseSchema makes some fields the current schema.
func (m *Metadata) UseSchema(fields []Field) {
	if current := m.Schema(m.SchemaID); current != nil {
		if reflect.DeepEqual(current.Fields, fields) {
			return
		}
		m.SchemaID++
	}
	m.Schemas = append(m.Schemas, Schema{Kind: "struct", ID: m.SchemaID, Fields: fields})
}

// UseSpec makes some fields of the current schema's columns the default spec. It gives them their ids and names.
func (m *Metadata) UseSpec(fields []PartitionField) {
	spec := find(m.Specs, func(s *Spec) bool { return slices.EqualFunc(s.Fields, fields, isSameTransform) })
	if spec == nil {
		spec = m.addSpec(fields)
	}
	m.SpecID = spec.ID
	// A column that was added or renamed may have taken the name of a field of any spec.
	for _, each := range m.Specs {
		for i := range each.Fields {
			f := &each.Fields[i]
			for m.isNameTaken(f) {
				f.Name += fmt.Sprint("_", f.ID)
			}
		}
	}
}

func isSameTransform(a, b PartitionField) bool {
	return a.SourceID == b.SourceID && a.Transform == b.Transform
}

// addSpec adds a spec of some fields. One that an earlier spec has keeps its id and name.
func (m *Metadata) addSpec(fields []PartitionField) *Spec {
	for i := range fields {
		f := &fields[i]
		if earlier := m.partitionField(func(other *PartitionField) bool { return isSameTransform(*other, *f) }); earlier != nil {
			*f = *earlier
			continue
		}
		m.LastPartitionID++
		f.ID = m.LastPartitionID
		f.Name = m.Schema(m.SchemaID).Field(f.SourceID).Name
		if f.Transform != Identity {
			kind, _ := f.Transform.split()
			f.Name += "_" + kind
		}
	}
	id := 0
	if len(m.Specs) > 0 {
		id = m.Specs[len(m.Specs)-1].ID + 1
	}
	m.Specs = append(m.Specs, Spec{ID: id, Fields: fields})
	return &m.Specs[len(m.Specs)-1]
}

// DropOrphanedSpecs removes those that name a column which the current schema lacks, and returns their ids.
// Other engines fail on a table that has one, even if no file uses it.
func (m *Metadata) DropOrphanedSpecs(isUnused func(spec int) bool) (dropped []int) {
	isGone := func(f PartitionField) bool { return m.Schema(m.SchemaID).Field(f.SourceID) == nil }
	m.Specs = slices.DeleteFunc(m.Specs, func(spec Spec) bool {
		goes := slices.ContainsFunc(spec.Fields, isGone) && isUnused(spec.ID)
		if goes {
			dropped = append(dropped, spec.ID)
		}
		return goes
	})
	return dropped
}

func (m *Metadata) partitionField(is func(*PartitionField) bool) *PartitionField {
	for _, spec := range m.Specs {
		if f := find(spec.Fields, is); f != nil {
			return f
		}
	}
	return nil
}

// isNameTaken reports whether a partition field has the name of an older one, or of a column that it is not. Java refuses such a table.
func (m *Metadata) isNameTaken(f *PartitionField) bool {
	column := find(m.Schema(m.SchemaID).Fields, func(c *Field) bool { return c.Name == f.Name })
	isOtherColumn := column != nil && (column.ID != f.SourceID || f.Transform != Identity)
	return isOtherColumn || m.partitionField(func(other *PartitionField) bool { return other.Name == f.Name && other.ID < f.ID }) != nil
}

// AddSnapshot makes a snapshot the current one.
func (m *Metadata) AddSnapshot(s Snapshot) {
	m.SnapshotID = s.ID
	m.LastSequence = s.Sequence
	m.Refs = map[string]Ref{"main": {SnapshotID: s.ID, Type: "branch"}}
	m.Snapshots = append(m.Snapshots, s)
	m.SnapshotLog = append(m.SnapshotLog, SnapshotEvent{SnapshotID: s.ID, Millis: s.Millis})
}

// Expire forgets the snapshots that were superseded before a time, in a table without branches, and reports whether there were any.
func (m *Metadata) Expire(before time.Time) bool {
	expired := 0
	for expired+1 < len(m.Snapshots) && m.Snapshots[expired+1].Millis <= before.UnixMilli() {
		expired++
	}
	m.Snapshots = m.Snapshots[expired:]
	m.SnapshotLog = m.SnapshotLog[expired:]
	return expired > 0
}
