package jsonl

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/field"
)

func split(text string) (rows []string, _ error) {
	var s Splitter
	s.Reset([]byte(text), false, false)
	for {
		if found, err := s.Row(); !found {
			return rows, err
		}
		var row []string
		for _, m := range s.Members {
			value := "NULL"
			if m.Ref != field.Null {
				value = string(s.Data.Text(m.Ref))
			}
			row = append(row, fmt.Sprintf("%s=%s", m.Key, value))
		}
		rows = append(rows, strings.Join(row, " "))
	}
}

func TestRowsAreSplit(t *testing.T) {
	got, err := split("// a comment\n" + `{"a": 1, "b": null} {"\u0061": "x\ny", "c": [NaN, "NaN", -1]}` + "\n{\n}\n[-Infinity, true]")
	want := []string{"a=1 b=NULL", "a=x\ny c=[\"NaN\", \"NaN\", -1]", "", "=-Infinity =true"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

// FuzzSplit takes the standard library as the judge of what is an object.
func FuzzSplit(f *testing.F) {
	for _, text := range []string{`{"a": 1.5e3, "b": [{"c": "\""}]}`, `{"a": 01}`, `{"a": 1,}`, `{"a" 1}`, `{"a": "\x"}`, `{"a": tru}`, `{"a": 1`} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) {
			return
		}
		rows, err := split(text)
		if end := LastRowEnd([]byte(text), false); err == nil && end > 0 && end < len(text) {
			before, _ := split(text[:end])
			after, _ := split(text[end:])
			if !slices.Equal(append(before, after...), rows) {
				t.Errorf("%q has other rows when it is cut at %d", text, end)
			}
		}
		// The splitter takes more than JSON, and no escape that text cannot hold.
		if !strings.HasPrefix(text, "{") || strings.ContainsAny(text, "#/`NI") || strings.Contains(text, `\u`) || len(text) > 1000 {
			return
		}
		if isObject := err == nil && len(rows) == 1; isObject != json.Valid([]byte(text)) {
			t.Errorf("%q gave %q, %v", text, rows, err)
		}
	})
}
