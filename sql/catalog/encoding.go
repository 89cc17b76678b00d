package catalog

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/gpgo/gpgo/sql/types"
)

// record is an object's stored form.
type record[T any] struct {
	Kind   Kind
	Object T
}

// Encode returns o's stored form.
func Encode(o Object) ([]byte, error) { return json.Marshal(record[Object]{o.Kind(), o}) }

// Decode builds a catalog from its objects' stored forms.
func Decode(encoded [][]byte) (*Catalog, error) {
	c := new(Catalog)
	for _, data := range encoded {
		var r record[json.RawMessage]
		if err := json.Unmarshal(data, &r); err != nil {
			return nil, err
		}
		kind, ok := kinds[r.Kind]
		if !ok {
			return nil, fmt.Errorf("unknown kind of object %q", r.Kind)
		}
		o := kind.zero()
		if err := json.Unmarshal(r.Object, o); err != nil {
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

// Clone returns a copy of o to edit, which shares only type definitions with it.
func Clone[T Object](o T) T {
	clone := o
	unshare(reflect.ValueOf(&clone).Elem())
	return clone
}

// unshare replaces whatever v refers to by a copy.
func unshare(v reflect.Value) {
	if !v.CanSet() || v.IsZero() || v.Type() == reflect.TypeFor[*types.Def]() {
		return
	}
	copyOf := func(src reflect.Value) reflect.Value {
		dst := reflect.New(src.Type()).Elem()
		dst.Set(src)
		unshare(dst)
		return dst
	}
	switch v.Kind() {
	case reflect.Interface:
		v.Set(copyOf(v.Elem()))
	case reflect.Pointer:
		v.Set(copyOf(v.Elem()).Addr())
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	case reflect.Map:
		own := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			own.SetMapIndex(key, copyOf(value))
		}
		v.Set(own)
	case reflect.Struct:
		for i := range v.NumField() {
			unshare(v.Field(i))
		}
	default:
	}
}
