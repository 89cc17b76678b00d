package pgcopy

import (
	"bytes"
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var testColumns = []Column{{Name: "n", Type: types.Int4}, {Name: "a", Type: types.Text}, {Name: "b", Type: types.Text}}

func read(t testing.TB, options *Options, input []byte) (*vector.Batch, error) {
	r, err := NewReader(bytes.NewReader(input), options, "t", testColumns, types.DefaultFormat())
	must(t, err)
	all := vector.NewBatch(len(testColumns))
	for {
		b, err := r.Next(context.Background())
		if b == nil {
			return all, err
		}
		all.Append(b, nil)
	}
}

func write(t testing.TB, options *Options, b *vector.Batch) (out []byte) {
	w, err := NewWriter(options, []string{"n", "a", "b"}, []types.T{types.Int4, types.Text, types.Text}, types.DefaultFormat(), func(row []byte) error {
		out = append(out, row...)
		return nil
	})
	must(t, err)
	must(t, w.Write(b))
	must(t, w.Close())
	return out
}

func sameRows(a, b *vector.Batch) bool {
	return a.Rows == b.Rows && slices.EqualFunc(a.Columns, b.Columns, func(v, w *vector.Vector) bool {
		for i := range v.Words {
			if !v.Value(i, nil).Identical(w.Value(i, nil)) {
				return false
			}
		}
		return true
	})
}

var plainCSV = &Options{Dialect: csv.Dialect{Quoting: csv.Quotes, Delimiter: ',', Quote: '"', Escape: '"'}}

var formats = []*Options{
	{Dialect: csv.Dialect{Delimiter: '\t', Null: `\N`}},
	{Dialect: csv.Dialect{Delimiter: '|'}, Header: true},
	plainCSV,
	{Dialect: csv.Dialect{Quoting: csv.Quotes, Delimiter: ',', Quote: '"', Escape: '"', Null: "NULL"}, Header: true, MatchHeader: true},
	{Dialect: csv.Dialect{Quoting: csv.Quotes, Delimiter: ';', Quote: '\'', Escape: '\\'}},
	{Binary: true},
}

// The values are thick with what each format treats specially, so some of it meets each chunk's end.
func TestRowsComeBackAcrossChunks(t *testing.T) {
	pieces := []string{"\n", "\r\n", `\`, `\.`, `"`, "'", ",", ";", "|", "\t", `\N`, "NULL", "é", "plain text"}
	random := rand.New(rand.NewPCG(1, 1))
	b := &vector.Batch{Rows: 30_000, Columns: []*vector.Vector{vector.New(types.Int4), vector.New(types.Text), vector.New(types.Text)}}
	for i := range b.Rows {
		b.Columns[0].AppendValue(types.IntValue(int64(i)))
		for _, v := range b.Columns[1:] {
			var text []byte
			for range random.IntN(8) {
				text = append(text, pieces[random.IntN(len(pieces))]...)
			}
			v.AppendValue(types.Value{Bytes: text, Null: text == nil})
		}
	}
	for i, options := range formats {
		if got, err := read(t, options, write(t, options, b)); err != nil || !sameRows(got, b) {
			t.Errorf("format %d: read %d rows that differ: %v", i, got.Rows, err)
		}
	}
}

// No writer of ours puts a real newline after a backslash, but MySQL's does.
func TestAnEscapedNewlineEndsNoChunk(t *testing.T) {
	const rows = 20_000
	row := "1\t" + strings.Repeat("x\\\n", 40) + "\tend\n"
	got, err := read(t, formats[0], []byte(strings.Repeat(row, rows)))
	if err != nil || got.Rows != rows {
		t.Errorf("read %d rows: %v", got.Rows, err)
	}
}

func TestSavedFilesLoadLikeCleanOnes(t *testing.T) {
	clean := strings.Repeat("1,a,b\n2,,\"c d\"\n", 3000)
	options := plainCSV
	want, err := read(t, options, []byte(clean))
	must(t, err)
	for name, input := range map[string]string{
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline": strings.TrimSuffix(clean, "\n"),
		"byte order mark": byteOrderMark + clean,
		"end marker":      clean + "\\.\n",
	} {
		if got, err := read(t, options, []byte(input)); err != nil || !sameRows(got, want) {
			t.Errorf("%s: read %d rows that differ: %v", name, got.Rows, err)
		}
	}
}

func TestTheFirstErrorNamesItsLine(t *testing.T) {
	good := strings.Repeat("1,a,b\n", 99_999)
	for bad, want := range map[string]string{
		"x,a,b\n":    `COPY t, line 100000, column n: "x"`,
		"1,a\n":      `COPY t, line 100000: "1,a"`,
		"1,a,b,c\n":  `COPY t, line 100000: "1,a,b,c"`,
		"1,\xff,b\n": `COPY t, line 100000`,
	} {
		_, err := read(t, plainCSV, []byte(good+bad+good+"y\n"))
		if err == nil || pgerr.From(err).Context != want {
			t.Errorf("%q gave %#v, want %s", bad, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for i, input := range []string{"1\ta\\\nb\t\\N\n", "h\n1||\\x4\n", "1,\"a\"\"\",\n", "n,a,b\n1,NULL,\"", `1;'a\'';b`, binarySignature + "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03\xff"} {
		f.Add(uint8(i), []byte(input))
		f.Add(uint8(i+16+32), []byte(input))
	}
	f.Fuzz(func(t *testing.T, format uint8, input []byte) {
		// The format's high bits choose the options of an external table.
		options := *formats[int(format&15)%len(formats)]
		if options.External = format&16 != 0 && !options.Binary; options.External {
			options.IgnoreErrors, options.IgnoreMalformed, options.LogErrors = true, true, true
			options.FillMissing = format&32 != 0
		}
		if options.External && format&64 != 0 && !options.IsCSV() {
			options.Quoting = csv.Literal
		}
		if _, err := read(t, &options, input); pgerr.Is(err, pgerr.InternalError) {
			t.Error(err)
		}
	})
}
