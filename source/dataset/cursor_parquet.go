package dataset

import (
	"slices"

	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func (c *Cursor) nextParquet() (found bool, err error) {
	type rejection struct {
		row, stored int
		err         error
	}
	var rejected []rejection
	var b *vector.Batch
	for b == nil {
		if !c.inGroup {
			if c.inGroup, err = c.nextGroup(); !c.inGroup || err != nil {
				return false, err
			}
		}
		b, err = c.reader.Next(func(row, stored int, err error) { rejected = append(rejected, rejection{row, stored, err}) })
		if err != nil {
			return false, err
		}
		c.inGroup = b != nil
	}
	c.batch.Rows = b.Rows
	c.nextLine += int64(b.Rows)
	for _, r := range rejected {
		c.reject(r.row, slices.Index(c.fields, r.stored), r.err)
	}
	for i, at := range c.fields {
		if at >= 0 {
			c.batch.Columns[i] = c.cast(i, b.Columns[at], c.stored[at].Type)
		}
	}
	return true, nil
}

// nextGroup starts on a row group that no other cursor has and that may match, and reports whether there was one.
func (c *Cursor) nextGroup() (found bool, _ error) {
	footer := c.opened.footer
	for {
		group := int(c.taken.Add(1)) - 1
		if group >= footer.RowGroups() {
			return false, nil
		}
		if c.MayMatch != nil && !c.MayMatch(func(i int) (logical.Bounds, bool) { return c.boundsIn(group, i) }) {
			continue
		}
		c.nextLine = footer.RowsBefore(group) + 1
		if report := c.layout.options.Progress; report != nil {
			report(c.name, int64(group), int64(footer.RowGroups()))
		}
		return true, c.reader.Start(group)
	}
}

func (c *Cursor) boundsIn(group, i int) (_ logical.Bounds, ok bool) {
	if c.fields[i] < 0 {
		return c.layout.Bounds(c.file, c.name, c.columns[i])
	}
	stored := c.stored[c.fields[i]]
	stats := c.opened.footer.Stats(group, stored)
	ok = !stats.Min.Null && isRelabel(stored.Type, c.layout.Columns[c.columns[i]].Type.Underlying())
	return logical.Bounds{Min: stats.Min, Max: stats.Max}, ok
}

// cast gives stored values their column's type. Unless they have it as they stand, that is through their text.
func (c *Cursor) cast(i int, v *vector.Vector, from types.T) *vector.Vector {
	to := c.layout.Columns[c.columns[i]].Type.Underlying()
	if isRelabel(from, to) {
		return v
	}
	c.printed = c.printed[:0]
	c.refs = AppendPrinted(c.refs[:0], &c.printed, v, from, exactFormat)
	// Text may stay where it was printed, and the next column is printed there too.
	c.converter.Convert(&c.own[i], to, slices.Clone(c.printed), c.refs, func(row int, err error) { c.reject(row, i, err) })
	return &c.own[i]
}

// AppendPrinted prints a vector's values into data, and appends a reference to each.
func AppendPrinted(refs []int64, data *field.Data, v *vector.Vector, t types.T, format *types.Format) []int64 {
	var buffer [32]byte
	for row := range v.Len() {
		ref := int64(field.Null)
		if value := v.Value(row, buffer[:]); !value.Null {
			ref = data.Added(t.Print(*data, value, format))
		}
		refs = append(refs, ref)
	}
	return refs
}

// exactFormat prints what any session reads back as the same value.
var exactFormat = types.DefaultFormat()
