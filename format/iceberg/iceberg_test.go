package iceberg

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
)

func parse(t *testing.T, of Type, text string) (types.T, types.Value) {
	scalar, _ := of.Scalar()
	v, err := scalar.Input(nil, []byte(text), types.DefaultFormat())
	if err != nil {
		t.Fatal(err)
	}
	return scalar, v
}

// The hashes are those of the specification's appendix B.
func TestBuckets(t *testing.T) {
	for _, c := range []struct {
		name, text string
		hash       int32
	}{
		{"int", "34", 2017239379}, {"long", "34", 2017239379}, {"decimal(4, 2)", "14.20", -500754589}, {"date", "2017-11-16", -653330422},
		{"time", "22:31:08", -662762989}, {"timestamptz", "2017-11-16 14:31:08-08", -2047944441}, {"string", "iceberg", 1210000089},
		{"uuid", "f79c3e09-677c-4bbd-a479-3f349cb785e7", 1488055340}, {"binary", `\x00010203`, -188683207},
	} {
		got, _ := Bucket(math.MaxInt32).Apply(parse(t, Type{Name: c.name}, c.text))
		if got.Word != int64(c.hash&math.MaxInt32) {
			t.Errorf("%s %s is in bucket %d", c.name, c.text, got.Word)
		}
	}
}

func TestAPartitionsBoundsHaveItsValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, extent := range map[string]int64{"date": 30000, "timestamp": 30000 * datetime.Day, "int": math.MaxInt32} {
		source := Type{Name: name}
		scalar, _ := source.Scalar()
		for _, transform := range []Transform{Year, Month, Day, Hour, Truncate(1000)} {
			bounded := 0
			for i := 0; i < 2000 && CanPartition(transform, source); i++ {
				v := types.IntValue(random.Int64N(2*extent) - extent)
				partition, _ := transform.Apply(scalar, v)
				lower, upper, ok := transform.Bounds(source, partition)
				first, _ := transform.Apply(scalar, lower)
				if ok && (v.Word < lower.Word || v.Word > upper.Word || first.Word != partition.Word) {
					t.Fatalf("%s of the %s %d is %d, from %d to %d", transform, name, v.Word, partition.Word, lower.Word, upper.Word)
				}
				bounded += vector.Bit(ok)
			}
			if CanPartition(transform, source) && bounded < 1000 {
				t.Errorf("%s of a %s has bounds only %d times", transform, name, bounded)
			}
		}
	}
}

func TestAShortUpperBoundIsAboveItsValue(t *testing.T) {
	for _, value := range []string{strings.Repeat("a", 100), "a" + strings.Repeat("é", 100), "~" + strings.Repeat("\x7f", 100)} {
		if bound := shortUpperBound([]byte(value)); string(bound) <= value || !utf8.Valid(bound) {
			t.Errorf("the bound of %q is %q", value, bound)
		}
	}
}

func FuzzMetadata(f *testing.F) {
	table := New("/t")
	table.UseSchema([]Field{{ID: 1, Name: "day", Type: TypeOf(types.Date, 0)}, {ID: 2, Name: "list", Type: TypeOf(types.T{Def: types.Text.Array}, 3)}})
	table.UseSpec([]PartitionField{{SourceID: 1, Transform: Month}})
	snapshot := &Snapshot{ID: 1}
	listed, manifest, err := table.EncodeManifest(snapshot, []*Entry{{Path: "f", SpecID: 1, Partition: []types.Value{types.IntValue(5)}}})
	if err != nil {
		f.Fatal(err)
	}
	f.Add(manifest)
	f.Add(pgerr.Must(EncodeManifestList(snapshot, []Manifest{listed})))
	f.Add(pgerr.Must(json.Marshal(table)))
	f.Fuzz(func(_ *testing.T, content []byte) {
		_, _ = ParseManifestList(content)
		_, _ = table.ParseManifest(content, listed)
		if m, err := ParseMetadata(content); err == nil {
			for _, field := range m.Schema(m.SchemaID).Fields {
				if declared, err := field.Declare(nil); err == nil {
					declared.Type()
				}
			}
			_, _ = m.ParseManifest(manifest, listed)
		}
	})
}
