package pgcopy

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/gpgo/gpgo/format/csv"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

const (
	// The first chunk is small, so that a short input costs little.
	firstChunkBytes = 16 << 10
	chunkBytes      = 256 << 10
	// longChunkBytes is only passed for a long row. Such a chunk is counted, and none is read ahead of it.
	longChunkBytes = 4 * chunkBytes

	byteOrderMark   = "\uFEFF"
	binarySignature = "PGCOPY\n\xff\r\n\x00"
)

// cutter cuts the input into chunks that end where a row does.
type cutter struct {
	options *Options
	in      io.Reader
	rest    []byte // the start of the next chunk
	chunks  int
	ended   bool
	// newline ends a line: '\r' only if the first line ends in that alone.
	newline byte
	// reserve, if set, is asked before a chunk grows long.
	reserve func(bytes int) error
}

func (r *cutter) cut(c *chunk) error {
	data := append(c.Data[:0], r.rest...)
	size := chunkBytes
	if r.chunks == 0 {
		size = firstChunkBytes
	}
	for {
		want := max(size, len(data))
		if len(data)+want > vector.MaxBytes {
			return pgerr.New(pgerr.ProgramLimitExceeded, "a row of COPY's input is longer than %d bytes", len(data)).
				Hint("Look for a quote that is never closed.")
		}
		if r.reserve != nil && len(data)+want > longChunkBytes {
			if err := r.reserve(len(data) + want); err != nil {
				return err
			}
		}
		data = slices.Grow(data, want+csv.Lookahead)
		n, err := r.fill(data[len(data) : len(data)+want])
		data = data[:len(data)+n]
		if err != nil {
			return err
		}
		if r.chunks == 0 {
			r.findNewline(data)
		}
		end := len(data)
		if !r.ended {
			end = r.lastRowEnd(data)
		}
		if end > 0 || r.ended {
			r.rest = append(r.rest[:0], data[end:]...)
			c.Data = data[:end]
			c.first = r.chunks == 0
			c.last = r.ended
			c.long = len(data) > longChunkBytes
			c.newline = r.newline
			r.chunks++
			return nil
		}
	}
}

// fill is io.ReadFull, except that it tells the input's end from a broken connection.
func (r *cutter) fill(buf []byte) (n int, _ error) {
	for n < len(buf) && !r.ended {
		read, err := r.in.Read(buf[n:])
		n += read
		if errors.Is(err, io.EOF) {
			r.ended = true
		} else if err != nil {
			return n, err
		}
	}
	return n, nil
}

// drain skips what follows the end marker.
func (r *cutter) drain() error {
	if r.ended {
		return nil
	}
	r.ended = true
	_, err := io.Copy(io.Discard, r.in)
	return err
}

func (r *cutter) findNewline(data []byte) {
	r.newline = '\n'
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case r.options.Escapes(data, i, quoted):
			i++
		case r.options.IsCSV() && c == r.options.Quote:
			quoted = !quoted
		case quoted:
		case c == '\n':
			return
		case c == '\r':
			if i+1 < len(data) && data[i+1] != '\n' || i+1 == len(data) && r.ended {
				r.newline = '\r'
			}
			return
		}
	}
}

// lastRowEnd returns where a late row of data ends, or zero if none does.
func (r *cutter) lastRowEnd(data []byte) int {
	o := r.options
	if o.Binary {
		return lastBinaryRowEnd(data, r.chunks == 0)
	}
	// An end marker must stay with the end of the input.
	data = data[:len(data)-len(csv.EndMarker+"\r\n")]
	if o.IsCSV() && o.Escape != o.Quote {
		return r.scanRowEnds(data)
	}
	quotes := 0
	if o.IsCSV() {
		quotes = bytes.Count(data, []byte{o.Quote})
	}
	for {
		at := bytes.LastIndexByte(data, r.newline)
		if at < 0 {
			return 0
		}
		// The newline is data if an odd number of quotes, or of backslashes, precede it.
		if o.IsCSV() {
			quotes -= bytes.Count(data[at:], []byte{o.Quote})
		} else if o.Quoting == csv.Backslashes {
			quotes = at - len(bytes.TrimRight(data[:at], `\`))
		}
		if quotes%2 == 0 {
			return at + 1
		}
		data = data[:at]
	}
}

func (r *cutter) scanRowEnds(data []byte) (end int) {
	quoted := false
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case r.options.Escapes(data, i, quoted):
			i++
		case c == r.options.Quote:
			quoted = !quoted
		case c == r.newline && !quoted:
			end = i + 1
		}
	}
	return end
}

// lastBinaryRowEnd leaves whatever is malformed for the parser to describe.
func lastBinaryRowEnd(data []byte, first bool) (end int) {
	if first {
		var err error
		if end, err = binaryHeaderEnd(data); err != nil {
			return len(data)
		}
	}
	for at := end; at+2 <= len(data); end = at {
		fields := int16(binary.BigEndian.Uint16(data[at:]))
		if fields < 0 {
			return len(data)
		}
		for at += 2; fields > 0; fields-- {
			if at+4 > len(data) {
				return end
			}
			at += 4 + max(int(int32(binary.BigEndian.Uint32(data[at:]))), 0)
		}
		if at > len(data) {
			return end
		}
	}
	return end
}

func binaryHeaderEnd(data []byte) (int, error) {
	rest, ok := bytes.CutPrefix(data, []byte(binarySignature))
	switch {
	case !ok:
		return 0, badFormat("COPY file signature not recognized")
	case len(rest) < 8:
		return 0, badFormat("invalid COPY file header (missing flags or length)")
	case binary.BigEndian.Uint32(rest)>>16 != 0:
		return 0, badFormat("unrecognized critical flags in COPY file header")
	case int64(binary.BigEndian.Uint32(rest[4:])) > int64(len(rest)-8):
		return 0, badFormat("invalid COPY file header (wrong length)")
	}
	return len(binarySignature) + 8 + int(binary.BigEndian.Uint32(rest[4:])), nil
}
