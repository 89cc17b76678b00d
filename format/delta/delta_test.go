package delta

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/types"
)

func TestFilesForAVersion(t *testing.T) {
	name := func(version int, rest string) string { return fmt.Sprintf("%020d.%s", version, rest) }
	whole := []string{name(3, "checkpoint.0000000001.0000000002.parquet"), name(3, "checkpoint.0000000002.0000000002.parquet")}
	withSidecars := name(6, "checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11.json")
	log := NewLog(append([]string{
		name(2, "json"), name(4, "json"), name(5, "json"), name(5, "checkpoint.0000000001.0000000002.parquet"), withSidecars,
		name(7, "crc"), name(4, "00000000000000000005.compacted.json"), "_last_checkpoint",
	}, whole...))
	for version, want := range map[int64][]string{2: nil, 3: whole, 5: append(slices.Clip(whole), name(4, "json"), name(5, "json")), 6: {withSidecars}, 7: nil, -1: nil} {
		if got, ok := log.FilesFor(version); !slices.Equal(got, want) || ok != (want != nil) {
			t.Errorf("version %d takes %q", version, got)
		}
	}
}

// Spark cuts a string's bounds to 32 characters.
func TestACutMaximumStillBoundsItsValues(t *testing.T) {
	file := File{Stats: `{"minValues": {"c": "abc"}, "maxValues": {"c": "abc"}}`}
	stats := file.Statistics().Of(&parquet.Declared{StoredNames: []string{"c"}, Scalar: types.Text})
	if stats.Max.Null || types.Text.Compare(types.TextValue("abc\U0010ffff"), stats.Max) > 0 {
		t.Errorf("the maximum is %q", stats.Max.Bytes)
	}
}

func FuzzCommit(f *testing.F) {
	f.Add([]byte(`{"protocol": {"minReaderVersion": 1}}
		{"metaData": {"format": {"provider": "parquet"}, "schemaString": "{\"type\":\"struct\",\"fields\":[{\"name\":\"c\",\"type\":\"date\"}]}"}}
		{"add": {"path": "f", "partitionValues": {"c": "2026-01-01"}, "stats": "{\"minValues\":{\"c\":\"2026-01-01\"}}",
		 "deletionVector": {"storageType": "i", "pathOrInlineDv": "^Bg9^0rr910000000000iXQKl0rr91000f55c8Xg0@@D72lkbi5=-{L", "cardinality": 6}}}`))
	f.Fuzz(func(_ *testing.T, content []byte) {
		actions, _ := ParseActions(content)
		var s State
		for _, a := range actions {
			s.Apply(a)
		}
		if s.Check() != nil {
			return
		}
		columns, err := s.Metadata.Columns()
		for _, file := range s.Files() {
			for i := 0; i < len(columns) && err == nil; i++ {
				_, _ = file.Partition(&columns[i])
				file.Statistics().Of(&columns[i])
			}
			if file.Vector != nil {
				_, _ = file.Vector.Inline()
				_, _ = file.Vector.Location("")
			}
		}
	})
}
