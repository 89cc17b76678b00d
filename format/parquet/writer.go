package parquet

import (
	"encoding/binary"
	"io"
	"sync"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pf "github.com/parquet-go/parquet-go/format"

	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

const createdBy = "gpgo"

// A row group ends at so many rows, or bytes before compression.
const (
	groupRows  = 1 << 17
	groupBytes = 24 << 20
)

// Compressions are those that a Writer has, by their names in SQL.
var Compressions = map[string]pf.CompressionCodec{"none": pf.Uncompressed, "snappy": pf.Snappy, "gzip": pf.Gzip, "zstd": pf.Zstd}

// Writer writes one file. It belongs to one goroutine, and encodes one row group on others while it takes the rows of the next.
type Writer struct {
	// GroupBytes ends a row group. It may be lowered.
	GroupBytes int64
	// Synchronous has the output written only while the caller waits.
	Synchronous bool

	filling, encoding *vector.Batch
	encoder           sync.WaitGroup
	// largest is the most bytes that a row group has had.
	largest int64

	// These belong to the encoder while it runs.
	out     io.Writer
	columns []*chunkWriter
	footer  pf.FileMetaData
	offset  int64
	err     error
}

// NewWriter starts a file of at least one column. All must be settled. The compression is one of Compressions.
func NewWriter(out io.Writer, columns []*Output, compression string) *Writer {
	w := &Writer{GroupBytes: groupBytes, out: out, filling: vector.NewBatch(len(columns)), encoding: vector.NewBatch(len(columns))}
	w.footer = pf.FileMetaData{Version: 1, CreatedBy: createdBy}
	w.footer.Schema = append(w.footer.Schema, pf.SchemaElement{Name: "row", NumChildren: thrift.New(int32(len(columns)))})
	for _, column := range columns {
		w.columns = append(w.columns, &chunkWriter{Output: column, codec: Compressions[compression]})
		w.footer.Schema = append(w.footer.Schema, column.elements()...)
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, pf.ColumnOrder{Value: &pf.TypeDefinedOrder{}})
	}
	return w
}

// Note adds a key and its value to the footer. It must come before the first rows.
func (w *Writer) Note(key, value string) {
	w.footer.KeyValueMetadata = append(w.footer.KeyValueMetadata, pf.KeyValue{Key: key, Value: value})
}

// Write adds rows.
func (w *Writer) Write(b *vector.Batch) error {
	w.filling.Append(b, nil)
	size := 0
	for _, v := range w.filling.Columns {
		size += 8 * v.Len()
		if v.Dict == nil {
			size += len(v.Heap())
		}
	}
	w.largest = max(w.largest, int64(size))
	if w.filling.Rows < groupRows && int64(size) < w.GroupBytes {
		return nil
	}
	return w.endRowGroup()
}

// Memory estimates the bytes of two row groups, and of the encoded form of one.
func (w *Writer) Memory() int64 { return 3 * w.largest }

func (w *Writer) endRowGroup() error {
	w.encoder.Wait()
	if w.err != nil || w.filling.Rows == 0 {
		return w.err
	}
	w.filling, w.encoding = w.encoding, w.filling
	w.filling.Clear()
	w.encoder.Go(func() {
		defer func() {
			if r := recover(); r != nil {
				w.err = pgerr.Recovered(r)
			}
		}()
		w.writeRowGroup(w.encoding)
	})
	if w.Synchronous {
		w.encoder.Wait()
	}
	return nil
}

func (w *Writer) writeRowGroup(b *vector.Batch) {
	parallel.For(len(w.columns), b.Rows*len(w.columns), func(i int) { w.columns[i].encode(b.Columns[i]) })
	group := pf.RowGroup{NumRows: int64(b.Rows)}
	for _, c := range w.columns {
		if w.err == nil {
			w.err = c.err
		}
		w.write(c.pages)
		start := w.offset - int64(len(c.pages))
		meta := c.meta
		if meta.DataPageOffset > 0 {
			meta.DictionaryPageOffset = start
		}
		meta.DataPageOffset += start
		group.Columns = append(group.Columns, pf.ColumnChunk{MetaData: meta})
		group.TotalByteSize += meta.TotalUncompressedSize
	}
	w.footer.RowGroups = append(w.footer.RowGroups, group)
	w.footer.NumRows += group.NumRows
}

func (w *Writer) write(data []byte) {
	if w.offset == 0 && w.err == nil {
		w.offset = int64(len(magic))
		_, w.err = io.WriteString(w.out, magic)
	}
	if w.err == nil {
		w.offset += int64(len(data))
		_, w.err = w.out.Write(data)
	}
}

// Close writes the last row group and the footer. It does not close the output.
func (w *Writer) Close() error {
	if err := w.endRowGroup(); err != nil {
		return err
	}
	w.encoder.Wait()
	footer, err := thrift.Marshal(protocol, &w.footer)
	if err != nil {
		return err
	}
	w.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	return w.err
}

// Abandon returns once the writer no longer uses its output. The file stays incomplete unless it was closed.
func (w *Writer) Abandon() { w.encoder.Wait() }
