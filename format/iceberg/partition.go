package iceberg

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/murmur3"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
)

// Spec says how a table's rows were divided among some of its files.
type Spec struct {
	ID     int              `json:"spec-id"`
	Fields []PartitionField `json:"fields"`
}

// PartitionField is a function of a column, which has one value in each file.
type PartitionField struct {
	SourceID  int32     `json:"source-id"`
	ID        int32     `json:"field-id"`
	Name      string    `json:"name"`
	Transform Transform `json:"transform"`
}

const firstPartitionID = 1000

// Transform is that function.
type Transform string

// The transforms that have no parameter.
const (
	Identity Transform = "identity"
	Year     Transform = "year"
	Month    Transform = "month"
	Day      Transform = "day"
	Hour     Transform = "hour"
	void     Transform = "void"
)

// Bucket is a value's hash, modulo a count.
func Bucket(count int) Transform { return Transform(fmt.Sprintf("bucket[%d]", count)) }

// Truncate is an integer, rounded down to a multiple of a width.
func Truncate(width int64) Transform { return Transform(fmt.Sprintf("truncate[%d]", width)) }

func (t Transform) split() (kind string, parameter int64) {
	kind, rest, _ := strings.Cut(string(t), "[")
	parameter, _ = strconv.ParseInt(strings.TrimSuffix(rest, "]"), 10, 32) // which leaves zero if there is none
	return kind, parameter
}

// IsUnpartitioned reports whether all the spec's files are in one partition.
func (s *Spec) IsUnpartitioned() bool {
	return !slices.ContainsFunc(s.Fields, func(f PartitionField) bool { return f.Transform != void })
}

// ResultType returns the type of a transform's values.
func (t Transform) ResultType(source Type) Type {
	switch kind, _ := t.split(); {
	case t == Identity || t == void || kind == "truncate":
		return source
	case t == Day:
		return Type{Name: "date"}
	}
	return Type{Name: "int"}
}

// Apply returns the partition of a value of a primitive's Scalar. It reports false if the result's type cannot hold that.
func (t Transform) Apply(source types.T, v types.Value) (_ types.Value, ok bool) {
	if v.Null || t == Identity {
		return v, true
	}
	switch kind, parameter := t.split(); kind {
	case "bucket":
		return types.IntValue(bucketOf(source, v, parameter)), true
	case "truncate":
		start := datetime.FloorDiv(v.Word, parameter) * parameter
		return types.IntValue(start), start <= v.Word && (source.Is(types.Int8) || start >= math.MinInt32)
	}
	days := v.Word
	if !source.Is(types.Date) {
		days = datetime.FloorDiv(v.Word, datetime.Day)
	}
	year, month, _ := time.Date(2000, 1, 1+int(days), 0, 0, 0, 0, time.UTC).Date()
	switch t {
	case Year:
		return types.IntValue(int64(year - 1970)), true
	case Month:
		return types.IntValue(int64(12*(year-1970) + int(month) - 1)), true
	case Day:
		return types.IntValue(days), true
	}
	hours := datetime.FloorDiv(v.Word, datetime.Hour) + 24*epochDays
	return types.IntValue(hours), hours <= math.MaxInt32
}

func bucketOf(t types.T, v types.Value, buckets int64) int64 {
	hashed := binary.LittleEndian.AppendUint64(nil, uint64(v.Word+epochOf(t)))
	if t.Rep != types.RepInt {
		hashed = encode(t, v)
	}
	return int64(murmur3.Sum32(hashed)&math.MaxInt32) % buckets
}

// Excludes reports whether a file in some bucket cannot have a value. It is false for other transforms.
func (t Transform) Excludes(source Type, partition, v types.Value) bool {
	kind, buckets := t.split()
	s, isScalar := source.Scalar()
	isHashedAsItIs := isScalar && !s.Is(types.Numeric) && !strings.HasSuffix(source.Name, "_ns")
	return kind == "bucket" && buckets > 0 && isHashedAsItIs && !v.Null && !partition.Null && bucketOf(s, v, buckets) != partition.Word
}

// Bounds returns values that enclose those of a partition that is not NULL.
func (t Transform) Bounds(source Type, partition types.Value) (lower, upper types.Value, ok bool) {
	s, _ := source.Scalar()
	n := partition.Word
	firstDay := func(months int64) int64 {
		return time.Date(1970, time.Month(1+months), 1, 0, 0, 0, 0, time.UTC).Unix()/86400 - epochDays
	}
	var from, to int64 // in days, and then in the source's words
	// Early writers rounded the times before 1970 up.
	mayBeRoundedUp := t == Day && n <= 1-epochDays || t != Day && n <= 1
	// The limits on n keep the bounds from overflowing.
	switch kind, width := t.split(); {
	case kind == "truncate" && (s.Is(types.Int4) || s.Is(types.Int8)):
		return partition, types.IntValue(n + width - 1), n+width > n && n < math.MaxInt32-width
	case epochOf(s) == 0 || mayBeRoundedUp || n > 1<<22:
		return lower, upper, false
	case t == Hour && !s.Is(types.Date):
		from = n*datetime.Hour - epochMicros
		return types.IntValue(from), types.IntValue(from + datetime.Hour), true
	case t == Day:
		from, to = n, n+1
	case t == Month && n < 1<<17:
		from, to = firstDay(n), firstDay(n+1)
	case t == Year && n < 1<<13:
		from, to = firstDay(12*n), firstDay(12*n+12)
	default:
		return lower, upper, false
	}
	if s.Is(types.Date) {
		return types.IntValue(from), types.IntValue(to - 1), true
	}
	// Nanoseconds are rounded, and so may reach the next partition's start.
	last := to*datetime.Day - int64(vector.Bit(!strings.HasSuffix(source.Name, "_ns")))
	return types.IntValue(from * datetime.Day), types.IntValue(last), true
}

// AppendPartitionKey appends bytes that are the same for the files of one partition of a spec, and for no others.
func AppendPartitionKey(key []byte, partition []types.Value) []byte {
	for _, v := range partition {
		if v.Null {
			key = append(key, 0)
			continue
		}
		key = binary.AppendVarint(append(key, 1), v.Word)
		key = append(binary.AppendUvarint(key, uint64(len(v.Bytes))), v.Bytes...)
	}
	return key
}

// PartitionKey is the same for the files of one partition of one spec, and for no others.
func (e *Entry) PartitionKey() string {
	return string(AppendPartitionKey(binary.AppendVarint(nil, int64(e.SpecID)), e.Partition))
}
