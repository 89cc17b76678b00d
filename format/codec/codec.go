// Package codec compresses and decompresses whole files. A reader tells the compression by the content.
//
// This package is part of the engine's inside and has no stable API.
package codec

import (
	"bufio"
	"compress/bzip2"
	"context"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Codec is a compression, by its name in SQL.
type Codec string

// The codecs of whole files.
const (
	None Codec = "none"
	Gzip Codec = "gzip"
	Zstd Codec = "zstd"
)

// OfName returns the codec that a file's extension asks for.
func OfName(name string) Codec {
	for _, c := range []Codec{Gzip, Zstd} {
		if path.Ext(name) == c.Extension() {
			return c
		}
	}
	return None
}

// Extension returns the end of a file's name, with its dot.
func (c Codec) Extension() string { return map[Codec]string{Gzip: ".gz", Zstd: ".zst"}[c] }

// Compress returns a writer whose Close ends the compressed stream, and does not close out.
func (c Codec) Compress(out io.Writer) (io.WriteCloser, error) {
	switch c {
	case Gzip:
		return gzip.NewWriter(out), nil
	case Zstd:
		return zstd.NewWriter(out, zstd.WithEncoderConcurrency(1))
	}
	return unclosed{out}, nil
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// Reader is a file's content without its compression.
type Reader struct {
	*bufio.Reader
	Compressed bool
	release    func()
}

// maxWindow bounds the memory that a zstd stream may ask for. It is what the zstd program allows by default.
const maxWindow = 128 << 20

var bzip2Start = regexp.MustCompile(`^BZh[1-9]1AY&SY`)

// Decompress reads gzip, zstd and bzip2, and passes on anything else as it is.
func Decompress(stream io.Reader) (*Reader, error) {
	raw := bufio.NewReader(stream)
	start, err := raw.Peek(10)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	r := &Reader{Reader: raw, release: func() {}}
	var unpacked io.Reader
	switch magic := string(start); {
	case strings.HasPrefix(magic, "\x1f\x8b"):
		if unpacked, err = gzip.NewReader(raw); err != nil {
			return nil, Damaged(err)
		}
	case strings.HasPrefix(magic, "\x28\xb5\x2f\xfd"):
		decoder, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		if err != nil {
			return nil, Damaged(err)
		}
		unpacked = decoder
		r.release = decoder.Close
	case bzip2Start.Match(start):
		unpacked = bzip2.NewReader(raw)
	case strings.HasPrefix(magic, "\xfd7zXZ"):
		return nil, pgerr.Unsupported("a file that is compressed with xz").Hint("Unpack it with xz -d.")
	default:
		return r, nil
	}
	r.Reader = bufio.NewReader(checked{unpacked})
	r.Compressed = true
	return r, nil
}

// Close frees the decompressor, and does not close the stream.
func (r *Reader) Close() error {
	r.release()
	return nil
}

// checked words a decompressor's errors.
type checked struct{ r io.Reader }

func (c checked) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	return n, Damaged(err)
}

// Damaged blames the file for an error, unless that has a cause of its own, such as a failed read or a cancellation.
func Damaged(err error) error {
	if _, isWorded := errors.AsType[*pgerr.Error](err); isWorded || errors.Is(err, context.Canceled) {
		return err
	}
	return pgerr.New(pgerr.BadCopyFileFormat, "the file is damaged or cut short: %v", err)
}
