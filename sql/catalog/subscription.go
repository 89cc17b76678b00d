package catalog

import (
	"slices"

	"github.com/gpgo/gpgo/sql/types"
)

// Subscription follows some publications of a PostgreSQL. It belongs to a database, and to no schema.
// How far it has got is not here, since that changes with every commit: see storage.Store.Position.
type Subscription struct {
	Header
	// Connection is secret.
	Connection   string   `json:"connection"`
	Publications []string `json:"publications"`
	// Slot is empty for slot_name = NONE.
	Slot    string `json:"slot,omitempty"`
	Enabled bool   `json:"enabled,omitempty"`
	// Home is the identity of the data directory that may use the slot. A restored backup has another.
	Home string `json:"home,omitempty"`
	// Revision counts the statements that have altered it.
	Revision int64 `json:"revision,omitempty"`
	// Skip is where a transaction that is to be left out commits.
	Skip types.LSN `json:"skip,omitempty"`

	CreateTables     bool   `json:"create_tables,omitempty"`
	History          bool   `json:"history,omitempty"`
	DisableOnError   bool   `json:"disable_on_error,omitempty"`
	PasswordRequired bool   `json:"password_required,omitempty"`
	RunAsOwner       bool   `json:"run_as_owner,omitempty"`
	Failover         bool   `json:"failover,omitempty"`
	Origin           string `json:"origin"`
	// These three are kept to be shown. They change neither the rows nor their durability.
	Binary            bool   `json:"binary,omitempty"`
	Streaming         string `json:"streaming"`
	SynchronousCommit string `json:"synchronous_commit"`

	// Timeline is the one of the source that the changes have come from, if that is known.
	Timeline SourceTimeline `json:"timeline,omitzero"`
	// Diverged says that the source has been seen to lack changes that are here. Only a resync ends that.
	Diverged bool `json:"diverged,omitempty"`

	// Labels has the text that each label of the source's enums last had, by its OID there.
	Labels map[uint32]string `json:"labels,omitempty"`
	// Tables may name some that have been dropped since.
	Tables []SubscribedTable `json:"tables,omitempty"`
}

// SourceTimeline is a cluster's identifier, and the number that each failover raises.
type SourceTimeline struct {
	System string `json:"system"`
	Number int32  `json:"number"`
}

// Kind implements Object.
func (*Subscription) Kind() Kind { return KindSubscription }

// Feeds returns what the subscription knows of a local table, or nil.
func (s *Subscription) Feeds(table OID) *SubscribedTable {
	if at := slices.IndexFunc(s.Tables, func(t SubscribedTable) bool { return t.Table == table }); at >= 0 {
		return &s.Tables[at]
	}
	return nil
}

// SubscribedTable is a local table that follows one at the source.
type SubscribedTable struct {
	Table OID `json:"table"`
	// Source is the shape that the local table was last made to fit.
	Source SourceTable `json:"source"`
	Copy   CopyNeed    `json:"copy,omitempty"`
	// CopiedAt is the source's position at the last copy.
	CopiedAt types.LSN `json:"copied_at,omitempty"`
	// HadRows says that not all its rows are the source's, so that only its user may have them replaced.
	HadRows bool `json:"had_rows,omitempty"`
	// Left says that it has been seen outside the publications, and so has missed changes.
	Left bool `json:"left,omitempty"`
}

// CopyNeed is what a table needs before changes can be applied to it.
type CopyNeed uint8

// The needs.
const (
	CopyNothing CopyNeed = iota
	// CopyAppending adds the source's rows.
	CopyAppending
	// CopyReplacing removes the present ones first.
	CopyReplacing
)

// SourceTable is a table as its publications show it.
type SourceTable struct {
	OID     uint32         `json:"oid"`
	Schema  string         `json:"schema"`
	Name    string         `json:"name"`
	Columns []SourceColumn `json:"columns"`
	// Key is its primary key, or else the index that is its replica identity.
	Key []string `json:"key,omitempty"`
	// Filter is the publications' WHERE.
	Filter string `json:"filter,omitempty"`
	// LastColumn is the greatest number that a column has had.
	LastColumn int `json:"last_column"`
	// File changes whenever the source rewrites the table. A partitioned one has none, and has Leaves.
	File   uint32       `json:"file,omitempty"`
	Leaves []SourceLeaf `json:"leaves,omitempty"`
	// Toast changes when ALTER TABLE rewrites it, but not with TRUNCATE or VACUUM FULL.
	Toast uint32 `json:"toast,omitempty"`
	// Places say whose partition it is, then whose that one is, and so on.
	Places []SourcePlace `json:"places,omitempty"`
	// Memberships are what puts it in the publications.
	Memberships []SourceMembership `json:"memberships,omitempty"`
}

// SourcePlace is a partitioned table, and the bound of one of its partitions as SQL.
type SourcePlace struct {
	Parent uint32 `json:"parent"`
	Bound  string `json:"bound"`
}

// SourceMembership is a row of the source's catalog. A table that leaves a publication and joins it again gets another.
type SourceMembership struct {
	Publication string `json:"publication"`
	OID         uint32 `json:"oid"`
}

// FullName is for messages.
func (t *SourceTable) FullName() string { return t.Schema + "." + t.Name }

// Column returns the named column, or nil.
func (t *SourceTable) Column(name string) *SourceColumn {
	if at := slices.IndexFunc(t.Columns, func(c SourceColumn) bool { return c.Name == name }); at >= 0 {
		return &t.Columns[at]
	}
	return nil
}

// SourceColumn is a column of a SourceTable.
type SourceColumn struct {
	Name   string `json:"name"`
	Number int    `json:"number"`
	Type   uint32 `json:"type"`
	Mod    int32  `json:"mod"`
	// Version changes with every ALTER COLUMN.
	Version uint32 `json:"version"`
	// TypeName and Collation are SQL.
	TypeName  string `json:"type_name"`
	Collation string `json:"collation,omitempty"`
	// Generated is the expression of a column whose values are not sent.
	Generated string `json:"generated,omitempty"`
}

// SourceLeaf is a partition whose changes are published as its root's.
type SourceLeaf struct {
	OID  uint32 `json:"oid"`
	File uint32 `json:"file"`
	// Attached says that it was a table before it was a partition, and may have brought rows.
	Attached bool `json:"attached,omitempty"`
}
