package jsonl

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

func TestKeysKeepTheirColumns(t *testing.T) {
	var s Splitter
	var got []string
	for _, text := range []string{`{"a": 1, "b": null}`, `{"c": [2], "b": "x"}`, `{}`, `{"\u0061": true}`} {
		line := []byte(text)
		if err := s.Split(line, func(column int, value jsondoc.Doc) { got = append(got, fmt.Sprintf("%d=%s", column, value)) }); err != nil {
			t.Fatal(err)
		}
		clear(line) // as a reader's buffer is reused
	}
	if want := []string{"0=1", "2=[2]", `1="x"`, "0=true"}; !slices.Equal(got, want) {
		t.Errorf("got members %q, want %q", got, want)
	}
	if want := []string{"a", "b", "c"}; !slices.Equal(s.Keys(), want) {
		t.Errorf("got keys %q, want %q", s.Keys(), want)
	}
}

func TestOnlyObjectsAreSplit(t *testing.T) {
	for _, line := range []string{`[1]`, `7`, `{"a": 1`, `{"a": 1} {"a": 2}`} {
		var s Splitter
		if err := s.Split([]byte(line), func(int, jsondoc.Doc) {}); err == nil || len(s.Keys()) > 0 {
			t.Errorf("%s gave keys %q and error %v", line, s.Keys(), err)
		}
	}
}
