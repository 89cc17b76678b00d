package logdb

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"strings"
)

func isWriteAhead(name string) bool { return strings.HasSuffix(name, ".log") }

// A write-ahead file is blocks of chunks, and a record is one chunk or several. Pebble's
// package record describes them, but after a bad chunk its reader skips the rest of the
// block, which is where the newest commits are.
const (
	blockBytes = 32 << 10
	// A header has a checksum (4 bytes), the length (2), the kind (1) and the file's number (4).
	shortHeaderBytes = 11
	// A long one adds how much of the file was synced when the chunk was made (8).
	longHeaderBytes = 19

	// The kinds of chunk are whole, first, middle and last, with a short header and then with a long one.
	// Short ones are only in the first file of a log that format 1 made.
	wholeShortChunk = 5
	lastShortChunk  = 8
	wholeLongChunk  = 9
	lastLongChunk   = 12
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// writeAhead reads one write-ahead file.
type writeAhead struct {
	data   []byte
	number uint32
	at     int
}

type chunk struct {
	headerBytes int
	payload     []byte
	endsRecord  bool
	synced      uint64
}

// chunkAt returns the sound chunk that starts at an offset, if one does.
// The chunks that a recycled file has kept bear another number.
func (w *writeAhead) chunkAt(at int) (c chunk, ok bool) {
	le := binary.LittleEndian
	if at+shortHeaderBytes > len(w.data) {
		return c, false
	}
	b := w.data[at:]
	kind := b[6]
	c.headerBytes = shortHeaderBytes
	if kind >= wholeLongChunk {
		c.headerBytes = longHeaderBytes
	}
	end := c.headerBytes + int(le.Uint16(b[4:]))
	if kind < wholeShortChunk || kind > lastLongChunk || le.Uint32(b[7:]) != w.number || end > len(b) {
		return c, false
	}
	const checksumMask = 0xa282ead8
	if bits.RotateLeft32(crc32.Checksum(b[6:end], castagnoli), 17)+checksumMask != le.Uint32(b) {
		return c, false
	}
	c.payload = b[c.headerBytes:end]
	c.endsRecord = kind == wholeShortChunk || kind == lastShortChunk || kind == wholeLongChunk || kind == lastLongChunk
	if c.headerBytes == longHeaderBytes {
		c.synced = le.Uint64(b[shortHeaderBytes:])
	}
	return c, true
}

// records yields the whole records, each valid until the next, and stops where no sound chunk starts.
func (w *writeAhead) records(yield func([]byte) bool) {
	var record []byte
	for c, ok := w.chunkAt(w.at); ok; c, ok = w.chunkAt(w.at) {
		w.at += c.headerBytes + len(c.payload)
		if padding := blockBytes - w.at%blockBytes; padding < c.headerBytes {
			w.at += padding
		}
		record = append(record, c.payload...)
		if c.endsRecord {
			if !yield(record) {
				return
			}
			record = record[:0]
		}
	}
}

// lookPastEnd reports whether sound chunks follow the place where records stopped, and whether
// one says that the place had been synced. A killed process leaves neither. A loss of power can
// leave the first, since unsynced pages reach the disk in any order.
func (w *writeAhead) lookPastEnd() (followed, synced bool) {
	for at := w.at + 1; at < len(w.data); at++ {
		if c, ok := w.chunkAt(at); ok {
			if c.synced > uint64(w.at) {
				return true, true
			}
			followed = true
		}
	}
	return followed, false
}
