package datafile

import (
	"encoding/binary"
	"errors"
	"io"
	"sort"

	"github.com/parquet-go/parquet-go/format"
	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	// pageBytes is about the most that a page's values take in memory, and so what reading one row decodes.
	pageBytes   = 16 << 10
	maxPageRows = pageBytes / 8
)

// Pages says how to read some rows of a chunk without the others. Its Extent is the
// directory, which follows the chunk. That has a slot for each data page, and then
// one for each piece of the dictionary page.
type Pages struct {
	Extent
	Encoding format.Encoding `json:"encoding"`
	// Rows is how many each page has, but the last.
	Rows int `json:"rows"`
	// Entries is how many of the dictionary's each piece has, but the last.
	Entries int `json:"entries,omitempty"`
}

// slot places a page's body, or a piece of the dictionary, within its chunk. It is stored as its
// fields and a checksum of those bytes, which so vouches for the slot too.
type slot struct {
	offset, length uint32
	firstWord      int64
}

const slotBytes = 24

var le = binary.LittleEndian

// perPage returns how many of some values go in a page.
func perPage(values int, bytes int64) int {
	return int(min(max(pageBytes*int64(values)/max(bytes, 1), 1), maxPageRows))
}

// HasLongPages reports whether the file is of format 1, where a column is one page however many rows it has.
func (m *Meta) HasLongPages() bool { return m.Rows > maxPageRows && m.Chunks[0].Pages == nil }

func (c *Chunk) slotChecksum(number int, data []byte) uint64 {
	return xxh3.HashSeed(data, c.Checksum+uint64(number))
}

// appendDirectory appends the directory of a chunk that has the given bytes.
func appendDirectory(dst []byte, chunk *Chunk, data []byte, slots []slot) []byte {
	for number, s := range slots {
		dst = le.AppendUint32(dst, s.offset)
		dst = le.AppendUint32(dst, s.length)
		dst = le.AppendUint64(dst, uint64(s.firstWord))
		dst = le.AppendUint64(dst, chunk.slotChecksum(number, data[s.offset:s.offset+s.length]))
	}
	return dst
}

// PageCount counts a chunk's data pages.
func (c *Chunk) PageCount() int { return (c.Rows + c.Pages.Rows - 1) / c.Pages.Rows }

// PageReads counts the pages that Gather would read.
func (c *Chunk) PageReads(positions []int32) (reads int) {
	for len(positions) > 0 {
		_, run := c.firstRun(positions)
		positions = positions[run:]
		reads++
	}
	return reads
}

// firstRun returns the page of the first position, and how many in a row lie in it.
func (c *Chunk) firstRun(positions []int32) (page, run int) {
	page = int(positions[0]) / c.Pages.Rows
	from, to := int32(page*c.Pages.Rows), int32((page+1)*c.Pages.Rows)
	for run < len(positions) && from <= positions[run] && positions[run] < to {
		run++
	}
	return page, run
}

// readSlot leaves in d.raw the bytes that a slot places.
func (d *decoder) readSlot(r io.ReaderAt, chunk *Chunk, number int) error {
	if err := d.readUnverified(r, chunk.Pages.Offset+int64(number*slotBytes), slotBytes); err != nil {
		return err
	}
	offset := int64(le.Uint32(d.raw))
	length := int64(le.Uint32(d.raw[4:]))
	checksum := le.Uint64(d.raw[16:])
	if offset+length > chunk.Length {
		return ErrDamaged
	}
	if err := d.readUnverified(r, chunk.Offset+offset, length); err != nil {
		return err
	}
	if chunk.slotChecksum(number, d.raw) != checksum {
		return ErrDamaged
	}
	return nil
}

func (d *decoder) readUnverified(r io.ReaderAt, offset, length int64) error {
	d.raw = vector.Resize(d.raw, int(length))
	return ReadFull(r, d.raw, offset)
}

