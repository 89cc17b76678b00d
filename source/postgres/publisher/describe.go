package publisher

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

//go:embed describe.sql
var describeQuery string

// Description is what some publications hold at one moment.
type Description struct {
	// Tables also has the partitioned tables above the published ones.
	Tables []*Table `json:"tables"`
	// Types are the users' types in those. Each comes after the ones that it is made of.
	Types []Type `json:"types"`
	// After is a position before which every transaction shows in it.
	After types.LSN `json:"-"`
}

// Table is a table of a Description.
type Table struct {
	catalog.SourceTable
	Published       bool `json:"published"`
	KeyIsPrimary    bool `json:"key_is_primary"`
	KeyIsDeferrable bool `json:"key_is_deferrable"`
	// Missing has, by column, the value of the rows that are older than it, unless the table has been rewritten since.
	Missing map[string]string `json:"missing"`
	// Parent and Bound belong to a partition, and PartitionKey to a partitioned table. The last two are SQL.
	Parent       uint32 `json:"parent"`
	Bound        string `json:"bound"`
	PartitionKey string `json:"partition_key"`
	ListsDiffer  bool   `json:"lists_differ"`
}

// Type is a type of a Description.
type Type struct {
	Schema string `json:"schema"`
	Name   string `json:"name"`
	// Users are the tables that need it.
	Users []uint32 `json:"users"`
	// Extension is the one that brings it, or else Definition is the statement that makes it without labels and
	// constraints. Both are empty for a type that comes with another, as an array does.
	Extension  string  `json:"extension"`
	Definition string  `json:"definition"`
	Labels     []Label `json:"labels"`
	// Attributes are a composite type's, with only their names and types.
	Attributes []catalog.SourceColumn `json:"attributes"`
}

// Label is one of an enum's. Renaming it keeps its OID.
type Label struct {
	OID  uint32 `json:"oid"`
	Text string `json:"text"`
}

// Describe needs a connection for queries.
func (c *Conn) Describe(ctx context.Context, publications []string) (*Description, error) {
	after, err := c.LogEnd(ctx)
	if err != nil {
		return nil, err
	}
	d, err := QueryJSON[Description](ctx, c, describeQuery, jsonList(publications))
	if err != nil {
		return nil, err
	}
	d.After = after
	for _, t := range d.Tables {
		if t.ListsDiffer {
			return nil, pgerr.New(pgerr.FeatureNotSupported, `cannot use different column lists for table "%s" in different publications`, t.FullName())
		}
		for level := t; level != nil && level.Parent != 0; level = d.Table(level.Parent) {
			t.Places = append(t.Places, catalog.SourcePlace{Parent: level.Parent, Bound: level.Bound})
		}
	}
	return &d, nil
}

// MissingPublications returns those of some publications that do not exist.
func (c *Conn) MissingPublications(ctx context.Context, publications []string) ([]string, error) {
	return QueryJSON[[]string](ctx, c,
		"SELECT json_agg(name) FROM jsonb_array_elements_text($1) name WHERE name NOT IN (SELECT pubname FROM pg_publication)", jsonList(publications))
}

func jsonList(names []string) string {
	text, _ := json.Marshal(names) // which cannot fail
	return string(text)
}

// Table returns the one with the given OID, or nil.
func (d *Description) Table(oid uint32) *Table {
	at, found := slices.BinarySearchFunc(d.Tables, oid, func(t *Table, oid uint32) int { return cmp.Compare(t.OID, oid) })
	if !found {
		return nil
	}
	return d.Tables[at]
}

// Published returns the tables whose rows are sent.
func (d *Description) Published() []*Table {
	return slices.DeleteFunc(slices.Clone(d.Tables), func(t *Table) bool { return !t.Published })
}

// HasShapeOf reports whether two descriptions differ in no more than the stream tells of, such as TRUNCATE.
func (d *Description) HasShapeOf(other *Description) bool {
	sameLeaf := func(a, b catalog.SourceLeaf) bool { return a.OID == b.OID && a.File == b.File }
	sameTable := func(a, b *Table) bool {
		return a.OID == b.OID && a.FullName() == b.FullName() && a.Published == b.Published && a.Filter == b.Filter && a.Toast == b.Toast &&
			slices.Equal(a.Columns, b.Columns) && slices.Equal(a.Key, b.Key) && slices.EqualFunc(a.Leaves, b.Leaves, sameLeaf) &&
			slices.Equal(a.Places, b.Places) && slices.Equal(a.Memberships, b.Memberships)
	}
	return slices.EqualFunc(d.Tables, other.Tables, sameTable) && reflect.DeepEqual(d.Types, other.Types)
}

// SentColumns names the columns whose values the source sends.
func SentColumns(t *catalog.SourceTable) (names []string) {
	for _, c := range t.Columns {
		if c.Generated == "" {
			names = append(names, c.Name)
		}
	}
	return names
}
