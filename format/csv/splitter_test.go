package csv

import (
	"bytes"
	stdcsv "encoding/csv"
	"math/rand/v2"
	"slices"
	"testing"
)

var quotedDialects = []Dialect{
	{Quoting: Quotes, Delimiter: ',', Quote: '"', Escape: '"'},
	{Quoting: Handwritten, Delimiter: ',', Quote: '"'},
}

// split returns all rows, with an empty string for NULL.
func split(d Dialect, text []byte) (rows [][]string, _ error) {
	s := Splitter{Dialect: &d}
	s.Reset(slices.Grow(slices.Clone(text), Lookahead), '\n')
	for s.At < s.End {
		if _, err := s.Row(); err != nil {
			return rows, err
		}
		row := make([]string, len(s.Fields))
		for i, ref := range s.Fields {
			if ref != NullField {
				row[i] = string(s.Field(ref))
			}
		}
		rows = append(rows, row)
	}
	return rows, nil
}

func TestSplitsWhatTheStandardLibraryWrites(t *testing.T) {
	pieces := []string{`"`, ",", "\n", " ", "é", "plain", "a text that is longer than a word"}
	random := rand.New(rand.NewPCG(1, 1))
	want := make([][]string, 2000)
	for i := range want {
		want[i] = make([]string, 2+random.IntN(5))
		for range random.IntN(12) {
			want[i][random.IntN(len(want[i]))] += pieces[random.IntN(len(pieces))]
		}
	}
	var text bytes.Buffer
	if err := stdcsv.NewWriter(&text).WriteAll(want); err != nil {
		t.Fatal(err)
	}
	for _, d := range quotedDialects {
		if got, err := split(d, text.Bytes()); err != nil || !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("quoting %d: %d of %d rows, which differ: %v", d.Quoting, len(got), len(want), err)
		}
	}
}

func FuzzSplit(f *testing.F) {
	for _, text := range []string{"a,\"b\"\"\",\r\n", ` "a" , b`, `"Q1" report,"`, "a\\\nb\t\\x4\n\\.\n"} {
		f.Add([]byte(text))
	}
	dialects := append([]Dialect{{Delimiter: '\t', Null: `\N`}, {Quoting: Handwritten, Delimiter: ',', Quote: '"', Padded: true, BareQuotes: true}}, quotedDialects...)
	f.Fuzz(func(t *testing.T, text []byte) {
		for _, d := range dialects {
			rows, _ := split(d, text)
			size := 0
			for _, field := range slices.Concat(rows...) {
				size += len(field)
			}
			if size > len(text) {
				t.Errorf("quoting %d: %q gave more than it has: %q", d.Quoting, text, rows)
			}
		}
	})
}

// FuzzLastRowEnd checks that cutting a text where more is to follow changes none of its rows.
func FuzzLastRowEnd(f *testing.F) {
	for _, text := range []string{"a\t\"b\nc\"\n5\" nail\tx\r\n", "1\t\"Best\n2\t7\"\n3\tx\n", "\"a\\\"\n\"\tb\n \"c\"\"\r\"\n"} {
		f.Add([]byte(text), uint(len(text)-1))
	}
	f.Fuzz(func(t *testing.T, text []byte, seen uint) {
		for _, d := range []Dialect{{}, {Escape: '\\'}, {BareQuotes: true, Width: 2}} {
			d.Quoting, d.Delimiter, d.Quote = Handwritten, '\t', '"'
			want, err := split(d, text)
			end := d.LastRowEnd(slices.Grow(slices.Clone(text[:min(seen, uint(len(text)))]), Lookahead))
			before, _ := split(d, text[:end])
			after, _ := split(d, text[end:])
			if got := append(before, after...); err == nil && !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("%+v: %q cut at %d gives %q, and whole %q", d, text, end, got, want)
			}
		}
	})
}
