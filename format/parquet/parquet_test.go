package parquet

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"testing"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const null = "NULL"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, typ types.T, texts []string) *vector.Vector {
	v := vector.New(typ)
	for _, text := range texts {
		if text == null {
			v.AppendValue(types.Null)
			continue
		}
		value, err := typ.Input(nil, []byte(text), textFormat)
		must(t, err)
		v.AppendValue(value)
	}
	return v
}

// write returns a file of one column.
func write(t *testing.T, typ types.T, texts []string) []byte {
	output := NewOutput("c", typ)
	if output.NeedsSurvey() {
		output.Survey(parse(t, output.Type, texts))
	}
	output.Settle()
	var file bytes.Buffer
	w := NewWriter(&file, []*Output{output})
	must(t, w.Write(&vector.Batch{Rows: len(texts), Columns: []*vector.Vector{parse(t, output.Type, texts)}}))
	must(t, w.Close())
	return file.Bytes()
}

// read returns the type and the values of a file's first column.
func read(file []byte) (typ types.T, texts []string, _ error) {
	r, err := NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return typ, nil, err
	}
	typ = r.Columns()[0].Type
	for {
		b, err := r.Next()
		if errors.Is(err, io.EOF) {
			return typ, texts, nil
		}
		if err != nil {
			return typ, nil, err
		}
		for i := range b.Rows {
			text := null
			if value := b.Columns[0].Value(i, nil); !value.Null {
				text = string(typ.Print(nil, value, textFormat))
			}
			texts = append(texts, text)
		}
	}
}

func arrayOf(element types.T) types.T { return types.T{Def: element.Array, Mod: element.Mod} }

func TestValuesComeBack(t *testing.T) {
	var severalBatches []string
	for i := range 3*readRows + 1 {
		severalBatches = append(severalBatches, strconv.Itoa(i))
	}
	for _, c := range []struct {
		written types.T
		texts   []string
		read    string
	}{
		{types.Int8, severalBatches, "bigint"},
		{types.Text, []string{"é", "", null}, "text"},
		{types.UUID, []string{"a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"}, "uuid"},
		{types.Date, []string{"1969-12-31", null, "0044-03-15 BC"}, "date"},
		{types.Interval, []string{"1 mon 2 days 00:00:03.5"}, "interval"},
		{types.Numeric, []string{"-1.25", "100.00"}, "numeric(5,2)"},
		{types.Numeric, []string{"1.0", "-1234567890123456789012345678.5"}, "numeric(29,1)"},
		{arrayOf(numericType(4, 1)), []string{"{1.5,NULL}", "{}", null}, "numeric(4,1)[]"},
		// Parquet's types cannot hold these.
		{types.Numeric, []string{"1", "NaN"}, "text"},
		{types.Date, []string{"2000-01-01", "infinity"}, "text"},
		{types.Interval, []string{"-1 days"}, "text"},
		{arrayOf(types.Int4), []string{"{{1}}"}, "text"},
		{types.Timetz, []string{"10:00:00+02"}, "text"},
	} {
		typ, texts, err := read(write(t, c.written, c.texts))
		if err != nil || typ.String() != c.read || !slices.Equal(texts, c.texts) {
			t.Errorf("%s %q came back as %s %q: %v", c.written, c.texts, typ, texts, err)
		}
	}
}

func TestCutFileIsRefused(t *testing.T) {
	file := write(t, types.Text, []string{"a", "b"})
	for size := range len(file) {
		if _, texts, err := read(file[:size]); err == nil {
			t.Errorf("%d of %d bytes gave %q", size, len(file), texts)
		}
	}
}
