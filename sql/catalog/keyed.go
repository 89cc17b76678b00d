package catalog

import (
	"slices"
	"time"

	"github.com/gpgo/gpgo/sql/types"
)

// The meta fields of a keyed table. All are text.
const (
	CommitTime ColumnID = -10 - iota
	CommitSeqno
	RecordKey
	PartitionPath
	FileName
)

// MetaFields names the meta fields.
var MetaFields = []NamedColumn{
	{CommitTime, "_hoodie_commit_time"}, {CommitSeqno, "_hoodie_commit_seqno"}, {RecordKey, "_hoodie_record_key"},
	{PartitionPath, "_hoodie_partition_path"}, {FileName, "_hoodie_file_name"},
}

// IsMetaField reports whether a name is a meta field's.
func IsMetaField(name string) bool {
	return slices.ContainsFunc(MetaFields, func(f NamedColumn) bool { return f.Name == name })
}

// DeleteMarkerName names the column of DeleteMarker.
const DeleteMarkerName = "_hoodie_is_deleted"

// DeleteMarker returns the column of a keyed table that, if true, makes a row delete its key, or nil.
func (t *Table) DeleteMarker() *Column {
	if t.Keyed == nil {
		return nil
	}
	if c := t.ColumnNamed(DeleteMarkerName); c != nil && c.Type.Underlying().Is(types.Bool) {
		return c
	}
	return nil
}

// Keyed is the options of a table whose inserts are upserts, and which keeps its history.
type Keyed struct {
	RecordKey []ColumnID       `json:"record_key"`
	Partition []PartitionField `json:"partition,omitempty"`
	// PartitionFormat is the pattern for the fields that are times.
	PartitionFormat string `json:"partition_format"`
	// Ordering decides between two rows with one key, unless it is zero.
	Ordering ColumnID `json:"ordering,omitempty"`
	// Global makes a key unique in the table, and not only in its partition.
	Global      bool `json:"global,omitempty"`
	CopyOnWrite bool `json:"copy_on_write,omitempty"`
	// VirtualKeys stores no meta fields.
	VirtualKeys bool `json:"virtual_keys,omitempty"`
	// History is kept while it is among the last RetainCommits, or younger than RetainFor.
	RetainCommits int           `json:"retain_commits"`
	RetainFor     time.Duration `json:"retain_for"`
	ClusterBy     []ColumnID    `json:"cluster_by,omitempty"`
}

// KeyFields returns the partition fields that tell rows apart besides the record key.
func (k *Keyed) KeyFields() []PartitionField {
	return slices.DeleteFunc(slices.Clone(k.Partition), func(field PartitionField) bool {
		return k.Global || slices.Contains(k.RecordKey, field.Column)
	})
}

// KeyColumns returns the record key and the KeyFields, or nil if one of those is a formatted time.
func (k *Keyed) KeyColumns() []ColumnID {
	columns := slices.Clone(k.RecordKey)
	for _, field := range k.KeyFields() {
		if field.Timestamp {
			return nil
		}
		columns = append(columns, field.Column)
	}
	return columns
}

// RecordKeyIndex returns an index to name a keyed table's key by, since none is defined for it.
// It has no Keys unless those are all columns.
func (t *Table) RecordKeyIndex() *Index {
	index := &Index{Header: Header{OID: t.OID, Name: t.Name + "_record_key"}, Table: t.OID, NullsNotDistinct: true}
	for _, id := range t.Keyed.KeyColumns() {
		index.Keys = append(index.Keys, IndexKey{Column: id})
	}
	return index
}

// PartitionField is a part of a partition path.
type PartitionField struct {
	Column ColumnID `json:"column"`
	// Timestamp prints the column by the PartitionFormat.
	Timestamp bool `json:"timestamp,omitempty"`
}

// PartitionColumns returns the column of each partition field.
func (k *Keyed) PartitionColumns() (ids []ColumnID) {
	for _, field := range k.Partition {
		ids = append(ids, field.Column)
	}
	return ids
}

// Names reports whether an option names a column. A nil Keyed names none.
func (k *Keyed) Names(id ColumnID) bool {
	return k != nil && (id == k.Ordering || slices.Contains(slices.Concat(k.RecordKey, k.PartitionColumns(), k.ClusterBy), id))
}
