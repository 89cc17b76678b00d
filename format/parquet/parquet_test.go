package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/gpgo/gpgo/sql/pgerr"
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
	w := NewWriter(&file, []*Output{output}, "snappy")
	must(t, w.Write(&vector.Batch{Rows: len(texts), Columns: []*vector.Vector{parse(t, output.Type, texts)}}))
	must(t, w.Close())
	return file.Bytes()
}

// readAll shows visit every value of a file, as text.
func readAll(file []byte, visit func(column int, c Column, text string)) (*File, error) {
	in := io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
	f, err := Open(in)
	if err != nil {
		return nil, err
	}
	r := f.NewReader(in, f.Columns, 0)
	defer r.Close()
	var rejected error
	for group := range f.RowGroups() {
		var b *vector.Batch
		for err = r.Start(group); err == nil && rejected == nil; {
			if b, err = r.Next(func(_, _ int, err error) { rejected = err }); b == nil || len(b.Columns) == 0 {
				break
			}
			for i, c := range f.Columns {
				for row := range b.Rows {
					text := null
					if value := b.Columns[i].Value(row, nil); !value.Null {
						text = string(c.Type.Print(nil, value, textFormat))
					}
					visit(i, c, text)
				}
			}
		}
		if err := errors.Join(err, rejected); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// read returns the type and the values of a file's only column.
func read(file []byte) (typ types.T, texts []string, _ error) {
	f, err := readAll(file, func(_ int, _ Column, text string) { texts = append(texts, text) })
	if err != nil {
		return typ, nil, err
	}
	return f.Columns[0].Type, texts, nil
}

func arrayOf(element types.T) types.T { return types.T{Def: element.Array, Mod: element.Mod} }

func TestValuesComeBack(t *testing.T) {
	var severalBatches []string
	for i := range 40_000 {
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

// Each kind of column takes its own way through the writer: dense or hashed codes, plain pages, and levels.
func TestRandomColumnsComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		typ  types.T
		make func(n int) string
	}{
		{types.Int4, strconv.Itoa},
		{types.Int8, func(n int) string { return strconv.Itoa(n * -1_000_000_007) }},
		{types.Bool, func(n int) string { return string("tf"[n%2]) }},
		{types.Float4, func(n int) string { return fmt.Sprint(n%1000, ".5") }},
		{types.Text, func(n int) string { return strings.Repeat("é", n%9) + strconv.Itoa(n) }},
		{numericType(30, 2), func(n int) string { return fmt.Sprint(-n-1, ".25") }},
		{arrayOf(types.Int2), func(n int) string { return "{" + strings.Repeat("7,NULL,", n%3) + "1}" }},
	} {
		for _, distinct := range []int{1, 5, 300, 1 << 30} {
			want := make([]string, 1+random.IntN(6000))
			for i := range want {
				want[i] = c.make(random.IntN(distinct))
				if distinct != 300 && random.IntN(4) == 0 {
					want[i] = null
				}
			}
			if _, got, err := read(write(t, c.typ, want)); err != nil || !slices.Equal(got, want) {
				t.Errorf("%d rows of %s, with up to %d values, came back otherwise: %v", len(want), c.typ, distinct, err)
			}
		}
	}
}

type sample struct {
	Delta    int64            `parquet:"delta,delta"`
	Small    int32            `parquet:"small,delta"`
	Prefixed string           `parquet:"prefixed,delta"`
	Split    float64          `parquet:"split,split"`
	Coded    *string          `parquet:"coded,dict,optional"`
	Flag     bool             `parquet:"flag"`
	List     []int32          `parquet:"list,list"`
	Map      map[string]int64 `parquet:"map"`
}

// samples returns a file that another library wrote, and its values by column.
func samples(t testing.TB, rows int, options ...pq.WriterOption) (file []byte, want [][]string) {
	var written []sample
	want = make([][]string, 8)
	for i := range rows {
		s := sample{int64(i*i) << 30 * int64(1-i%3), int32(-i * 7919), fmt.Sprint("key", i/7), float64(i) + 0.5, nil, i%3 == 0, nil, nil}
		coded := null
		if i%4 > 0 {
			coded = fmt.Sprint("c", i%5)
			s.Coded = &coded
		}
		s.List = slices.Repeat([]int32{int32(i)}, i%3)
		s.Map = map[string]int64{"k": int64(i)}
		written = append(written, s)
		list := "{" + strings.TrimSuffix(strings.Repeat(fmt.Sprint(i, ","), i%3), ",") + "}"
		for column, value := range []any{s.Delta, s.Small, s.Prefixed, s.Split, coded, fmt.Sprint(s.Flag)[:1], list, fmt.Sprintf(`{"k":%d}`, i)} {
			want[column] = append(want[column], fmt.Sprint(value))
		}
	}
	var buffer bytes.Buffer
	if err := pq.Write(&buffer, written, options...); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes(), want
}

func TestReadsEveryEncodingAndCompression(t *testing.T) {
	for i, codec := range []compress.Codec{&pq.Uncompressed, &pq.Snappy, &pq.Gzip, &pq.Zstd, &pq.Brotli, &pq.Lz4Raw} {
		file, want := samples(t, 3000, pq.Compression(codec), pq.DataPageVersion(1+i%2), pq.PageBufferSize(2000), pq.MaxRowsPerRowGroup(1700))
		got := make([][]string, len(want))
		_, err := readAll(file, func(column int, _ Column, text string) { got[column] = append(got[column], text) })
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("the values under %s differ: %v", codec, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for version := 1; version <= 2; version++ {
		file, _ := samples(f, 20, pq.DataPageVersion(version))
		f.Add(file)
	}
	for _, name := range []string{
		"regress/files/testdata/variant", "regress/files/testdata/int96", "regress/files/testdata/far_millis",
		"regress/files/testdata/pyarrow_durations", "load/testdata/nested",
	} {
		file, err := os.ReadFile("../../" + name + ".parquet")
		if err != nil {
			f.Fatal(err)
		}
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		// A few bytes may stand for any number of rows.
		if footer, err := Open(io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))); err == nil {
			if slices.ContainsFunc(footer.Groups, func(g rowGroup) bool { return g.Rows > 10_000 }) {
				return
			}
		}
		_, err := readAll(file, func(_ int, c Column, text string) {
			if _, err := c.Type.Input(nil, []byte(text), textFormat); text != null && (err != nil || !utf8.ValidString(text)) {
				t.Errorf("%q is no value of %s: %v", text, c.Type, err)
			}
		})
		if err != nil && pgerr.From(err).Code == pgerr.InternalError {
			t.Error(err)
		}
	})
}
