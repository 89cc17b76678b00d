package dataset

import (
	"fmt"
	"maps"
	"strings"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/sql/catalog"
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

// addColumn adds a column, whose type is zero if it is to be inferred, and returns its position.
func (s *survey) addColumn(name string, t types.T) int {
	at := len(s.Columns)
	s.Add(name, t)
	key := strings.ToLower(name)
	s.byName[key] = append(s.byName[key], at)
	return at
}

// findNamed returns the position of a column that is not taken, or ignored. It prefers one that is spelt as the header is.
func (l *Layout) findNamed(taken map[int]header, text, name string) int {
	isFree := func(at int) bool {
		_, isTaken := taken[at]
		return !isTaken
	}
	for _, at := range l.byName[strings.ToLower(text)] {
		if l.Columns[at].Name == text && isFree(at) {
			return at
		}
	}
	for _, at := range l.byName[strings.ToLower(name)] {
		if isFree(at) {
			return at
		}
	}
	return ignored
}

// match finds the columns for a file's headers, and adds those that the layout lacks, with the types that typeOf gives.
// Of headers that make one name, the later get a number: total, total_2.
func (s *survey) match(f *File, texts []string, typeOf func(i int) types.T) ([]int, error) {
	headers := headersOf(texts)
	positions := make([]int, len(headers))
	var places map[string]int
	for i, h := range headers {
		at, known := f.columns[h]
		if !known {
			if places == nil {
				places = lastPlaces(texts)
			}
			var err error
			if at, err = s.matchNew(f, i, h, places, typeOf(i)); err != nil {
				return nil, err
			}
			f.columns[h] = at
			f.headers[at] = h
		}
		positions[i] = at
	}
	return positions, nil
}

// lastPlaces returns where each of some texts, in lower case, comes last.
func lastPlaces(texts []string) map[string]int {
	places := map[string]int{}
	for i, text := range texts {
		places[strings.ToLower(text)] = i
	}
	return places
}

// matchNew finds the column for a file's header number i. places are those of all its headers.
func (s *survey) matchNew(f *File, i int, h header, places map[string]int, t types.T) (int, error) {
	o, taken := &s.options, f.headers
	if len(f.columns) == 4*maxColumns {
		return 0, errTooManyColumns()
	}
	if o.Columns != nil && h.text == "" && len(places) == 1 && i < len(o.Columns) {
		return i, nil
	}
	// The same key keeps its column from file to file, whichever came first in each.
	if at, known := s.origins[h]; known && h.text != "" && !f.hasOwn(at) {
		return at, nil
	}
	folded := tabular.ColumnName(h.text, i)
	name := folded
	at := s.findNamed(taken, h.text, name)
	mayBeStored := o.Columns == nil || o.Table != ""
	isUsed := func() bool { return s.byName[name] != nil || mayBeStored && catalog.IsSystemColumn(name) }
	isLaterHeader := func() bool { return name != folded && places[name] > i }
	// The same text has taken the numbers up to its count.
	for n := max(h.repeat+1, 2); at == ignored && isUsed() || isLaterHeader(); n++ {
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
		at = s.addColumn(name, t)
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
	var taken map[int]header
	for i, h := range headersOf(texts) {
		at, known := f.columns[h]
		if !known && (l.options.Columns == nil || l.options.Table != "") {
			return nil, pgerr.New(pgerr.UndefinedColumn, "the key %q %w", h.text, infer.ErrRevise)
		}
		if !known {
			if taken == nil {
				taken = maps.Clone(f.headers)
			}
			at = l.findNamed(taken, h.text, tabular.ColumnName(h.text, i))
			taken[at] = h
		}
		positions[i] = at
	}
	return positions, nil
}
