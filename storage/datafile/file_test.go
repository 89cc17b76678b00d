package datafile

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

func scaled(coef int64, scale int) types.Value {
	return types.Value{Bytes: decimal.AppendScaled(nil, coef, scale)}
}

var generators = []struct {
	t     types.T
	value func(*rand.Rand) types.Value
}{
	{types.Int8, func(r *rand.Rand) types.Value { return types.IntValue(int64(r.Uint64())) }},
	{types.Int8, func(r *rand.Rand) types.Value {
		return types.IntValue([]int64{math.MinInt64, math.MaxInt64, 0}[r.IntN(3)])
	}},
	{types.Int4, func(*rand.Rand) types.Value { return types.IntValue(7) }},
	{types.Float8, func(r *rand.Rand) types.Value {
		return types.FloatValue([]float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), r.NormFloat64()}[r.IntN(4)])
	}},
	{types.Numeric, func(r *rand.Rand) types.Value { return scaled(r.Int64N(2000)-1000, 2) }},
	{types.Numeric, func(r *rand.Rand) types.Value { return scaled(r.Int64N(20)-10, r.IntN(3)) }},
	{types.Text, func(r *rand.Rand) types.Value { return types.TextValue([]string{"", "a", "é"}[r.IntN(3)]) }},
	{types.Text, func(r *rand.Rand) types.Value { return types.TextValue(strconv.Itoa(r.Int())) }},
	{types.Text, func(*rand.Rand) types.Value { return types.TextValue("") }},
	{types.Text, func(r *rand.Rand) types.Value { return types.TextValue(strings.Repeat(strconv.Itoa(r.IntN(300)), 20)) }},
	{types.Bpchar, func(r *rand.Rand) types.Value { return types.TextValue([]string{"a  ", "a\t", "b"}[r.IntN(3)]) }},
}

func sample(t *testing.T, rows int, nullShare float64) (*vector.Batch, *Meta, []byte) {
	random := rand.New(rand.NewPCG(uint64(rows), 1))
	b := &vector.Batch{Rows: rows}
	var columns []Column
	for i, g := range generators {
		v := vector.New(g.t)
		for range rows {
			if random.Float64() < nullShare {
				v.AppendValue(types.Null)
			} else {
				v.AppendValue(g.value(random))
			}
		}
		b.Columns, columns = append(b.Columns, v), append(columns, Column{catalog.ColumnID(i + 1), g.t})
	}
	var file bytes.Buffer
	meta, err := Write(&file, columns, b)
	if err != nil {
		t.Fatal(err)
	}
	return b, meta, file.Bytes()
}

func TestColumnsComeBackWithinTheirBounds(t *testing.T) {
	for _, rows := range []int{1, 2, 7, 129, 9000} {
		for _, nullShare := range []float64{0, 0.3, 1} {
			b, meta, file := sample(t, rows, nullShare)
			for c, want := range b.Columns {
				chunk, typ := &meta.Chunks[c], generators[c].t
				packed, err := Read(bytes.NewReader(file), chunk)
				if err != nil {
					t.Fatalf("%d rows, column %d: %v", rows, c, err)
				}
				var got vector.Vector
				packed.Unpack(&got, 0, rows)
				for i := range rows {
					v := want.Value(i, nil)
					if !got.Value(i, nil).Identical(v) || !v.Null && (typ.Compare(v, chunk.Min) < 0 || typ.Compare(v, chunk.Max) > 0) {
						t.Fatalf("%d rows, column %d, row %d: got %v within [%v, %v], want %v", rows, c, i, got.Value(i, nil), chunk.Min, chunk.Max, v)
					}
				}
			}
		}
	}
}

func TestAnotherReaderAgrees(t *testing.T) {
	for _, nullShare := range []float64{0, 0.3} {
		b, meta, file := sample(t, 5000, nullShare)
		rows := make([]parquet.Row, b.Rows)
		if n, err := parquet.NewReader(bytes.NewReader(file)).ReadRows(rows); n != b.Rows || err != nil && !errors.Is(err, io.EOF) {
			t.Fatalf("read %d rows: %v", n, err)
		}
		for i, row := range rows {
			for c, got := range row {
				switch want := b.Columns[c]; {
				case got.IsNull() && want.IsNull(i):
				case meta.Chunks[c].Kind == vector.Bytes && bytes.Equal(got.ByteArray(), want.Bytes(i)):
				case meta.Chunks[c].Kind != vector.Bytes && got.Int64() == want.Words[i]:
				default:
					t.Fatalf("row %d, column %d: got %v, want %v", i, c, got, want.Value(i, nil))
				}
			}
		}
	}
}

