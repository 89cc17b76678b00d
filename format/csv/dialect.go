// Package csv splits delimited text into fields: CSV as COPY reads it, CSV as
// people and spreadsheets save it, and COPY's text format. It is the only such splitter.
//
// A field is a reference into the input, as vector.Ref makes them, so most are never
// copied. The package knows no types, and guesses nothing about a file's dialect.
//
// This package is part of the engine's inside and has no stable API.
package csv

// Quoting is how a field can hold delimiters and line ends.
type Quoting uint8

const (
	// Backslashes escape single bytes, as in COPY's text format.
	Backslashes Quoting = iota
	// Quotes may enclose any part of a field, as in COPY's CSV.
	Quotes
	// Handwritten quotes enclose a whole field and may have spaces around them.
	// Elsewhere a quote is an ordinary byte, and any kind of line end ends a row.
	Handwritten
	// Literal fields end at every delimiter and line end, as under Greenplum's ESCAPE 'OFF'.
	Literal
)

// Dialect says how a text is written.
type Dialect struct {
	Quoting   Quoting
	Delimiter byte
	// Escape takes the meaning from a Quote or another Escape, within quotes. If it is zero,
	// handwritten quotes are doubled.
	Quote, Escape byte

	// Null is the unquoted field that stands for NULL. ForceNotNull marks the
	// columns where it does not, and ForceNull those where a quoted one does too.
	Null                    string
	ForceNotNull, ForceNull []bool
	// Marker, if HasMarker, is another unquoted field with a meaning of its own.
	Marker    string
	HasMarker bool
	// CheckMarker, if set, says whether a column may have the marker.
	CheckMarker func(column int) error

	// Padded says that the spaces after a delimiter belong to it.
	Padded bool
	// BareQuotes takes a handwritten field such as "Q1" report as it stands.
	BareQuotes bool
	// Width, if it is set with BareQuotes, is how many fields a row has. A quote
	// then joins no lines that are whole rows as they stand.
	Width int
}

// Escapes reports whether data[i] takes the meaning from the byte after it.
func (d *Dialect) Escapes(data []byte, i int, quoted bool) bool {
	if d.Quoting == Backslashes {
		return data[i] == '\\'
	}
	return quoted && data[i] == d.Escape && i+1 < len(data) && (data[i+1] == d.Quote || data[i+1] == d.Escape)
}

func marked(marks []bool, column int) bool { return column < len(marks) && marks[column] }
