package vector

import (
	"slices"
	"testing"

	"github.com/gpgo/gpgo/sql/types"
)

func TestInterningKeepsRowsAndSharesOnlyEqualDictionaries(t *testing.T) {
	coded := func(rows ...string) *Vector {
		dict, v := New(types.Text), new(Vector)
		for _, row := range rows {
			dict.AppendValue(types.TextValue(row))
		}
		v.GatherCoded(dict, Sequence(nil, len(rows)))
		v.InternDict()
		for i, want := range rows {
			if v.Text(i) != want {
				t.Errorf("row %d of %q became %q", i, rows, v.Text(i))
			}
		}
		return v
	}
	first := coded("b", "", "ac")
	if again := coded("ac", "b", ""); again.Dict != first.Dict || slices.Equal(again.Words, first.Words) {
		t.Error("the same strings in another order have another dictionary")
	}
	if coded("", "a", "cb").Dict == first.Dict {
		t.Error("other strings have the same dictionary")
	}
}
