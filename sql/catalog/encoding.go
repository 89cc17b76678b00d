package catalog

import (
	"encoding/json"
	"fmt"

	"github.com/gpgo/gpgo/internal/stored"
)

// record is an object's stored form.
type record[T any] struct {
	Kind   Kind `json:"kind"`
	Object T    `json:"object"`
}

// storedTable is a table within its record. The record's kind, Incremental and Partitioning together give the TableKind.
type storedTable struct {
	*Table
	Incremental bool `json:"incremental,omitempty"`
}

// Encode returns o's stored form.
func Encode(o Object) ([]byte, error) {
	if table, ok := o.(*Table); ok {
		return json.Marshal(record[storedTable]{o.Kind(), storedTable{table, table.IsIncremental()}})
	}
	return json.Marshal(record[Object]{o.Kind(), o})
}

func decodeObject(data []byte) (Object, error) {
	var r record[json.RawMessage]
	if err := stored.Unmarshal(data, &r); err != nil {
		return nil, err
	}
	kind, ok := kinds[r.Kind]
	if !ok {
		return nil, fmt.Errorf("unknown kind of object %q", r.Kind)
	}
	o := kind.zero()
	table, isTable := o.(*Table)
	if !isTable {
		return o, stored.Unmarshal(r.Object, o)
	}
	fields := storedTable{Table: table}
	err := stored.Unmarshal(r.Object, &fields)
	if fields.Incremental {
		table.TableKind = IncrementalView
	}
	if table.Partitioning != nil {
		table.TableKind = PartitionedTable
	}
	return table, err
}

// Decode builds a catalog from its objects' stored forms.
func Decode(encoded [][]byte) (*Catalog, error) {
	c := new(Catalog)
	for _, data := range encoded {
		o, err := decodeObject(data)
		if err != nil {
			return nil, err
		}
		c = c.With(o)
	}
	linked := map[OID]bool{}
	for _, o := range All[Object](c) {
		if err := c.link(o, linked); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// link completes a decoded object's types, after those of the objects that define them.
func (c *Catalog) link(o Object, linked map[OID]bool) error {
	if o == nil || linked[o.Head().OID] {
		return nil
	}
	linked[o.Head().OID] = true
	for _, oid := range TypesUsed(o) {
		if err := c.link(c.Object(oid), linked); err != nil {
			return err
		}
	}
	return c.Relink(o)
}
