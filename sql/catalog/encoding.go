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

// Encode returns o's stored form.
func Encode(o Object) ([]byte, error) { return json.Marshal(record[Object]{o.Kind(), o}) }

// Decode builds a catalog from its objects' stored forms.
func Decode(encoded [][]byte) (*Catalog, error) {
	c := new(Catalog)
	for _, data := range encoded {
		var r record[json.RawMessage]
		if err := stored.Unmarshal(data, &r); err != nil {
			return nil, err
		}
		kind, ok := kinds[r.Kind]
		if !ok {
			return nil, fmt.Errorf("unknown kind of object %q", r.Kind)
		}
		o := kind.zero()
		if err := stored.Unmarshal(r.Object, o); err != nil {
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
