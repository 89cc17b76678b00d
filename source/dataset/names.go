package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// header is one of a file's names for a column.
type header struct {
	text string
	// repeat counts the same text before it.
	repeat int
}

// ignored is the position of a file's column that the layout lacks.
const ignored = -1

// maxColumns is as many as a table can have.
const maxColumns = 1600

// Fold returns the name of the column that a header makes.
func Fold(text string, position int) string {
	text = strings.TrimSpace(text)
	if text == "" {
		return fmt.Sprint("column", position+1)
	}
	return types.Clip(strings.ToLower(text), types.MaxNameLen)
}

func headersOf(texts []string) []header {
	headers := make([]header, len(texts))
	seen := map[string]int{}
	for i, text := range texts {
		headers[i] = header{text, seen[text]}
		seen[text]++
	}
	return headers
}

func numbered(name string, n int) string {
	suffix := fmt.Sprint("_", n)
	return types.Clip(name, types.MaxNameLen-len(suffix)) + suffix
}

// findColumn returns the position of the first column that satisfies a test and is not taken, or ignored.
func (l *Layout) findColumn(taken map[int]bool, test func(*infer.Column) bool) int {
	for i, c := range l.Columns {
		if test(c) && !taken[i] {
			return i
		}
	}
	return ignored
}

// findNamed prefers a column whose name is spelt as the header is.
func (l *Layout) findNamed(taken map[int]bool, text, name string) int {
	if at := l.findColumn(taken, func(c *infer.Column) bool { return c.Name == text }); at != ignored {
		return at
	}
	return l.findColumn(taken, func(c *infer.Column) bool { return strings.EqualFold(c.Name, name) })
}

// match finds the columns for a file's headers, and adds those that the layout lacks, with the types that typeOf gives.
// Of headers that make one name, the later get a number: total, total_2.
func (s *survey) match(f *File, texts []string, typeOf func(i int) types.T) ([]int, error) {
	headers := headersOf(texts)
	positions := make([]int, len(headers))
	var taken map[int]bool
	for i, h := range headers {
		at, known := f.columns[h]
		if !known {
			if taken == nil {
				taken = f.taken()
			}
			var err error
			if at, err = s.matchNew(f, texts, i, h, taken, typeOf(i)); err != nil {
				return nil, err
			}
			f.columns[h] = at
			taken[at] = true
		}
		positions[i] = at
	}
	return positions, nil
}

func (f *File) taken() map[int]bool {
	taken := map[int]bool{}
	for _, at := range f.columns {
		taken[at] = true
	}
	return taken
}

func (s *survey) matchNew(f *File, texts []string, i int, h header, taken map[int]bool, t types.T) (int, error) {
	o := &s.options
	if len(f.columns) == 4*maxColumns {
		return 0, errTooManyColumns()
	}
	if o.Columns != nil && h.text == "" && !slices.ContainsFunc(texts, func(text string) bool { return text != "" }) && i < len(o.Columns) {
		return i, nil
	}
	// The same key keeps its column from file to file, whichever came first in each.
	if at, known := s.origins[h]; known && h.text != "" && !taken[at] {
		return at, nil
	}
	folded := Fold(h.text, i)
	name := folded
	at := s.findNamed(taken, h.text, name)
	isUsed := func() bool {
		return s.findColumn(nil, func(c *infer.Column) bool { return strings.EqualFold(c.Name, name) }) != ignored
	}
	isLaterHeader := func() bool {
		return name != folded && slices.ContainsFunc(texts[i+1:], func(text string) bool { return strings.EqualFold(text, name) })
	}
	for n := 2; at == ignored && isUsed() || isLaterHeader(); n++ {
		name = numbered(folded, n)
		at = s.findNamed(taken, name, name)
	}
	switch {
	case at != ignored:
	case o.Table != "":
		return 0, pgerr.New(pgerr.UndefinedColumn, "table %s has no column %q", o.Table, name)
	case o.Columns != nil:
		return ignored, nil
	case len(s.Columns) == maxColumns:
		return 0, errTooManyColumns()
	default:
		at = len(s.Columns)
		s.Add(name, t)
	}
	if name != folded {
		s.notice(fmt.Sprintf("the header %q makes the same name as another, so its column is %q", h.text, name))
	} else if len(strings.TrimSpace(h.text)) > types.MaxNameLen {
		s.notice(fmt.Sprintf("the header %q is too long for a name, so its column is %q", h.text, name))
	}
	s.origins[h] = at
	return at, nil
}

func errTooManyColumns() error {
	return pgerr.New(pgerr.TooManyColumns, "there are more than %d columns", maxColumns)
}

// Positions returns the column for each of a file's headers, or a negative number if it is not read.
// A key that the survey has not seen is an infer.ErrRevise, unless the columns were chosen by name.
func (l *Layout) Positions(f *File, texts []string) ([]int, error) {
	positions := make([]int, len(texts))
	var taken map[int]bool
	for i, h := range headersOf(texts) {
		at, known := f.columns[h]
		if !known && (l.options.Columns == nil || l.options.Table != "") {
			return nil, pgerr.New(pgerr.UndefinedColumn, "the key %q %w", h.text, infer.ErrRevise)
		}
		if !known {
			if taken == nil {
				taken = f.taken()
			}
			at = l.findNamed(taken, h.text, Fold(h.text, i))
			taken[at] = true
		}
		positions[i] = at
	}
	return positions, nil
}
