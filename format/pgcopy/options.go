// Package pgcopy reads and writes the three formats of PostgreSQL's COPY: text, CSV and binary.
//
// Input is cut into chunks of whole rows, which are parsed on all cores and
// handed on in order. The first error in the input is the one reported.
//
// This package is part of the engine's inside and has no stable API.
package pgcopy

import (
	"slices"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/charset"
)

// Options says how rows are written, and what to do about bad ones.
type Options struct {
	Binary bool
	// Dialect is that of text or CSV. Its Marker asks for a column's default.
	csv.Dialect
	Header, MatchHeader bool
	Encoding            *charset.Charset

	// These are FORCE_QUOTE, FORCE_NOT_NULL and FORCE_NULL.
	QuotedColumns, NotNullColumns, NullColumns ColumnList

	// IgnoreErrors passes over rows with a value that does not fit its type,
	// and IgnoreMalformed over those with too few or too many fields as well.
	IgnoreErrors, IgnoreMalformed bool
	// RejectLimit is the most rows that may be passed over, and RejectPercent the share that may not. Zero is no limit.
	RejectLimit, RejectPercent int64
	// LogErrors asks the reader's owner to keep the rows that are passed over.
	LogErrors bool
	// FillMissing gives NULL to the columns that a row ends before.
	FillMissing bool
	// External words errors and notices as Greenplum does for an external table.
	External bool
	// Silent leaves out the notice of how many rows were passed over.
	Silent bool
}

// IsCSV reports whether the format is CSV.
func (o *Options) IsCSV() bool { return o.Quoting == csv.Quotes }

// Column is one of the columns that are read.
type Column struct {
	Name       string
	Type       types.T
	HasDefault bool
}

// ColumnList is the argument of a FORCE option.
type ColumnList struct {
	Option string
	All    bool
	Names  []string
}

// marks returns which of the copied columns the list has.
func (l ColumnList) marks(columns []string) ([]bool, error) {
	marks := slices.Repeat([]bool{l.All}, len(columns))
	for _, name := range l.Names {
		at := slices.Index(columns, name)
		if at < 0 {
			return nil, pgerr.New(pgerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, l.Option, name)
		}
		marks[at] = true
	}
	return marks, nil
}
