package load

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/internal/swar"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// encoder writes rows in COPY's text format, and sets aside those that the server would refuse. It belongs to one goroutine.
type encoder struct {
	columns []*column
	// checks is false if the columns' types were inferred from these very fields.
	checks bool
	// refs are the fields of the rows to be encoded, by column, as their types read them.
	refs [][]int64
	// faults has the first fault of each of those rows that has one.
	faults map[int]fault

	// These are the results since reset. Each good row has its line.
	text  []byte
	lines []int64
	bad   []badRow

	converter field.Converter
	values    vector.Vector
}

type fault struct {
	column int
	err    error
}

// badRow is a row with its fields as they were written.
type badRow struct {
	line   int64
	fields []string
	// reason names the line and the column.
	reason error
}

func newEncoder(columns []*column, checks bool) *encoder {
	e := &encoder{columns: columns, checks: checks, refs: make([][]int64, len(columns)), faults: map[int]fault{}}
	e.converter.Format = format
	return e
}

func (e *encoder) reset() {
	e.text = e.text[:0]
	e.lines = e.lines[:0]
	e.bad = nil
}

func (e *encoder) reject(row, column int, err error) {
	if earlier, found := e.faults[row]; !found || column < earlier.column {
		e.faults[row] = fault{column, err}
	}
}

func (e *encoder) addBad(line int64, data field.Data, refs []int64, reason error) {
	bad := badRow{line: line, reason: reason}
	for _, ref := range refs {
		bad.fields = append(bad.fields, string(data.Text(max(ref, 0))))
	}
	e.bad = append(e.bad, bad)
}

// encode adds the rows whose fields are in refs.
func (e *encoder) encode(rows *field.Rows) {
	for i := 0; i < len(e.columns) && e.checks && rows.Len() > 0; i++ {
		e.check(i, rows.Data)
	}
	mayHaveEscapes := make([]bool, len(e.columns))
	for i, c := range e.columns {
		mayHaveEscapes[i] = e.checks || c.t.Rep == types.RepBytes
	}
	text := e.text
	for row, line := range rows.Lines {
		if len(e.faults) > 0 && e.setAside(rows, row) {
			continue
		}
		for i, refs := range e.refs {
			switch ref := refs[row]; {
			case ref < 0:
				text = append(text, `\N`...)
			case mayHaveEscapes[i]:
				text = appendEscaped(text, rows.Data.Text(ref))
			default:
				text = append(text, rows.Data.Text(ref)...)
			}
			text = append(text, '\t')
		}
		text[len(text)-1] = '\n'
		e.lines = append(e.lines, line)
	}
	e.text = text
	clear(e.faults)
}

func (e *encoder) setAside(rows *field.Rows, row int) bool {
	f, found := e.faults[row]
	if found {
		var written []int64
		for _, c := range rows.Columns {
			written = append(written, c.Refs[row])
		}
		e.addBad(rows.Lines[row], rows.Data, written, dataset.InField(rows.Lines[row], e.columns[f.column].name, f.err))
	}
	return found
}

// check refuses what the server would of a column's values.
func (e *encoder) check(i int, data field.Data) {
	c := e.columns[i]
	e.converter.Convert(&e.values, c.t, data, e.refs[i], func(row int, err error) { e.reject(row, i, err) })
	if !c.notNull && c.labels == nil {
		return
	}
	for row, ref := range e.refs[i] {
		switch {
		case ref < 0 && c.notNull:
			e.reject(row, i, pgerr.New(pgerr.NotNullViolation, "it is empty, and the column is NOT NULL"))
		case ref >= 0 && c.labels != nil && !slices.Contains(c.labels, string(data.Text(ref))):
			e.reject(row, i, pgerr.New(pgerr.InvalidTextRepresentation, "%q is not a label of its enum", data.Text(ref)))
		}
	}
}

func appendEscaped(dst, text []byte) []byte {
	// Eight bytes at a time are passed over while none is a backslash or a control character.
	plain := 0
	for ; plain+8 <= len(text); plain += 8 {
		word := binary.LittleEndian.Uint64(text[plain:])
		if swar.Matching(word, '\\')|swar.Matching(word&(0xf0*swar.Ones), 0) != 0 {
			break
		}
	}
	start := 0
	for i := plain; i < len(text); i++ {
		if text[i] > '\r' && text[i] != '\\' {
			continue
		}
		if k := strings.IndexByte("\\\t\n\r", text[i]); k >= 0 {
			dst = append(dst, text[start:i]...)
			dst = append(dst, '\\', `\tnr`[k])
			start = i + 1
		}
	}
	return append(dst, text[start:]...)
}
