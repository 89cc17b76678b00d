package iceberg

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// Content is what a file holds.
type Content int32

// The kinds of content. A manifest's is Data, or else PositionDeletes for deletes of either kind.
const (
	Data Content = iota
	PositionDeletes
	EqualityDeletes
)

// Status is what the snapshot that wrote a manifest did to one of its files.
type Status int32

// The statuses.
const (
	Existing Status = iota
	Added
	Deleted
)

// Manifest is an entry of a manifest list.
type Manifest struct {
	Path          string          `avro:"manifest_path"`
	Size          int64           `avro:"manifest_length"`
	SpecID        int             `avro:"partition_spec_id"`
	Content       Content         `avro:"content"`
	Sequence      int64           `avro:"sequence_number"`
	MinSequence   int64           `avro:"min_sequence_number"`
	SnapshotID    int64           `avro:"added_snapshot_id"`
	AddedFiles    int32           `avro:"added_files_count"`
	ExistingFiles int32           `avro:"existing_files_count"`
	DeletedFiles  int32           `avro:"deleted_files_count"`
	AddedRows     int64           `avro:"added_rows_count"`
	ExistingRows  int64           `avro:"existing_rows_count"`
	DeletedRows   int64           `avro:"deleted_rows_count"`
	Partitions    *[]FieldSummary `avro:"partitions"`
}

// FieldSummary bounds a partition field over a manifest's files.
type FieldSummary struct {
	HasNull bool    `avro:"contains_null"`
	HasNaN  *bool   `avro:"contains_nan"`
	Lower   *[]byte `avro:"lower_bound"`
	Upper   *[]byte `avro:"upper_bound"`
}

// Entry is a file in a manifest.
type Entry struct {
	Status     Status
	SnapshotID int64
	// Sequence orders it among the table's files: deletes apply only to older data.
	Sequence int64

	Content    Content
	Path       string
	Format     string
	Rows, Size int64
	SpecID     int
	// Partition has a value for each of the spec's fields. It is NULL for one whose type is not known.
	Partition []types.Value
	Metrics   map[int32]Metrics
	Encrypted bool

	// EqualityIDs are the columns that equality deletes compare.
	EqualityIDs []int32
	// Referenced, if it is set, is the only file that some position deletes are for.
	Referenced string
	// A deletion vector is a part of its file.
	Offset, Length int64
}

// ParseManifestList reads a snapshot's manifests.
func ParseManifestList(content []byte) (list []Manifest, _ error) {
	err := readRecords(content, func(*ocf.Reader) error { return nil }, func(r record) error {
		m := Manifest{
			Path:          r.text("manifest_path"),
			Size:          r.int("manifest_length"),
			SpecID:        int(r.int("partition_spec_id")),
			Content:       Content(r.int("content")),
			Sequence:      r.int("sequence_number"),
			MinSequence:   r.int("min_sequence_number"),
			SnapshotID:    r.int("added_snapshot_id"),
			AddedFiles:    int32(r.int("added_files_count")),
			ExistingFiles: int32(r.int("existing_files_count")),
			DeletedFiles:  int32(r.int("deleted_files_count")),
			AddedRows:     r.int("added_rows_count"),
			ExistingRows:  r.int("existing_rows_count"),
			DeletedRows:   r.int("deleted_rows_count"),
			Partitions:    &[]FieldSummary{},
		}
		for _, item := range r.list("partitions") {
			field := asRecord(item)
			*m.Partitions = append(*m.Partitions, FieldSummary{
				HasNull: field["contains_null"] == true, Lower: field.bytes("lower_bound"), Upper: field.bytes("upper_bound"),
			})
		}
		if r["key_metadata"] != nil {
			return ErrEncrypted()
		}
		list = append(list, m)
		if m.Path == "" {
			return damaged(errors.New("it is no manifest list"))
		}
		return nil
	})
	return list, err
}

// ErrEncrypted refuses a file that needs a key.
func ErrEncrypted() error { return pgerr.Unsupported("an encrypted Iceberg table") }

