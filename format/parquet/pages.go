package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	pf "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// maxPage is the most bytes of a page, or of a nested value.
const maxPage = 256 << 20

func checkPageSize(size int) {
	if size < 0 {
		malformed("a page has a negative size")
	}
	if size > maxPage {
		panic(pgerr.New(pgerr.ProgramLimitExceeded, "a page is longer than %d MB", maxPage>>20))
	}
}

// sized returns a buffer of some length, with padding and arbitrary contents.
func (p *pages) sized(buffer []byte, size int) []byte {
	const longPage = 20 << 20
	if size > longPage && p.reserve != nil {
		pgerr.Check(p.reserve(size))
	}
	if cap(buffer) < size+padding {
		return make([]byte, size, size+size/8+padding)
	}
	return buffer[:size]
}

// pages reads a column chunk.
type pages struct {
	in    io.ReaderAt
	codec pf.CompressionCodec
	// offset and end are the part of the chunk that has not been fetched.
	offset, end int64
	// readAhead is the least that is fetched at once.
	readAhead int
	unread    []byte

	stored, unpacked []byte
	// reserve may be nil.
	reserve func(bytes int) error
}

func (p *pages) reset(in *io.SectionReader, chunk *columnChunk) {
	m := &chunk.Meta
	p.in = in
	p.codec = m.Codec
	p.unread = nil
	p.offset = m.DataOffset
	if m.DictionaryOffset > 0 && (m.DictionaryOffset < m.DataOffset || m.DataOffset == 0) {
		p.offset = m.DictionaryOffset
	}
	p.end = p.offset + m.Size
	if chunk.OtherFile != "" {
		panic(pgerr.Unsupported("a Parquet file whose columns lie in other files"))
	}
	if p.offset < 0 || m.Size < 0 || p.end < 0 || p.end > in.Size() {
		malformed("a column lies outside the file")
	}
}

// fetch makes at least n bytes unread, and reports whether the chunk had so many.
func (p *pages) fetch(n int) bool {
	have := len(p.unread)
	if n <= have {
		return true
	}
	more := int(min(int64(max(n-have, p.readAhead)), p.end-p.offset))
	if more == 0 {
		return false
	}
	p.stored = p.sized(p.stored, have+more)
	copy(p.stored, p.unread)
	if read, err := p.in.ReadAt(p.stored[have:], p.offset); read < more {
		check(err)
	}
	p.offset += int64(more)
	p.unread = p.stored
	return len(p.unread) >= n
}

// next returns a page as it is stored, which lasts until the next call.
func (p *pages) next() (header pf.PageHeader, body []byte) {
	length := decodeThrift(p.unread, &header)
	for length == 0 {
		have := len(p.unread)
		checkPageSize(2 * have)
		p.fetch(2*have + 1)
		if len(p.unread) == have {
			malformed("a column has fewer values than it says")
		}
		length = decodeThrift(p.unread, &header)
	}
	p.unread = p.unread[length:]
	size := int(header.CompressedPageSize)
	checkPageSize(size)
	checkPageSize(int(header.UncompressedPageSize))
	if !p.fetch(size) {
		malformed("a page is longer than its column")
	}
	body, p.unread = p.unread[:size], p.unread[size:]
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(body) {
		malformed("a page does not match its checksum")
	}
	return header, body
}

var zstdDecoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true)) // the options are valid
	return d
})

// decompress returns size bytes, with padding, which last until the next call or the next page.
func (p *pages) decompress(body []byte, size int) []byte {
	if p.codec == pf.Uncompressed {
		return body
	}
	checkPageSize(size)
	p.unpacked = p.sized(p.unpacked, size)
	if size == 0 {
		return p.unpacked
	}
	n, err := decompress(p.codec, p.unpacked, body)
	check(err)
	if n != size {
		malformed("a page does not unpack to its size")
	}
	return p.unpacked
}

// decompress fills dst, and returns how many bytes src unpacks to.
func decompress(codec pf.CompressionCodec, dst, src []byte) (int, error) {
	switch codec {
	case pf.Snappy:
		if n, err := s2.DecodedLen(src); err != nil || n != len(dst) {
			return n, err
		}
		_, err := s2.Decode(dst, src)
		return len(dst), err
	case pf.Zstd:
		out, err := zstdDecoder().DecodeAll(src, dst[:0])
		return len(out), err
	case pf.Gzip:
		r, err := gzip.NewReader(bytes.NewReader(src))
		if err != nil {
			return 0, err
		}
		return io.ReadFull(r, dst)
	case pf.Brotli:
		return io.ReadFull(brotli.NewReader(bytes.NewReader(src)), dst)
	case pf.Lz4, pf.Lz4Raw:
		if codec == pf.Lz4 && unpackHadoopFrames(dst, src) {
			return len(dst), nil
		}
		return lz4.UncompressBlock(src, dst)
	}
	return 0, pgerr.Unsupported("Parquet's compression %s", codec)
}

// unpackHadoopFrames reads blocks of LZ4 that each follow their two sizes. Other writers use the same codec's name without them.
func unpackHadoopFrames(dst, src []byte) bool {
	for len(src) >= 8 {
		size, stored := int(binary.BigEndian.Uint32(src)), int(binary.BigEndian.Uint32(src[4:]))
		if size > len(dst) || stored > len(src)-8 {
			return false
		}
		if n, err := lz4.UncompressBlock(src[8:8+stored], dst[:size]); err != nil || n != size {
			return false
		}
		dst, src = dst[size:], src[8+stored:]
	}
	return len(src) == 0 && len(dst) == 0
}
