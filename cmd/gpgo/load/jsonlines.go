package load

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// jsonLines reads an object from each line. Its columns grow as new keys appear.
type jsonLines struct {
	*window
	*jsonKeys
	record record
}

// jsonKeys are the keys that any reading of a file has met.
type jsonKeys struct {
	keys      []sourceColumn
	positions map[string]int
}

func newJSONLines(w *window, known *jsonKeys) *jsonLines {
	if known.positions == nil {
		known.positions = map[string]int{}
	}
	return &jsonLines{w, known, record{fields: make([]field, len(known.keys))}}
}

func (j *jsonLines) columns() []sourceColumn { return j.keys }

func (j *jsonLines) next() (*record, error) {
	for {
		j.record.line = j.line
		line, err := j.nextLine()
		if err != nil {
			return nil, err
		}
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if err := j.split(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", j.record.line, describe(err))
		}
		return &j.record, nil
	}
}

func (j *jsonLines) split(line []byte) (err error) {
	defer pgerr.Catch(&err)
	object := jsondoc.Of(line)
	if err := jsondoc.Check(line); err != nil {
		return err
	} else if object.Kind() != jsondoc.Object {
		return fmt.Errorf("JSON Lines needs an object on each line, and this is of type %s", object.Kind())
	}
	clear(j.record.fields)
	for key, value := range object.Members() {
		i, known := j.positions[key]
		if !known {
			key, i = strings.Clone(key), len(j.keys)
			j.positions[key], j.keys, j.record.fields = i, append(j.keys, sourceColumn{name: key}), append(j.record.fields, field{})
		}
		if value.Kind() == jsondoc.String {
			j.record.fields[i] = field{[]byte(value.Text()), jsonString}
		} else if value.Kind() != jsondoc.Null {
			j.record.fields[i] = field{[]byte(value), jsonValue}
		}
	}
	return nil
}