// ParseManifest reads the entries of one of a table's manifests, and gives them what they inherit from that.
// One that is in no list has no Size, and tells its spec itself.
func (m *Metadata) ParseManifest(content []byte, manifest Manifest) (entries []*Entry, _ error) {
	var names []string
	var partitionTypes []Type
	start := func(r *ocf.Reader) error {
		if id, err := strconv.Atoi(string(r.Metadata()["partition-spec-id"])); err == nil && manifest.Size == 0 {
			manifest.SpecID = id
		}
		names = partitionNames(r.Schema())
		spec := m.Spec(manifest.SpecID)
		if spec == nil || len(spec.Fields) != len(names) {
			return damaged(errors.New("its partitions are not the table's"))
		}
		partitionTypes = m.PartitionTypes(spec)
		return nil
	}
	err := readRecords(content, start, func(r record) error {
		file := asRecord(r["data_file"])
		e := &Entry{
			Status:     Status(r.int("status")),
			SnapshotID: cmp.Or(r.int("snapshot_id"), manifest.SnapshotID),
			Sequence:   r.int("sequence_number"),
			Content:    Content(file.int("content")),
			Path:       file.text("file_path"),
			Format:     strings.ToUpper(file.text("file_format")),
			Rows:       file.int("record_count"),
			Size:       file.int("file_size_in_bytes"),
			SpecID:     manifest.SpecID,
			Metrics:    metricsOf(file),
			Encrypted:  file["key_metadata"] != nil,
			Referenced: file.text("referenced_data_file"),
			Offset:     file.int("content_offset"),
			Length:     file.int("content_size_in_bytes"),
		}
		if r["sequence_number"] == nil {
			e.Sequence = manifest.Sequence
		}
		for _, id := range file.list("equality_ids") {
			e.EqualityIDs = append(e.EqualityIDs, int32(record{"id": id}.int("id")))
		}
		for i, name := range names {
			value, ok := fromAvro(partitionTypes[i], asRecord(file["partition"])[name])
			if !ok {
				return damaged(fmt.Errorf("partition field %q has a value that its type cannot hold", name))
			}
			e.Partition = append(e.Partition, value)
		}
		entries = append(entries, e)
		if e.Path == "" || e.Rows < 0 {
			return damaged(errors.New("it is no manifest"))
		}
		return nil
	})
	return entries, err
}

// PartitionTypes returns the type of each of a spec's fields. It has no name if that is not known.
func (m *Metadata) PartitionTypes(spec *Spec) []Type {
	return sliceutil.Map(spec.Fields, func(f PartitionField) Type {
		for _, schema := range slices.Backward(m.Schemas) {
			if source := nestedField(schema.Fields, f.SourceID); source != nil {
				return f.Transform.ResultType(source.Type)
			}
		}
		return Type{}
	})
}

func nestedField(fields []Field, id int32) *Field {
	for i := range fields {
		if fields[i].ID == id {
			return &fields[i]
		}
		if f := nestedField(fields[i].Type.Fields, id); f != nil {
			return f
		}
	}
	return nil
}

// partitionNames returns Avro's names for the partition fields of a manifest.
func partitionNames(schema *avro.Schema) (names []string) {
	for _, part := range schema.Root().Fields {
		for _, field := range part.Type.Fields {
			if part.Name != "data_file" || field.Name != "partition" {
				continue
			}
			for _, partition := range field.Type.Fields {
				names = append(names, partition.Name)
			}
		}
	}
	return names
}

func metricsOf(file record) map[int32]Metrics {
	all := map[int32]Metrics{}
	each := func(name string, set func(m *Metrics, pair record)) {
		for _, item := range file.list(name) {
			pair := asRecord(item)
			id := int32(pair.int("key"))
			m, known := all[id]
			if !known {
				m = Metrics{Values: Unknown, Nulls: Unknown, NaNs: Unknown}
			}
			set(&m, pair)
			all[id] = m
		}
	}
	each("value_counts", func(m *Metrics, pair record) { m.Values = pair.int("value") })
	each("null_value_counts", func(m *Metrics, pair record) { m.Nulls = pair.int("value") })
	each("nan_value_counts", func(m *Metrics, pair record) { m.NaNs = pair.int("value") })
	each("lower_bounds", func(m *Metrics, pair record) { m.Lower, _ = pair["value"].([]byte) })
	each("upper_bounds", func(m *Metrics, pair record) { m.Upper, _ = pair["value"].([]byte) })
	return all
}
