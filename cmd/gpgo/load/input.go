package load

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/gpgo/gpgo/format/jsonl"
)

// input is a file that can be read more than once. A pipe is copied to a temporary file for that.
type input struct {
	name string
	file *os.File
	size int64
	keys jsonl.Splitter
	// release frees the decompressor of the latest reading.
	release func()
}

const stdinName = "standard input"

func openInput(path string, stdin io.Reader) (*input, error) {
	in := &input{name: path, release: func() {}}
	if path == "-" {
		in.name = stdinName
		return in, in.spool(stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return in, err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		in.file, in.size = file, info.Size()
		return in, nil
	}
	return in, errors.Join(in.spool(file), file.Close())
}

func (in *input) spool(r io.Reader) error {
	file, err := os.CreateTemp("", "gpgo-load-")
	if err != nil {
		return err
	}
	removeErr := os.Remove(file.Name()) // it lasts while it is open
	size, err := io.Copy(file, r)
	in.close()
	in.file, in.size = file, size
	return errors.Join(removeErr, err)
}

func (in *input) close() {
	if in.release(); in.file != nil {
		_ = in.file.Close() // it was only read
	}
}

func startsWith(r *bufio.Reader, magic string) bool {
	start, _ := r.Peek(len(magic)) // reading on reports any error
	return string(start) == magic
}

// bytes starts a reading of the uncompressed content.
func (in *input) bytes(progress func(done, total int64)) (_ *bufio.Reader, compressed bool, err error) {
	in.release()
	raw := bufio.NewReader(&meter{r: io.NewSectionReader(in.file, 0, in.size), total: in.size, report: progress})
	switch {
	case startsWith(raw, "\x1f\x8b"):
		r, err := gzip.NewReader(raw)
		return bufio.NewReader(r), true, err
	case startsWith(raw, "\x28\xb5\x2f\xfd"):
		r, err := zstd.NewReader(raw, zstd.WithDecoderConcurrency(1))
		if err == nil {
			in.release = r.Close
		}
		return bufio.NewReader(r), true, err
	}
	return raw, false, nil
}

type meter struct {
	r           io.Reader
	done, total int64
	report      func(done, total int64)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	m.done += int64(n)
	m.report(m.done, m.total)
	return n, err
}

func errDamaged(cause error) error { return fmt.Errorf("the file is damaged or cut short: %w", cause) }
