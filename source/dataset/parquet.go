package dataset

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"unicode/utf8"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	// keptFooterBytes bounds the footers that a layout keeps. The others are read again with their files.
	keptFooterBytes = 4 << 20
	// unmarkedSampleBytes is how much of the columns that may be text is looked at.
	unmarkedSampleBytes = 128 << 20
)

// parquetSurvey is what a survey remembers of Parquet files.
type parquetSurvey struct {
	footerBytes, unmarkedBytes int
	// isText has the columns of bytes that some file may have meant as text, and whether all their values are.
	isText map[int]bool
	// isUntyped has the columns to which no file has given a type yet.
	isUntyped map[int]bool
}

func typeOf(c parquet.Column) types.T {
	if c.Nested {
		return types.JSONB
	}
	return c.Type
}

func namesOf(columns []parquet.Column) []string {
	return sliceutil.Map(columns, func(c parquet.Column) string { return c.Name })
}

func (s *survey) observeParquet(f *File, file *opened) error {
	footer := file.footer
	s.footerBytes += footer.Size
	if s.footerBytes <= keptFooterBytes || len(s.Files) == 1 {
		f.footer = footer
	}
	for group := range footer.RowGroups() {
		f.Rows += float64(footer.Rows(group))
	}
	known := len(s.Columns)
	positions, err := s.match(f, namesOf(footer.Columns), func(i int) types.T { return typeOf(footer.Columns[i]) })
	if err != nil || s.options.Columns != nil {
		return err
	}
	for i, c := range footer.Columns {
		column := s.Columns[positions[i]]
		if c.IsUntyped() && column.Declared {
			lazymap.Set(&s.isUntyped, positions[i], s.isUntyped[positions[i]] || positions[i] >= known)
			continue
		}
		if s.isUntyped[positions[i]] {
			column.Type = typeOf(c)
			s.isUntyped[positions[i]] = false
		}
		if column.Type.Def == types.Text.Def && c.MayBeText {
			continue
		}
		common, ok := commonType(column.Type, typeOf(c))
		if !column.Declared || !ok {
			return pgerr.New(pgerr.DatatypeMismatch, "the files disagree on the type of column %q, which is %s here; declare the columns, or create the table first",
				column.Name, typeOf(c))
		}
		column.Type = common
		if err := s.observeBytes(file, c, positions[i]); err != nil {
			return err
		}
	}
	return nil
}

var integers = []types.T{types.Int2, types.Int4, types.Int8}

// commonType returns a type that holds the values of two.
func commonType(a, b types.T) (_ types.T, ok bool) {
	if a.Def == nil {
		return a, false
	}
	widthOfA, widthOfB := slices.IndexFunc(integers, a.Is), slices.IndexFunc(integers, b.Is)
	isNumber := func(t types.T) bool {
		return slices.ContainsFunc(integers, t.Is) || t.Is(types.Numeric) || t.Rep == types.RepFloat
	}
	switch {
	case a.Is(b) && a.Mod == b.Mod:
		return a, true
	case a.Is(b):
		return a.Plain(), true
	case widthOfA >= 0 && widthOfB >= 0:
		return integers[max(widthOfA, widthOfB)], true
	case a.Rep == types.RepFloat && b.Rep == types.RepFloat:
		return types.Float8, true
	case isNumber(a) && isNumber(b): // as when pandas makes floats of the integers beside a NULL
		return types.Numeric, true
	}
	return a, false
}

// observeBytes finds out whether a column of bytes is text that its writer has not marked.
func (s *survey) observeBytes(file *opened, c parquet.Column, position int) error {
	if s.isText == nil {
		s.isText = map[int]bool{}
	}
	isText, seen := s.isText[position]
	if seen && !isText || !c.MayBeText {
		s.isText[position] = false
		return nil
	}
	r := file.footer.NewReader(file.Section, []parquet.Column{c}, 0)
	defer r.Close()
	r.ReserveBy(s.options.Reserve)
	for group := range file.footer.RowGroups() {
		if err := r.Start(group); err != nil {
			return err
		}
		for !seen || isText && s.unmarkedBytes < unmarkedSampleBytes {
			b, err := r.Next(func(int, int, error) {}) // any bytes are a bytea
			if err = cmp.Or(err, context.Cause(s.ctx)); err != nil {
				return err
			}
			if b == nil {
				break
			}
			isText = s.areText(b.Columns[0], c.Type)
			seen = true
			s.isText[position] = isText
		}
	}
	return nil
}

func (s *survey) areText(v *vector.Vector, t types.T) bool {
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' }
	for row := range v.Len() {
		values := []types.Value{v.Value(row, nil)}
		if t.IsArray() && !v.IsNull(row) {
			values = types.DecodeArray(v.Bytes(row), t.Elem).Elems
		}
		for _, value := range values {
			s.unmarkedBytes += 8 + len(value.Bytes)
			if !utf8.Valid(value.Bytes) || bytes.ContainsFunc(value.Bytes, isControl) {
				return false
			}
		}
	}
	return true
}

func (s *survey) settleUnmarked() {
	for position, isText := range s.isText {
		switch column := s.Columns[position]; {
		case isText && column.Type.IsArray():
			column.Type = types.T{Def: types.Text.Array, Mod: types.NoMod}
		case isText:
			column.Type = types.Text
		}
	}
}

// readAs returns a file's column as it should be read for a type.
func readAs(c parquet.Column, t types.T) parquet.Column {
	if t.IsArray() {
		t = t.Element()
	}
	if c.MayBeText && !t.Underlying().Is(types.Bytea) {
		return c.AsText()
	}
	return c
}

// isRelabel reports whether the values of one type are those of another as they stand.
func isRelabel(from, to types.T) bool {
	common, ok := commonType(from, to)
	if ok && common.Is(to) && common.Mod == to.Mod {
		return from.Rep == to.Rep
	}
	return from.Is(types.Text) && to.Is(types.Varchar) && to.Mod == types.NoMod
}

// parquetColumn returns the column of a file's footer, which may be nil, that has a position in the layout.
func (l *Layout) parquetColumn(f *File, footer *parquet.File, position int) (_ parquet.Column, ok bool) {
	h, has := f.headers[position]
	if footer == nil || !has {
		return parquet.Column{}, false
	}
	for _, c := range footer.Columns {
		if c.Name == h.text && h.repeat == 0 {
			return readAs(c, l.Columns[position].Type), true
		}
		h.repeat -= vector.Bit(c.Name == h.text)
	}
	return parquet.Column{}, false
}
