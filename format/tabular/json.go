package tabular

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/format/jsonl"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// jsonState is where in its JSON a file's unread text starts.
type jsonState struct{ inArray, needsComma bool }

// dataException is the class of the SQLSTATEs of bad values.
const dataException = "22"

// arrayOfRows tells one array that holds the rows from a first row that is an array.
var arrayOfRows = regexp.MustCompile(`^\[\s*([{\[\]]|$)`)

// openJSON reads up to the first row of values. Rows that are arrays have a header if the first has only strings.
func (f *File) openJSON() error {
	t := f.text
	for !t.Ended && jsonl.LastRowEnd(bytes.TrimLeft(t.Unread, "[ \t\r\n"), true) == 0 {
		if err := t.Fill(); err != nil {
			return err
		}
	}
	var s jsonl.Splitter
	s.Reset(slices.Clip(t.Unread), false, false)
	s.SkipComments()
	if s.Comment >= 0 {
		f.Notices = append(f.Notices, CommentNotice(t.Line+csv.CountLines(t.Unread[:s.Comment])))
	}
	if arrayOfRows.Match(s.Data[s.At:]) {
		s.At++
		s.InArray = true
		f.json.inArray = true
	}
	passed := s.At
	found, err := s.Row()
	if err == nil && found && s.IsArray { // an error comes again with the first chunk
		isValue := func(m jsonl.Member) bool { return m.Kind != field.JSONString }
		f.Header = make([]string, len(s.Members))
		if f.options.Header == "yes" || f.options.Header == "" && !slices.ContainsFunc(s.Members, isValue) {
			for i, m := range s.Members {
				f.Header[i] = string(s.Data.Text(max(m.Ref, 0)))
			}
			passed = s.At
			f.json.needsComma = true
		}
	}
	if err := t.check(t.Unread[:passed], t.Line); err != nil {
		return err
	}
	t.Line += csv.CountLines(t.Unread[:passed])
	t.Unread = t.Unread[passed:]
	return nil
}

// jsonChunk is a chunk's place in its JSON, and the keys of its present rows.
type jsonChunk struct {
	jsonl.Splitter
	isLast bool
	// counted is the place up to which lines have been counted, and line the one there.
	counted int
	line    int64
	columns map[string]int
}

func (c *Chunk) beginJSON() {
	f, j := c.file, &c.json
	j.Reset(c.data, f.json.inArray, f.json.needsComma)
	j.isLast = f.text.Ended
	j.counted = 0
	j.line = c.line
	f.json.needsComma = true
	f.json.inArray = f.json.inArray && !j.isLast
}

// lineAt returns the line of a place, which is no earlier than the last that was asked for.
func (j *jsonChunk) lineAt(at int) int64 {
	j.line += csv.CountLines(j.Data[j.counted:at])
	j.counted = at
	return j.line
}

// splitJSON fills the chunk's rows, and returns the error that follows them.
func (c *Chunk) splitJSON(limit int) error {
	j, rows := &c.json, &c.rows
	j.Data = j.Data[:j.End]
	j.columns = map[string]int{}
	rows.Names = nil
	rows.Columns = rows.Columns[:0]
	for _, name := range c.file.Header {
		c.addColumn(name)
	}
	defer func() { rows.Data = j.Data }()
	for rows.Len()+len(rows.Broken) < limit && rows.Len()*len(rows.Columns) < maxFields {
		found, err := j.Row()
		if j.Comment >= 0 && c.Comment == 0 {
			c.Comment = j.lineAt(j.Comment)
		}
		switch {
		case err != nil && !j.InArray && pgerr.From(err).Code[:2] == dataException:
			c.setAsideJSON(err)
			continue
		case err != nil:
			return c.locateJSON(err)
		case !found && j.isLast && j.InArray:
			return errInput("line %d: the file is cut short: its array is never closed", j.lineAt(j.End))
		case !found:
			return nil
		}
		if err := c.addJSONRow(j.lineAt(j.Start)); err != nil {
			return err
		}
	}
	return nil
}

// setAsideJSON passes over a malformed row, up to the next line that starts as a row does.
func (c *Chunk) setAsideJSON(cause error) {
	j := &c.json
	line := j.lineAt(j.Start)
	opening := []byte("\n{")
	if c.file.Header != nil {
		opening = []byte("\n[")
	}
	text, _, _ := bytes.Cut(j.Data[j.Start:j.End], opening)
	end := j.Start + len(text)
	if j.At >= end { // what follows is not to blame
		j.At = j.Start
	}
	c.setAside(line, []int64{vector.Ref(j.Start, len(bytes.TrimRight(text, "\r\n")))}, c.locateJSON(cause))
	j.At = end
}

// locateJSON names the line of an error. That is the row's first, if the text ends within it.
func (c *Chunk) locateJSON(err error) error {
	j := &c.json
	at := j.At
	if at >= j.End {
		at = j.Start
	}
	e := pgerr.From(err)
	e.Message = fmt.Sprintf("line %d: %s", j.lineAt(max(at, j.counted)), e.Message)
	return e
}

func (c *Chunk) addColumn(name string) {
	rows := &c.rows
	rows.Names = append(rows.Names, name)
	rows.Columns = slices.Grow(rows.Columns, 1)[:len(rows.Columns)+1]
	column := &rows.Columns[len(rows.Columns)-1]
	column.Refs = column.Refs[:0]
	column.Kinds = column.Kinds[:0]
	for range rows.Len() {
		column.Refs = append(column.Refs, field.Null)
		column.Kinds = append(column.Kinds, field.JSONValue)
	}
}

// addJSONRow adds the splitter's row. Of a key that comes twice the last value counts, as in jsonb.
func (c *Chunk) addJSONRow(line int64) error {
	j, rows, header := &c.json, &c.rows, c.file.Header
	if j.IsArray != (header != nil) {
		return errInput("line %d: the rows of this JSON are objects and arrays, and must be all one or the other", line)
	}
	if j.IsArray && len(j.Members) != len(header) {
		return errInput("line %d has an array of %d values, and the first has %d", line, len(j.Members), len(header))
	}
	row := rows.Len()
	rows.Lines = append(rows.Lines, line)
	for i := range rows.Columns {
		column := &rows.Columns[i]
		column.Refs = append(column.Refs, field.Null)
		column.Kinds = append(column.Kinds, field.JSONValue)
	}
	for at, m := range j.Members {
		// Most rows have their keys in the order of the first.
		if !j.IsArray && (at >= len(rows.Names) || rows.Names[at] != string(m.Key)) {
			var known bool
			if at, known = j.columns[string(m.Key)]; !known {
				at = len(rows.Names)
				j.columns[string(m.Key)] = at
				c.addColumn(string(m.Key))
			}
		}
		rows.Columns[at].Refs[row] = m.Ref
		rows.Columns[at].Kinds[row] = m.Kind
	}
	return nil
}