func TestEveryByteIsChecksummed(t *testing.T) {
	_, meta, file := sample(t, 20, 0.3)
	for i := range file {
		file[i] ^= 1
		if err := Verify(bytes.NewReader(file), meta); !errors.Is(err, ErrDamaged) {
			t.Fatalf("damage to byte %d gave %v", i, err)
		}
		file[i] ^= 1
	}
	if err := Verify(bytes.NewReader(file[:len(file)-1]), meta); !errors.Is(err, ErrDamaged) {
		t.Errorf("a short file gave %v", err)
	}
}

func TestMergedSketchesCountDistinctValues(t *testing.T) {
	for _, distinct := range []int{1, 25, 3000, 200_000} {
		var all Summary
		for half := range 2 { // which share a third of their values
			v := new(vector.Vector)
			for i := range distinct - distinct/3 {
				v.Words = append(v.Words, int64(i+half*(distinct/3))*100)
			}
			all.Merge(types.Int8, new(Summarize(types.Int8, v)))
		}
		if got := all.Sketch.Distinct(); math.Abs(got/float64(distinct)-1) > 0.07 {
			t.Errorf("estimated %.0f of %d", got, distinct)
		}
	}
}

func TestRowsComeBackFromTheirPages(t *testing.T) {
	const rows = 9000
	random := rand.New(rand.NewPCG(1, 1))
	for _, nullShare := range []float64{0, 0.3, 0.9995, 1} {
		b, meta, file := sample(t, rows, nullShare)
		for c, want := range b.Columns {
			positions := []int32{0, 1, rows - 1}
			for range 30 {
				positions = append(positions, random.Int32N(rows))
			}
			var got vector.Vector
			if err := Gather(&got, bytes.NewReader(file), &meta.Chunks[c], positions); err != nil {
				t.Fatal(err)
			}
			for i, position := range positions {
				if v := want.Value(int(position), nil); !got.Value(i, nil).Identical(v) {
					t.Fatalf("column %d, row %d: got %v, want %v", c, position, got.Value(i, nil), v)
				}
			}
		}
	}
}

func TestPagesNoticeDamage(t *testing.T) {
	b, meta, file := sample(t, 2100, 0.3)
	all := vector.Sequence(nil, b.Rows)
	for c, want := range b.Columns {
		chunk := &meta.Chunks[c]
		for at := chunk.Offset; at < chunk.Pages.Offset+chunk.Pages.Length; at += 1 + max(chunk.Pages.Offset-at, 0)/8 {
			file[at] ^= 1
			var got vector.Vector
			err := Gather(&got, bytes.NewReader(file), chunk, all)
			for i := 0; err == nil && i < b.Rows; i++ { // the damage is in bytes that it does not use
				if !got.Value(i, nil).Identical(want.Value(i, nil)) {
					t.Fatalf("damage to byte %d changed row %d of column %d", at, i, c)
				}
			}
			if err := Verify(bytes.NewReader(file), meta); !errors.Is(err, ErrDamaged) {
				t.Fatalf("damage to byte %d gave %v", at, err)
			}
			file[at] ^= 1
		}
	}
}

func TestSearchFindsRunsAcrossPages(t *testing.T) {
	v := new(vector.Vector)
	for i := range 3 * maxPageRows {
		v.Words = append(v.Words, int64(i/384*2))
	}
	var file bytes.Buffer
	meta, err := Write(&file, []Column{{1, types.Int8}}, &vector.Batch{Rows: v.Len(), Columns: []*vector.Vector{v}})
	if err != nil {
		t.Fatal(err)
	}
	for word := int64(-1); word < 34; word++ {
		wantFrom, _ := slices.BinarySearch(v.Words, word)
		wantTo, _ := slices.BinarySearch(v.Words, word+1)
		from, to, err := Search(bytes.NewReader(file.Bytes()), &meta.Chunks[0], word)
		if err != nil || from != wantFrom || to != wantTo {
			t.Errorf("%d is in [%d, %d), want [%d, %d): %v", word, from, to, wantFrom, wantTo, err)
		}
	}
}
