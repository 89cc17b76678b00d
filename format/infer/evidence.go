package infer

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// evidence is what a column's values have shown so far.
type evidence struct {
	possible readings
	// declared is for a column whose type is known: a value that fits no reading
	// is left to that type, or is a bad row, and says nothing about the others.
	declared bool
	// example is a value whose meaning depends on the reading.
	example  string
	hasComma bool

	signs numberSigns
	// lookalike is the first value that reads as a number and may be none.
	lookalike string
	tenths    tenths

	// fits and misfits count the values that have a possible reading and those that have none.
	fits, misfits int
	firstMisfit   string
	// mixesMoments says that the first misfit is a moment too, but one written otherwise: with an offset, say.
	mixesMoments bool
}

// fewMisfits is how many values may look like slips, such as a row of totals, in a column of another type.
const fewMisfits = 3

func (e *evidence) needsMoreValues() bool { return e.possible != 0 && e.misfits <= fewMisfits }

// observe takes all fields at once if their shape allows, and otherwise one by one.
func (e *evidence) observe(rows *field.Rows, column int, shape *Shape) {
	fit := e.possible & shape.fit & allowedFor(shape.kind, e.declared)
	if fit != 0 && (!shape.mayGroup || e.possible&withComma == 0) {
		if shape.values > 0 {
			e.possible = fit
		}
		e.fits += shape.values
		e.signs |= shape.signs
		e.tenths.merge(&shape.tenths)
		return
	}
	fields := &rows.Columns[column]
	for row, ref := range fields.Refs {
		if !e.needsMoreValues() {
			break
		}
		if ref >= 0 {
			e.observeOne(bytes.TrimSpace(rows.Data.Text(ref)), fields.KindAt(row), rows.Lines[row])
		}
	}
}

func (e *evidence) observeOne(text []byte, kind field.Kind, line int64) {
	if len(text) == 0 {
		return
	}
	fit := (e.possible & allowedFor(kind, e.declared)).fitting(text)
	if fit == 0 && e.declared {
		return
	}
	if fit == 0 {
		e.misfits++
		if e.misfits == 1 {
			e.firstMisfit = fmt.Sprintf("line %d has %.40q", line, text)
			e.mixesMoments = e.fits > 0 && e.possible&asMoment != 0 && asMoment.fitting(text) != 0
		}
		return
	}
	e.possible = fit
	e.fits++
	if fit&asNumber != 0 {
		e.observeNumber(text, kind)
	}
	dependsOnReading := fit&asNumber != 0 && bytes.ContainsAny(text, ".,") || fit&asMoment != 0 && fit&asISO == 0
	if dependsOnReading && !e.hasComma {
		e.hasComma = bytes.IndexByte(text, ',') >= 0
		if e.example == "" || e.hasComma {
			e.example = string(text)
		}
	}
}

func (e *evidence) observeNumber(text []byte, kind field.Kind) {
	if kind == field.JSONValue {
		e.signs |= isFinite
		return
	}
	signs := signsOf(text)
	if e.lookalike == "" && signs&(mayBeWord|mayBeCode|mayBeList) != 0 {
		e.lookalike = string(text)
	}
	e.signs |= signs
	e.tenths.addText(text)
}

func (e *evidence) hasDecimalCommas() bool {
	return e.hasComma && e.misfits == 0 && e.possible == asCommaDecimal
}

// provenMark returns the readings of the decimal mark that the column's values prove by having both marks, or one twice.
func (e *evidence) provenMark() readings {
	switch {
	case e.misfits > 0 || e.signs&hasTwoMarks == 0 || e.signs&isGrouped == 0:
		return 0
	case e.possible&withComma == 0:
		return withPoint
	case e.possible&withPoint == 0:
		return withComma
	}
	return 0
}

// numbers returns the possible readings of numbers, once the other columns have had their say.
func (e *evidence) numbers(t *Table) readings {
	if narrowed := e.possible & t.settled; narrowed != 0 {
		return narrowed
	}
	return e.possible & asNumber
}

// mayBeNoNumbers reports whether nothing shows that the values which read as numbers are any.
func (e *evidence) mayBeNoNumbers(t *Table) bool {
	has := func(signs numberSigns) bool { return e.signs&signs != 0 }
	// With a decimal point, 101.102 is a fraction, and not two groups.
	hasGroups := e.numbers(t)&withPoint == 0 && strings.Contains(e.example, ".") ||
		e.numbers(t)&withPoint != 0 && e.hasComma || !strings.ContainsAny(e.lookalike, ".,")
	return has(mayBeWord) && !has(isFinite) ||
		has(mayBeCode) && !has(isFractional) ||
		has(mayBeList) && !has(isGrouped) && hasGroups && t.Decimal == ""
}

// decide returns the reading to use, or none for text.
func (e *evidence) decide(column string, t *Table) (readings, error) {
	if e.misfits > 0 || e.fits == 0 && !e.declared {
		return 0, nil
	}
	if numbers := e.numbers(t); numbers != 0 {
		return e.decideNumbers(column, numbers, t)
	}
	chosen := e.possible.preferred()
	if chosen&asDayFirst != 0 && e.possible&asMonthFirst != 0 {
		return 0, errDoubt("column %q: every date, such as %s, fits both day-first and month-first; say which with %s or %s",
			column, e.example, t.Spell("date-order", "dmy"), t.Spell("date-order", "mdy"))
	}
	return e.widest(chosen), nil
}

func (e *evidence) decideNumbers(column string, numbers readings, t *Table) (readings, error) {
	// Beside decimal commas, 1.234 is in doubt too.
	if numbers&withPoint != 0 && numbers&withComma != 0 && (e.hasComma || t.DecimalCommas && strings.Contains(e.example, ".")) {
		return 0, errDoubt("column %q: %s could have a decimal point or a decimal comma; say which with %s or %s",
			column, e.example, t.Spell("decimal", "."), t.Spell("decimal", ","))
	}
	if !e.declared && e.mayBeNoNumbers(t) {
		return 0, nil
	}
	return e.widest(numbers.preferred()), nil
}

// widest leaves it to a declared type which values it takes: the reading only says how they are written.
func (e *evidence) widest(chosen readings) readings {
	switch {
	case !e.declared || chosen == 0:
		return chosen
	case chosen&withPoint != 0:
		return asPointDecimal
	case chosen&withComma != 0:
		return asCommaDecimal
	case chosen&asDayFirst != 0:
		return asDayFirstTimestamp
	case chosen&asMonthFirst != 0:
		return asMonthFirstTimestamp
	}
	return asISOTimestamp
}

func errDoubt(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, format, args...)
}

// surprise says what the user may not expect of the column's type, or is empty.
func (e *evidence) surprise(t *Table) string {
	switch {
	case e.misfits > 0 && e.fits > e.misfits, e.mixesMoments:
		return fmt.Sprintf("is text and not %s, because %s", e.possible.first().t, e.firstMisfit)
	case e.misfits > 0 || e.possible&asNumber == 0:
		return ""
	case e.mayBeNoNumbers(t) && e.signs&mayBeList != 0:
		return fmt.Sprintf("is text, because %.40q may be a list or an address; if it is a number, give its decimal mark with %s",
			e.lookalike, t.Spell("decimal", ""))
	case e.mayBeNoNumbers(t):
		return fmt.Sprintf("is text, because %.40q may be a code, and no value shows it to be a number", e.lookalike)
	}
	if pair := e.tenths.pair(); pair != "" {
		return fmt.Sprintf("is numeric, so %s and %[1]s0 are equal; if they are versions, declare it as text", pair)
	}
	return ""
}
