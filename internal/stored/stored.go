// Package stored holds the rules for records that a data directory keeps as JSON.
//
// Every field has a tag, so renaming it in Go changes nothing on disk, and a
// reader refuses a field that it does not know, so none is ever lost unnoticed.
//
// This package is part of the engine's inside and has no stable API.
package stored

import (
	"bytes"
	"encoding/json"
	"reflect"
)

// Unmarshal reads a record.
func Unmarshal[T any](data []byte, record T) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	return d.Decode(record)
}

// Untagged returns the fields within a record's type that are stored under their Go names.
func Untagged(t reflect.Type) (fields []string) {
	seen := map[reflect.Type]bool{} // a type may hold others of its kind
	var visit func(reflect.Type)
	visit = func(t reflect.Type) {
		switch kind := t.Kind(); {
		case seen[t], t.Implements(reflect.TypeFor[json.Marshaler]()):
		case kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map:
			visit(t.Elem())
		case kind == reflect.Struct:
			seen[t] = true
			for f := range t.Fields() {
				if tag := f.Tag.Get("json"); f.IsExported() && !f.Anonymous && (tag == "" || tag[0] == ',') {
					fields = append(fields, t.String()+"."+f.Name)
				}
				if f.IsExported() || f.Anonymous {
					visit(f.Type)
				}
			}
		}
	}
	visit(t)
	return fields
}
