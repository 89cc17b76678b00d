package load

import (
	"bytes"
	"fmt"

	"github.com/gpgo/gpgo/format/jsonl"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// jsonLines reads an object from each line. Its columns grow as new keys appear.
type jsonLines struct {
	*window
	// splitter outlives this reading of the file, so that the next one starts with all its keys.
	splitter *jsonl.Splitter
	names    []sourceColumn
	record   record
}

func newJSONLines(w *window, splitter *jsonl.Splitter) *jsonLines {
	j := &jsonLines{window: w, splitter: splitter}
	j.addColumns()
	return j
}

func (j *jsonLines) columns() []sourceColumn { return j.names }

// addColumns catches up with the splitter's keys.
func (j *jsonLines) addColumns() {
	for _, key := range j.splitter.Keys()[len(j.names):] {
		j.names = append(j.names, sourceColumn{name: key})
		j.record.fields = append(j.record.fields, field{})
	}
}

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
		clear(j.record.fields)
		if err := j.splitter.Split(line, j.setField); err != nil {
			return nil, fmt.Errorf("line %d: %w", j.record.line, describe(err))
		}
		j.addColumns()
		return &j.record, nil
	}
}

func (j *jsonLines) setField(column int, value jsondoc.Doc) {
	if column >= len(j.record.fields) {
		j.addColumns()
	}
	if value.Kind() == jsondoc.String {
		j.record.fields[column] = field{[]byte(value.Text()), jsonString}
	} else {
		j.record.fields[column] = field{[]byte(value), jsonValue}
	}
}