// ReadFull fills data from an offset. A file that ends too soon is ErrDamaged.
func ReadFull(r io.ReaderAt, data []byte, offset int64) error {
	n, err := r.ReadAt(data, offset)
	switch {
	case n == len(data):
		return nil
	case errors.Is(err, io.EOF):
		return ErrDamaged
	}
	return err
}

// readPage returns the rows of one page, which last until the next. Those of a dictionary are its codes.
func (d *decoder) readPage(r io.ReaderAt, chunk *Chunk, page int) (*vector.Vector, error) {
	if err := d.readSlot(r, chunk, page); err != nil {
		return nil, err
	}
	rows := min(chunk.Pages.Rows, chunk.Rows-page*chunk.Pages.Rows)
	d.start(rows, d.pageHeap[:0])
	if err := d.decodePage(chunk, chunk.Pages.Encoding, d.raw, rows); err != nil {
		return nil, err
	}
	d.pageHeap = d.heap
	d.onePage = vector.Vector{Kind: chunk.Kind, Scale: chunk.Scale, Words: d.words}
	if chunk.Kind == vector.Bytes {
		d.onePage.Borrow(d.heap)
	}
	d.spread(&d.onePage, rows)
	return &d.onePage, nil
}

// Gather makes dst the given rows of a chunk that has Pages.
func Gather(dst *vector.Vector, r io.ReaderAt, chunk *Chunk, positions []int32) error {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	dst.Reset(chunk.Kind, 0)
	for len(positions) > 0 {
		page, run := chunk.firstRun(positions)
		v, err := d.readPage(r, chunk, page)
		if err != nil {
			return err
		}
		d.rows = d.rows[:0]
		for _, position := range positions[:run] {
			d.rows = append(d.rows, position-int32(page*chunk.Pages.Rows))
		}
		positions = positions[run:]
		if chunk.Pages.Encoding != format.RLEDictionary {
			dst.Append(v, d.rows)
		} else if err := d.appendEntries(dst, r, chunk, v); err != nil {
			return err
		}
	}
	return nil
}

// appendEntries appends the dictionary's entries for d.rows of some codes.
func (d *decoder) appendEntries(dst *vector.Vector, r io.ReaderAt, chunk *Chunk, codes *vector.Vector) error {
	loaded := -1
	for _, row := range d.rows {
		if codes.IsNull(int(row)) {
			dst.AppendValue(types.Null)
			continue
		}
		code := int(codes.Words[row])
		if piece := code / chunk.Pages.Entries; piece != loaded {
			if err := d.readSlot(r, chunk, chunk.PageCount()+piece); err != nil {
				return err
			}
			loaded = piece
		}
		entry := d.raw // each is a length of 4 bytes, and then a string
		for range code % chunk.Pages.Entries {
			entry = entry[4+le.Uint32(entry):]
		}
		dst.AppendValue(types.Value{Bytes: entry[4 : 4+le.Uint32(entry)]})
	}
	return nil
}

// Search returns the rows [from, to) that hold a word, in a chunk that has Pages and a SortedRun.
func Search(r io.ReaderAt, chunk *Chunk, word int64) (from, to int, _ error) {
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	if err := d.read(r, chunk.Pages.Extent); err != nil {
		return 0, 0, err
	}
	firstWord := func(page int) int64 { return int64(le.Uint64(d.raw[page*slotBytes+8:])) }
	// The page before the first that starts with the word may end with it.
	first := max(sort.Search(chunk.PageCount(), func(page int) bool { return firstWord(page) >= word })-1, 0)
	end := sort.Search(chunk.PageCount(), func(page int) bool { return firstWord(page) > word })
	from = first * chunk.Pages.Rows
	to = from
	for page := first; page < end; page++ {
		v, err := d.readPage(r, chunk, page)
		if err != nil {
			return 0, 0, err
		}
		from += sort.Search(v.Len(), func(i int) bool { return v.Words[i] >= word })
		to += sort.Search(v.Len(), func(i int) bool { return v.Words[i] > word })
	}
	return from, to, nil
}
