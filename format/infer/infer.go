// Package infer finds the types of a file's columns, and how their numbers and dates are
// written, and then reads the values so.
//
// A column takes a type only if no value loses anything by it. What could be read in two
// ways is an error that names the column and the option which settles it. What was found
// from some of the rows is checked against every row that is read: see ErrRevise.
//
// This package is part of the engine's inside and has no stable API.
package infer

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/types"
)

// Speller writes an option, and a value unless that is empty, as the user would give them: as a flag, or in SQL.
// It takes the names and values of the flags.
type Speller func(option, value string) string

// Options settle doubts.
type Options struct {
	// Decimal is a point or a comma, and DateOrder is dmy or mdy. Either may be empty.
	Decimal, DateOrder string
	Spell              Speller
}

// The readings that a value of an option rules out.
var (
	ruledOutByDecimal   = map[string]readings{".": withComma, ",": withPoint}
	ruledOutByDateOrder = map[string]readings{"dmy": asMonthFirst, "mdy": asDayFirst}
)

// ErrRevise means that a row contradicts what the rows that were looked at showed.
var ErrRevise = errors.New("does not fit what the first rows showed")

// Table is the columns of some files. It does not change once it is decided.
type Table struct {
	Options
	Columns []*Column
	// Complete is set if all values have been observed, so that none can contradict a column.
	Complete bool
	// DecimalCommas is set if the files may come from a locale that writes 1.234 for a whole number.
	DecimalCommas bool
	// settled is withPoint or withComma, if a value such as 1,234.50 shows the files' decimal mark.
	settled readings
}

// Column is a column, with what its values have shown.
type Column struct {
	Name string
	// Type is set by Decide, unless it is Declared.
	Type     types.T
	Declared bool

	evidence evidence
	// reading is zero if values go to the type as they stand.
	reading readings
}

// Add adds a column. If its type is zero, that is to be inferred.
func (t *Table) Add(name string, declared types.T) *Column {
	c := &Column{Name: name, Type: declared, Declared: declared.Def != nil}
	c.evidence.declared = c.Declared
	c.evidence.possible = asAnything &^ ruledOutByDecimal[t.Decimal] &^ ruledOutByDateOrder[t.DateOrder]
	if c.Declared {
		c.evidence.possible &= readingsOf(declared.Underlying())
	}
	t.Columns = append(t.Columns, c)
	return c
}

// readingsOf returns the ways in which people write the values of a type, besides its own.
func readingsOf(t types.T) readings {
	switch {
	case t.Category == types.CategoryNumeric && !t.IsObjectName():
		return asNumber
	case t.Is(types.Date), t.Is(types.Timestamp), t.Is(types.Timestamptz):
		return asMoment
	}
	return 0
}

// NeedsMoreValues reports whether more values could teach anything.
func (c *Column) NeedsMoreValues() bool { return c.evidence.needsMoreValues() }

// Observe takes in the fields of one of some rows' columns, whose Shape is given.
func (c *Column) Observe(rows *field.Rows, column int, shape *Shape) {
	c.evidence.observe(rows, column, shape)
}

// Decide chooses each column's type and reading. It reports whether more rows are unlikely to change them.
func (t *Table) Decide() (notices []string, enough bool, _ error) {
	t.settled = 0
	for _, c := range t.Columns {
		t.DecimalCommas = t.DecimalCommas || c.evidence.hasDecimalCommas()
		t.settled |= c.evidence.provenMark()
	}
	enough = true
	for _, c := range t.Columns {
		var err error
		if c.reading, err = c.evidence.decide(c.Name, t); err != nil {
			return nil, false, err
		}
		if c.Declared {
			continue
		}
		c.Type = types.Text
		if c.reading != 0 {
			c.Type = c.reading.first().t
		}
		if notice := c.evidence.surprise(t); notice != "" {
			notices = append(notices, fmt.Sprintf("column %q %s", c.Name, notice))
		}
		enough = enough && (c.reading != 0 || c.evidence.misfits > 0)
	}
	return notices, enough, nil
}

// CheckReadsAs fails if t would give a value another meaning than a table of only some of its files does. Both are decided.
func (t *Table) CheckReadsAs(part *Table) error {
	for _, own := range part.Columns {
		at := slices.IndexFunc(t.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, own.Name) })
		if at < 0 || own.evidence.example == "" {
			continue
		}
		both := own.reading | t.Columns[at].reading
		if both&withPoint != 0 && both&withComma != 0 || both&asDayFirst != 0 && both&asMonthFirst != 0 {
			return errDoubt("column %q: %s is not written as the values of the files with another delimiter are; read them apart", own.Name, own.evidence.example)
		}
	}
	return nil
}
