package load

import (
	"bytes"
	"fmt"
	"strings"
)

// evidence is what a column's values have shown so far.
type evidence struct {
	possible readings
	// keepOne is for a column whose type is known: a value that fits no reading
	// is left to that type, or is a bad row, and says nothing about the others.
	keepOne bool
	seen    bool
	// example is a value whose meaning depends on the reading.
	example  string
	hasComma bool

	// fits and misfits count the values that have a possible reading and those that have none.
	fits, misfits int
	firstMisfit   string
}

// fewMisfits is how many values may look like slips, such as a row of totals, in a column of another type.
const fewMisfits = 3

func (e *evidence) observe(f field, line int) {
	text := bytes.TrimSpace(f.text)
	if f.kind == absent || len(text) == 0 || e.misfits > fewMisfits {
		return
	}
	fit := (e.possible & f.kind.allows(e.keepOne)).fitting(text)
	if fit == 0 && e.keepOne {
		return
	}
	if e.seen = true; fit == 0 {
		if e.misfits++; e.misfits == 1 {
			e.firstMisfit = fmt.Sprintf("line %d has %.40q", line, text)
		}
		return
	}
	e.possible, e.fits = fit, e.fits+1
	if !e.hasComma && (fit&asNumber != 0 && bytes.ContainsAny(text, ".,") || fit&asMoment != 0 && fit&asISO == 0) {
		if e.hasComma = bytes.IndexByte(text, ',') >= 0; e.example == "" || e.hasComma {
			e.example = string(text)
		}
	}
}

func (e *evidence) hasDecimalCommas() bool {
	return e.hasComma && e.misfits == 0 && e.possible == asCommaDecimal
}

// decide returns the reading to use, or none for text. Beside decimal commas 1.234 is in doubt too.
func (e *evidence) decide(column string, decimalCommas bool) (readings, error) {
	chosen := e.possible & -e.possible
	switch {
	case !e.seen || e.misfits > 0:
		return 0, nil
	case chosen&withPoint != 0 && e.possible&withComma != 0 && (e.hasComma || decimalCommas && strings.Contains(e.example, ".")):
		return 0, fmt.Errorf("column %q: %s could have a decimal point or a decimal comma; say which with --decimal . or --decimal ,", column, e.example)
	case chosen&asDayFirst != 0 && e.possible&asMonthFirst != 0:
		return 0, fmt.Errorf("column %q: every date, such as %s, fits both day-first and month-first; say which with --date-order dmy or --date-order mdy", column, e.example)
	}
	return chosen, nil
}

// surprise says why a column is text although most of its values look otherwise. It is empty if they do not.
func (e *evidence) surprise(column string) string {
	if e.misfits == 0 || e.fits <= e.misfits {
		return ""
	}
	return fmt.Sprintf("column %q is text and not %s, because %s", column, e.possible.first().sqlType, e.firstMisfit)
}
