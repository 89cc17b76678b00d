package partition

import (
	"testing"

	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/types"
)

// Pruning and unique indexes look for a key in one partition only.
func TestEqualStringsHashAlike(t *testing.T) {
	caseless, err := collate.New(20000, "caseless", collate.Spec{Provider: collate.ProviderICU, Locale: "und-u-ks-level2", Nondeterministic: true})
	if err != nil {
		t.Fatal(err)
	}
	collating := types.Collating{Collation: caseless}
	for _, c := range []struct {
		t    types.T
		a, b string
	}{
		{types.Bpchar, "abc", "abc  "},
		{types.Bpchar.Collated(collating), "abc", "ABC  "},
		{types.Text.Collated(collating), "abc", "ABC"},
	} {
		if Combine(0, c.t, types.TextValue(c.a)) != Combine(0, c.t, types.TextValue(c.b)) {
			t.Errorf("%q and %q of type %s hash differently", c.a, c.b, c.t)
		}
	}
}

func TestCharacterHashesAsUnpaddedText(t *testing.T) {
	if Combine(0, types.Bpchar, types.TextValue("abc  ")) != Combine(0, types.Text, types.TextValue("abc")) {
		t.Error("character and text hash differently")
	}
}
