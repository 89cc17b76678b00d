package dataset

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/hive"
	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// HiveFolder returns the name of the folder for a column's value, which is nil for NULL.
// It is one step of a path, whatever the two hold.
func HiveFolder(column string, value []byte) string {
	if value == nil {
		return hive.Escape(column) + "=" + hive.DefaultPartition
	}
	step := hive.Escape(string(value))
	if step == hive.DefaultPartition {
		step = "%5F" + step[1:]
	}
	return hive.Escape(column) + "=" + step
}

func unescapeStep(step string) string {
	if text, err := url.PathUnescape(step); err == nil && types.CheckUTF8([]byte(text)) == nil {
		return text
	}
	return strings.ToValidUTF8(step, "?")
}

var hiveStep = regexp.MustCompile(`^([^=]+)=([^=]*)$`)

// folderFields returns the folders of a path as one row. Of a name that comes twice, the inner counts.
func folderFields(path string) *field.Rows {
	rows := &field.Rows{Lines: []int64{1}}
	steps := strings.Split(path, "/")
	for _, step := range steps[:len(steps)-1] {
		m := hiveStep.FindStringSubmatch(step)
		if m == nil {
			continue
		}
		column := field.Column{Refs: []int64{field.Null}}
		if m[2] != hive.DefaultPartition {
			column.Refs[0] = rows.Data.Add([]byte(unescapeStep(m[2])))
		}
		if at := slices.Index(rows.Names, unescapeStep(m[1])); at >= 0 {
			rows.Columns[at] = column
			continue
		}
		rows.Names = append(rows.Names, unescapeStep(m[1]))
		rows.Columns = append(rows.Columns, column)
	}
	return rows
}

// folderColumn is a column that a file has from its folders.
type folderColumn struct {
	file     *File
	input    string
	rows     *field.Rows
	at       int // in rows
	position int
}

// observeFolders adds the columns that a file has from its folders, and not itself.
func (s *survey) observeFolders(f *File, input string) (found []folderColumn, _ error) {
	rows := folderFields(input)
	for at, text := range rows.Names {
		name := tabular.ColumnName(text, 0)
		position := s.findNamed(nil, text, name)
		switch {
		case position != ignored && f.hasOwn(position):
			continue
		case position != ignored:
		case s.options.Columns != nil:
			if s.options.Table != "" {
				s.notice(fmt.Sprintf("table %s has no column %q, so the folders of that name are passed over", s.options.Table, name))
			}
			continue
		case len(s.Columns) == maxColumns:
			return nil, errTooManyColumns()
		default:
			position = s.addColumn(name, types.T{})
		}
		s.Columns[position].Observe(rows, at, new(infer.Shape))
		found = append(found, folderColumn{f, input, rows, at, position})
	}
	return found, nil
}

// setPartition gives a file the value of a decided column.
func (s *survey) setPartition(c folderColumn, format *types.Format) (err error) {
	column := s.Columns[c.position]
	reject := func(_ int, cause error) {
		e := pgerr.From(cause)
		e.Message = fmt.Sprintf("the folder for column %q: %s", column.Name, e.Message)
		err = InFile(c.input, e)
	}
	refs := s.NewNormalizer(column).Normalize(c.rows, c.at, reject)
	var v vector.Vector
	converter := field.Converter{Format: format}
	converter.Convert(&v, column.Type, c.rows.Data, refs, reject)
	lazymap.Set(&c.file.Partition, c.position, v.Value(0, nil))
	return err
}
