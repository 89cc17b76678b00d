// Package jsonl splits JSON Lines, which has an object on each line, into columns.
//
// A key keeps its column for the whole file, and columns are added as new keys appear.
//
// This package is part of the engine's inside and has no stable API.
package jsonl

import (
	"fmt"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// Splitter knows the keys of the lines that it has split. Its zero value is ready to use.
type Splitter struct {
	keys    []string
	columns map[string]int
}

// Keys returns the key of each column, in the order in which they first appeared.
func (s *Splitter) Keys() []string { return s.keys }

// Split calls member for each member of a line's object that is not null. A key may
// come twice. The value points into the line.
func (s *Splitter) Split(line []byte, member func(column int, value jsondoc.Doc)) (err error) {
	defer pgerr.Catch(&err)
	if err := jsondoc.Check(line); err != nil {
		return err
	}
	object := jsondoc.Of(line)
	if object.Kind() != jsondoc.Object {
		return fmt.Errorf("JSON Lines needs an object on each line, and this is of type %s", object.Kind())
	}
	for key, value := range object.Members() {
		column := s.column(key)
		if value.Kind() != jsondoc.Null {
			member(column, value)
		}
	}
	return nil
}

func (s *Splitter) column(key string) int {
	if column, known := s.columns[key]; known {
		return column
	}
	if s.columns == nil {
		s.columns = map[string]int{}
	}
	key = strings.Clone(key) // it points into the line
	s.columns[key] = len(s.keys)
	s.keys = append(s.keys, key)
	return s.columns[key]
}
