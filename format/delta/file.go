package delta

import (
	"encoding/ascii85"
	"encoding/json"
	"io"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/google/uuid"

	"github.com/gpgo/gpgo/format/deletion"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// File is one that an action adds or removes.
type File struct {
	// Path is a URI, and may be relative.
	Path       string             `json:"path"`
	Size       int64              `json:"size"`
	Partitions map[string]*string `json:"partitionValues"`
	Stats      string             `json:"stats"`
	Vector     *Vector            `json:"deletionVector"`
}

// Location returns where the file is, given the folder that a relative path starts from.
func (f *File) Location(folder string) string { return locate(f.Path, folder) }

var absolute = regexp.MustCompile(`^(/|[A-Za-z][A-Za-z0-9+.-]*:/)`)

func locate(uri, folder string) string {
	if absolute.MatchString(uri) {
		folder = ""
	}
	if path, err := url.PathUnescape(uri); err == nil {
		return folder + path
	}
	return folder + uri
}

// exactFormat reads times in UTC.
var exactFormat = types.DefaultFormat()

// Partition returns the file's value of a partition column.
func (f *File) Partition(column *parquet.Declared) (types.Value, error) {
	text := f.Partitions[column.StoredNames[0]]
	switch {
	case text == nil || *text == "":
		return types.Null, nil
	case column.Shape != parquet.ScalarShape || column.Scalar.Is(types.Bytea):
		return types.Null, pgerr.Unsupported(`a Delta table that is partitioned by the binary or nested column "%s"`, column.Name)
	}
	if err := types.CheckUTF8([]byte(*text)); err != nil {
		return types.Null, err
	}
	return column.Scalar.Input(nil, []byte(*text), exactFormat)
}

// Statistics is what a writer has noted of a file's rows, deleted ones included.
type Statistics struct {
	// Rows is zero if it is not known.
	Rows  int64                      `json:"numRecords"`
	Min   map[string]json.RawMessage `json:"minValues"`
	Max   map[string]json.RawMessage `json:"maxValues"`
	Nulls map[string]json.RawMessage `json:"nullCount"`
}

// Statistics returns the file's. Those that cannot be read are as good as none.
func (f *File) Statistics() (s Statistics) {
	if json.Unmarshal([]byte(f.Stats), &s) != nil {
		return Statistics{}
	}
	return s
}

// Of describes a column. Its bounds are widened by as much as writers cut them.
func (s Statistics) Of(column *parquet.Declared) parquet.Stats {
	const digitsOfFloat = 15
	stats := parquet.Stats{Min: types.Null, Max: types.Null}
	if column.Shape != parquet.ScalarShape {
		return stats
	}
	name, t := column.StoredNames[0], column.Scalar
	stats.Nulls, _ = strconv.ParseInt(string(s.Nulls[name]), 10, 64) // zero if it is not known
	least, hasLeast := boundOf(t, s.Min[name])
	greatest, hasGreatest := boundOf(t, s.Max[name])
	precision, _, _ := t.Precision()
	// Writers leave NaN out, and some pass decimals through floats.
	isUnreliable := t.Rep == types.RepFloat || t.Is(types.Bytea) || t.Is(types.Numeric) && precision > digitsOfFloat
	switch {
	case !hasLeast || !hasGreatest || isUnreliable:
		return stats
	case t.Is(types.Text):
		greatest.Bytes = append(greatest.Bytes, 0xff)
	case t.Is(types.Timestamp) || t.Is(types.Timestamptz):
		const millisecond = datetime.Second / 1000
		least.Word -= millisecond
		greatest.Word += millisecond
	}
	if t.Compare(least, greatest) <= 0 {
		stats.Min, stats.Max = least, greatest
	}
	return stats
}

func boundOf(t types.T, written json.RawMessage) (_ types.Value, ok bool) {
	text := string(written)
	if text == "" || text == "null" {
		return types.Null, false
	}
	_ = json.Unmarshal(written, &text) // a number or a boolean stays as it is written
	v, err := t.Input(nil, []byte(text), exactFormat)
	return v, err == nil && !strings.ContainsRune(text, utf8.RuneError)
}

// Vector says where a file's deleted rows are listed.
type Vector struct {
	Storage string `json:"storageType"`
	Text    string `json:"pathOrInlineDv"`
	Offset  int64  `json:"offset"`
	Size    int64  `json:"sizeInBytes"`
	Rows    int64  `json:"cardinality"`
}

// IsInline reports whether the vector is in the log itself.
func (v *Vector) IsInline() bool { return v.Storage == "i" }

// Inline returns the rows of a vector that IsInline.
func (v *Vector) Inline() (*roaring.Bitmap, error) { return deletion.Parse(fromZ85(v.Text), v.Rows) }

// Location returns the file of any other, given the table's folder.
func (v *Vector) Location(folder string) (string, error) {
	const encodedUUID = 20
	if v.Storage == "p" {
		return locate(v.Text, folder), nil
	}
	prefixEnd := max(len(v.Text)-encodedUUID, 0)
	id, err := uuid.FromBytes(fromZ85(v.Text[prefixEnd:]))
	if v.Storage != "u" || err != nil {
		return "", pgerr.Unsupported(`a deletion vector of the kind "%s" at "%s"`, v.Storage, v.Text)
	}
	return folder + path.Join(v.Text[:prefixEnd], "deletion_vector_"+id.String()+".bin"), nil
}

// fromZ85 decodes ZeroMQ's variant of Ascii85, which only has other digits. It returns nil for a text that is not valid.
func fromZ85(text string) []byte {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	usual := strings.Map(func(r rune) rune {
		if at := strings.IndexRune(digits, r); at >= 0 {
			return '!' + rune(at)
		}
		return '~'
	}, text)
	decoded, err := io.ReadAll(ascii85.NewDecoder(strings.NewReader(usual)))
	if err != nil {
		return nil
	}
	return decoded
}
