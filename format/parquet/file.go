package parquet

import (
	"encoding/binary"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// footer has only what is needed of a file's metadata, since writers differ on what else is required.
type footer struct {
	Schema    thrift.Slice[pf.SchemaElement] `thrift:"2,required"`
	Groups    thrift.Slice[rowGroup]         `thrift:"4,optional"`
	Notes     thrift.Slice[note]             `thrift:"5,optional"`
	CreatedBy string                         `thrift:"6,optional"`
}

type note struct {
	Key   string `thrift:"1,optional"`
	Value string `thrift:"2,optional"`
}

type rowGroup struct {
	Chunks thrift.Slice[columnChunk] `thrift:"1,required"`
	Rows   int64                     `thrift:"3,required"`
}

type columnChunk struct {
	OtherFile string        `thrift:"1,optional"`
	Meta      chunkMetadata `thrift:"3,optional"`
}

type chunkMetadata struct {
	Codec            pf.CompressionCodec `thrift:"4,required"`
	Values           int64               `thrift:"5,required"`
	UncompressedSize int64               `thrift:"6,required"`
	Size             int64               `thrift:"7,required"`
	DataOffset       int64               `thrift:"9,required"`
	DictionaryOffset int64               `thrift:"11,optional"`
	Statistics       pf.Statistics       `thrift:"12,optional"`
}

// File is a file's footer. It never changes, so any goroutine may use it.
type File struct {
	footer
	Columns []Column
	// Size is that of the footer, in bytes.
	Size int
	// before has the rows before each row group.
	before []int64
}

// Column describes a column of a file.
type Column struct {
	Name string
	Type types.T
	// Nested marks a structure, a map, a variant or a list of such, which is read as json.
	Nested bool
	// MayBeText marks bytes from a writer that may not tell strings from them, as Impala and Hive do not.
	MayBeText bool

	field *field
}

// IsUntyped reports whether the column has Parquet's type for nothing but NULLs. It reads as text.
func (c Column) IsUntyped() bool { return c.field.shape == ScalarShape && c.field.leaf.onlyNull }

// AsText returns a column of bytes, or of lists of them, as one of text.
func (c Column) AsText() Column {
	text := *c.field
	if text.isArray() {
		text.children = []*field{Column{field: text.children[0]}.AsText().field}
	} else {
		text.leaf.scalar = textScalar(text.leaf.physical)
	}
	return Column{Name: c.Name, Type: text.sqlType(), field: &text}
}

const maxFooter = 128 << 20

// Open reads a file's footer.
func Open(in *io.SectionReader) (_ *File, err error) {
	defer catch(&err)
	// One request usually brings the whole footer.
	tail := readAt(in, max(in.Size()-64<<10, 0), in.Size())
	if len(tail) < 2*len(magic)+4 || string(tail[len(tail)-len(magic):]) != magic {
		malformed("it does not end as Parquet does")
	}
	f := &File{Size: int(binary.LittleEndian.Uint32(tail[len(tail)-8:]))}
	if int64(f.Size) > in.Size()-12 {
		malformed("its footer is longer than the file")
	}
	if f.Size > maxFooter {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "its footer is longer than %d MB", maxFooter>>20)
	}
	if f.Size+8 > len(tail) {
		tail = readAt(in, in.Size()-8-int64(f.Size), in.Size())
	}
	if decodeThrift(slices.Clone(tail[len(tail)-8-f.Size:len(tail)-8]), &f.footer) == 0 {
		malformed("its footer is incomplete")
	}
	f.describeColumns()
	return f, nil
}

func readAt(in io.ReaderAt, from, to int64) []byte {
	data := make([]byte, to-from)
	if n, err := in.ReadAt(data, from); n < len(data) {
		check(err)
	}
	return data
}

func (f *File) describeColumns() {
	schema := schemaReader{rest: f.Schema}
	root := schema.node(levels{}, 0)
	marksStrings := slices.ContainsFunc(f.Schema, func(e pf.SchemaElement) bool {
		_, isString := logicalType(&e).(*pf.StringType)
		return isString
	})
	creator := strings.ToLower(f.CreatedBy)
	// Impala marks only some. The releases of gpgo that wrote through parquet-go give its name.
	tellsStrings := marksStrings && !strings.HasPrefix(creator, "impala") || creator == createdBy || strings.Contains(creator, "parquet-go")
	columns := sliceutil.Map(root.children, newField)
	markDurations(columns, f.Note(arrowSchemaKey))
	for _, column := range columns {
		t := column.sqlType()
		isBytes := t.Is(types.Bytea) && column.leaf.physical == pf.ByteArray || t.Def == types.Bytea.Array
		f.Columns = append(f.Columns, Column{
			Name: column.name, Type: t, Nested: column.isNested(), MayBeText: isBytes && !tellsStrings, field: column,
		})
	}
	var rows int64
	for _, group := range f.Groups {
		f.before = append(f.before, rows)
		rows += group.Rows
		if len(group.Chunks) != schema.leaves || group.Rows < 0 || group.Rows > 1<<40 {
			malformed("a row group does not fit the schema")
		}
	}
}

// Note returns what the file's writer has noted under a key, or "".
func (f *File) Note(key string) string {
	for _, n := range f.Notes {
		if n.Key == key {
			return n.Value
		}
	}
	return ""
}

// RowGroups counts the parts that can be read on their own.
func (f *File) RowGroups() int { return len(f.Groups) }

// Rows counts the rows of a row group.
func (f *File) Rows(group int) int64 { return f.Groups[group].Rows }

// RowsBefore counts the rows of the row groups before one.
func (f *File) RowsBefore(group int) int64 { return f.before[group] }

// Stats is what a footer says of a column's values in one row group.
type Stats struct {
	// Min and Max bound the values that are not NULL. Both are NULL if that is not known.
	Min, Max types.Value
	// Nulls and Distinct are zero if they are not known.
	Nulls, Distinct int64
}

// Stats describes a column of scalars. Floats have no bounds, since writers leave NaN out of them.
func (f *File) Stats(group int, c Column) Stats {
	stats := Stats{Min: types.Null, Max: types.Null}
	if c.field.shape != ScalarShape {
		return stats
	}
	l := &c.field.leaf
	written := &f.Groups[group].Chunks[l.index].Meta.Statistics
	stats.Nulls = written.NullCount
	stats.Distinct = written.DistinctCount
	least, greatest := written.MinValue, written.MaxValue
	if least == nil && l.order == signedOrder { // the older fields always compare as signed
		least, greatest = written.Min, written.Max
	}
	lower, hasLower := l.bound(least)
	upper, hasUpper := l.bound(greatest)
	if hasLower && hasUpper && l.t.Compare(lower, upper) <= 0 {
		stats.Min, stats.Max = lower, upper
	}
	return stats
}

func (l *leaf) bound(plain []byte) (_ types.Value, ok bool) {
	var v types.Value
	switch {
	case l.order == noOrder || len(plain) == 0 || l.physical != pf.ByteArray && len(plain) != l.width:
		return v, false
	case l.physical == pf.Int32:
		v.Word = int64(int32(binary.LittleEndian.Uint32(plain)))
	case l.physical == pf.Int64:
		v.Word = int64(binary.LittleEndian.Uint64(plain))
	default:
		v.Bytes = plain
	}
	v, err := l.convert(nil, v)
	return v, err == nil
}
