package load

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// appendField writes a value in COPY's text format. An error other than errRevise makes its row a bad one.
func (c *copier) appendField(column *column, f field) error {
	typed, text := column.isTyped(), f.text
	if column.reading != 0 || typed && column.t.Category != types.CategoryString && f.kind != exact {
		if text = bytes.TrimSpace(text); len(text) == 0 {
			f.kind = absent
		}
	}
	switch {
	case f.kind == absent && column.notNull:
		return errors.New("it is empty, and the column is NOT NULL")
	case f.kind == absent:
		c.buffer = append(c.buffer, `\N`...)
		return nil
	case column.reading&f.kind.allows(typed) != 0:
		if grown, fits := column.reading.first().convert(c.buffer, text); fits {
			text, c.buffer = grown[len(c.buffer):], grown
			return column.check(text)
		}
		if !c.table.surveyed {
			return errRevise
		}
	case !c.table.surveyed && column.contradictedBy(f.kind, text):
		return errRevise
	}
	if typed && column.evidence.possible&asMoment != 0 && shortDate.Match(text) {
		return fmt.Errorf("%s is not a date in the column's order with a year of four digits", text)
	}
	text, err := column.fromJSON(f.kind, text)
	if err != nil {
		return err
	}
	c.buffer = appendEscaped(c.buffer, text)
	return column.check(text)
}

// shortDate is a date whose order the server would guess.
var shortDate = regexp.MustCompile(`^\d\d?[-/.]\d`)

// isTyped reports whether the column exists, with a built-in type.
func (c *column) isTyped() bool { return c.t.Def != nil }

// contradictedBy reports whether a value that the column's reading does not apply to would have led to another.
func (c *column) contradictedBy(kind fieldKind, text []byte) bool {
	isFirst := !c.evidence.seen && kind != exact
	return c.reading != 0 && !c.isTyped() || isFirst && c.evidence.possible.fitting(text) != 0
}

// fromJSON respells a value of JSON Lines for a column of JSON or of arrays.
func (c *column) fromJSON(kind fieldKind, text []byte) (_ []byte, err error) {
	switch {
	case !c.isTyped():
	case kind == jsonString && (c.t.Is(types.JSON) || c.t.Is(types.JSONB)):
		return jsondoc.AppendString(nil, string(text)), nil
	case kind == jsonValue && c.t.IsArray() && jsondoc.Of(text).Kind() == jsondoc.Array:
		defer pgerr.Catch(&err)
		return appendArray(nil, jsondoc.Of(text)), nil
	}
	return text, nil
}

var elementEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func appendArray(dst []byte, array jsondoc.Doc) []byte {
	dst = append(dst, '{')
	for element := range array.Elements() {
		switch element.Kind() {
		case jsondoc.Null:
			dst = append(dst, "NULL,"...)
		case jsondoc.Array:
			dst = append(appendArray(dst, element), ',')
		default:
			dst = fmt.Appendf(dst, `"%s",`, elementEscaper.Replace(element.Text()))
		}
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), '}')
}

// check refuses what the server would, so that the row can be set aside.
func (c *column) check(text []byte) error {
	if c.labels != nil && !slices.Contains(c.labels, string(text)) {
		return fmt.Errorf("%q is not a label of its enum", text)
	}
	if !c.isTyped() {
		return nil
	}
	if err := types.CheckUTF8(text); err != nil && !utf8.Valid(text) {
		return errors.New("it has bytes that do not fit the encoding; name the right one with --encoding")
	} else if err != nil {
		return err
	}
	var scratch [64]byte
	_, err := c.t.Input(scratch[:0], text, format)
	return err
}

func appendEscaped(dst, text []byte) []byte {
	start := 0
	for i, c := range text {
		if c > '\r' && c != '\\' {
			continue
		}
		if k := strings.IndexByte("\\\t\n\r", c); k >= 0 {
			dst, start = append(append(dst, text[start:i]...), '\\', `\tnr`[k]), i+1
		}
	}
	return append(dst, text[start:]...)
}
