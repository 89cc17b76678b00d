package iceberg

import (
	"bytes"
	"compress/flate"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// The schemas of format version 2. That of an entry lacks the fields of its partition.
var (
	//go:embed manifest_list.avsc
	listSchemaText string
	//go:embed manifest_entry.avsc
	entrySchemaText string

	listSchema = sync.OnceValue(func() *avro.Schema { return avro.MustParse(listSchemaText) })
)

type storedEntry struct {
	Status       Status     `avro:"status"`
	SnapshotID   *int64     `avro:"snapshot_id"`
	Sequence     *int64     `avro:"sequence_number"`
	FileSequence *int64     `avro:"file_sequence_number"`
	File         storedFile `avro:"data_file"`
}

type storedFile struct {
	Content   Content         `avro:"content"`
	Path      string          `avro:"file_path"`
	Format    string          `avro:"file_format"`
	Partition map[string]any  `avro:"partition"`
	Rows      int64           `avro:"record_count"`
	Size      int64           `avro:"file_size_in_bytes"`
	Values    *[]pair[int64]  `avro:"value_counts"`
	Nulls     *[]pair[int64]  `avro:"null_value_counts"`
	NaNs      *[]pair[int64]  `avro:"nan_value_counts"`
	Lower     *[]pair[[]byte] `avro:"lower_bounds"`
	Upper     *[]pair[[]byte] `avro:"upper_bounds"`
}

type pair[T any] struct {
	Key   int32 `avro:"key"`
	Value T     `avro:"value"`
}

func pairsOf[T any](metrics map[int32]Metrics, value func(Metrics) (_ T, known bool)) *[]pair[T] {
	pairs := []pair[T]{}
	for _, id := range slices.Sorted(maps.Keys(metrics)) {
		if v, known := value(metrics[id]); known {
			pairs = append(pairs, pair[T]{id, v})
		}
	}
	return &pairs
}

func storedFileOf(e *Entry) storedFile {
	return storedFile{
		Content: e.Content, Path: e.Path, Format: e.Format, Partition: map[string]any{}, Rows: e.Rows, Size: e.Size,
		Values: pairsOf(e.Metrics, func(m Metrics) (int64, bool) { return m.Values, m.Values != Unknown }),
		Nulls:  pairsOf(e.Metrics, func(m Metrics) (int64, bool) { return m.Nulls, m.Nulls != Unknown }),
		NaNs:   pairsOf(e.Metrics, func(m Metrics) (int64, bool) { return m.NaNs, m.NaNs != Unknown }),
		Lower:  pairsOf(e.Metrics, func(m Metrics) ([]byte, bool) { return m.Lower, m.Lower != nil }),
		Upper:  pairsOf(e.Metrics, func(m Metrics) ([]byte, bool) { return m.Upper, m.Upper != nil }),
	}
}

// partitionAvroTypes has the types that a written partition field may have.
var partitionAvroTypes = map[string]string{
	"boolean": `"boolean"`, "int": `"int"`, "long": `"long"`, "string": `"string"`,
	"date":        `{"type": "int", "logicalType": "date"}`,
	"timestamp":   `{"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": false}`,
	"timestamptz": `{"type": "long", "logicalType": "timestamp-micros", "adjust-to-utc": true}`,
}

// CanPartition reports whether a written spec may have a transform of a column of some type.
func CanPartition(t Transform, source Type) bool {
	s, isScalar := source.Scalar()
	switch kind, parameter := t.split(); {
	case t == Identity:
		return partitionAvroTypes[source.Name] != ""
	case kind == "bucket":
		return isScalar && s.Rep != types.RepFloat && !s.Is(types.Bool)
	case kind == "truncate":
		return (source.Name == "int" || source.Name == "long") && parameter > 0
	}
	return isScalar && epochOf(s) != 0 && (t != Hour || source.Name != "date")
}

func toAvro(t types.T, v types.Value) any {
	switch {
	case v.Null:
		return nil
	case t.Is(types.Bool):
		return v.IsTrue()
	case t.Is(types.Text):
		return string(v.Bytes)
	case t.Is(types.Int4) || t.Is(types.Date):
		return int32(v.Word + epochOf(t))
	}
	return v.Word + epochOf(t)
}

// avroName spells a name as Iceberg does where Avro has no such characters.
func avroName(name string) (spelt string) {
	for i, r := range name {
		switch isDigit := '0' <= r && r <= '9'; {
		case isDigit && i == 0:
			spelt += "_" + string(r)
		case isDigit || r == '_' || r < utf8.RuneSelf && unicode.IsLetter(r):
			spelt += string(r)
		default:
			spelt += fmt.Sprintf("_x%X", r)
		}
	}
	return spelt
}

func writeRecords[T any](schema *avro.Schema, header map[string]string, records []T) ([]byte, error) {
	metadata := map[string][]byte{"format-version": []byte("2")}
	for name, value := range header {
		metadata[name] = []byte(value)
	}
	var content bytes.Buffer
	w, err := ocf.NewWriter(&content, schema, ocf.WithCodec(ocf.DeflateCodec(flate.BestSpeed)), ocf.WithMetadata(metadata))
	if err != nil {
		return nil, err
	}
	for i := range records {
		if err := w.Encode(&records[i]); err != nil {
			return nil, errors.Join(err, w.Close())
		}
	}
	err = w.Close()
	return content.Bytes(), err
}

// EncodeManifest returns a manifest that a snapshot writes, and all but the path of its place in the list.
// The entries, of which there is at least one, have the same content and spec.
func (m *Metadata) EncodeManifest(snapshot *Snapshot, entries []*Entry) (_ Manifest, content []byte, _ error) {
	spec := m.Spec(entries[0].SpecID)
	manifest := Manifest{
		SpecID: spec.ID, Content: entries[0].Content, SnapshotID: snapshot.ID, Sequence: snapshot.Sequence, MinSequence: snapshot.Sequence,
		Partitions: &[]FieldSummary{},
	}
	stored := make([]storedEntry, len(entries))
	for i, e := range entries {
		stored[i] = storedEntry{Status: e.Status, SnapshotID: &e.SnapshotID, Sequence: &e.Sequence, FileSequence: &e.Sequence, File: storedFileOf(e)}
		manifest.count(e)
	}
	var fields []string
	for i, t := range m.PartitionTypes(spec) {
		name := avroName(spec.Fields[i].Name)
		fields = append(fields, fmt.Sprintf(`{"name": %q, "type": ["null", %s], "default": null, "field-id": %d}`, name, partitionAvroTypes[t.Name], spec.Fields[i].ID))
		s, _ := t.Scalar()
		values := vector.New(s)
		for j, e := range entries {
			stored[j].File.Partition[name] = toAvro(s, e.Partition[i])
			values.AppendValue(e.Partition[i])
		}
		*manifest.Partitions = append(*manifest.Partitions, summarize(s, values))
	}
	schema, err := avro.Parse(strings.Replace(entrySchemaText, `"PARTITION"`, strings.Join(fields, ", "), 1))
	if err != nil {
		return manifest, nil, err
	}
	content, err = writeRecords(schema, map[string]string{
		"schema": string(pgerr.Must(json.Marshal(m.Schema(m.SchemaID)))), "schema-id": strconv.Itoa(m.SchemaID),
		"partition-spec": string(pgerr.Must(json.Marshal(spec.Fields))), "partition-spec-id": strconv.Itoa(spec.ID),
		"content": map[Content]string{Data: "data", PositionDeletes: "deletes"}[manifest.Content],
	}, stored)
	manifest.Size = int64(len(content))
	return manifest, content, err
}

func (m *Manifest) count(e *Entry) {
	switch e.Status {
	case Added:
		m.AddedFiles++
		m.AddedRows += e.Rows
	case Existing:
		m.ExistingFiles++
		m.ExistingRows += e.Rows
		m.MinSequence = min(m.MinSequence, e.Sequence)
	case Deleted:
		m.DeletedFiles++
		m.DeletedRows += e.Rows
	}
}

func summarize(t types.T, values *vector.Vector) FieldSummary {
	s := NewSummary(t)
	s.Add(values)
	summary := FieldSummary{HasNull: s.nulls > 0, HasNaN: new(false)}
	if !s.least.Null {
		summary.Lower, summary.Upper = new(encode(t, s.least)), new(encode(t, s.greatest))
	}
	return summary
}

// EncodeManifestList returns a snapshot's list.
func EncodeManifestList(snapshot *Snapshot, manifests []Manifest) ([]byte, error) {
	header := map[string]string{"snapshot-id": fmt.Sprint(snapshot.ID), "sequence-number": fmt.Sprint(snapshot.Sequence), "parent-snapshot-id": "null"}
	if snapshot.ParentID != 0 {
		header["parent-snapshot-id"] = fmt.Sprint(snapshot.ParentID)
	}
	return writeRecords(listSchema(), header, manifests)
}
