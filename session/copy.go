package session

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/session/copyopt"
	"github.com/gpgo/gpgo/session/frame"
	sourcefile "github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func (h host) copy(f *frame.Frame, n *pg.CopyStmt, limit *parse.RejectLimit) (tag string, err error) {
	if n.Filename != "" && !f.IsSuperuser() {
		return "", pgerr.New(pgerr.InsufficientPrivilege, "permission denied to COPY with a file or a program on the server").
			Hint(`Anyone can COPY to stdout or from stdin, as psql's \copy does.`)
	}
	if n.IsProgram {
		return "", pgerr.Unsupported("COPY with a program")
	}
	options, err := copyopt.Parse(n, limit)
	if err != nil {
		return "", err
	}
	var rows int64
	if n.IsFrom {
		rows, err = h.copyFrom(f, n, options)
	} else {
		rows, err = h.copyTo(f, n, options)
	}
	return fmt.Sprint("COPY ", rows), err
}

// lateReader opens its reader at the first read, so that the client is asked for data only once the statement runs.
type lateReader func() (io.Reader, error)

func (open lateReader) Read(p []byte) (int, error) {
	r, err := open()
	if err != nil {
		return 0, err
	}
	return r.Read(p)
}

func (h host) copyFrom(f *frame.Frame, n *pg.CopyStmt, options *pgcopy.Options) (int64, error) {
	var source *sourcefile.Stream
	var input io.Reader = lateReader(sync.OnceValues(func() (io.Reader, error) {
		return h.client.CopyIn(f.Context(), options.Binary, source.Columns())
	}))
	if n.Filename != "" {
		file, err := os.Open(n.Filename)
		if err != nil {
			return 0, fileError(err)
		}
		defer file.Close()
		input = serverFile{file: file}
	}
	source = sourcefile.NewStream(input, options, f.Format())
	bound, err := bind.CopyFrom(f, n, options.HasMarker, source.Bind)
	if err == nil {
		err = f.Authorize(bound, "COPY FROM")
	}
	if err != nil {
		return 0, err
	}
	longestRow := &memory.Reservation{Budget: h.backend.Account.Budget()}
	defer longestRow.Release()
	source.ReserveBy(func(bytes int) error { return reserveCopyRow(f.Context(), longestRow, bytes) })
	rows, err := f.RunBound(bound, nil)
	if err != nil {
		return 0, err
	}
	// The data may have ended, at \. or under WHERE false, before the client has.
	if _, err := io.Copy(io.Discard, input); err != nil {
		return 0, err
	}
	if notice := source.Notice(); notice != nil {
		h.Notify("NOTICE", notice)
	}
	return rows, nil
}

// reserveCopyRow grows a reservation for the buffer of a long row, and for the values that are made of it.
func reserveCopyRow(ctx context.Context, r *memory.Reservation, buffer int) error {
	bytes := max(2*int64(buffer), r.Bytes())
	err := r.Require(ctx, bytes)
	if errors.Is(err, memory.ErrExhausted) {
		return pgerr.NoMemoryFor(bytes, "a row of COPY's input").
			Hint("Look for a quote that is never closed, or start the server with a higher --memory-limit.")
	}
	return err
}

func (h host) copyTo(f *frame.Frame, n *pg.CopyStmt, options *pgcopy.Options) (rows int64, err error) {
	bound, err := bind.CopyTo(f, n)
	if err == nil {
		err = f.Authorize(bound, "COPY")
	}
	if err != nil {
		return 0, err
	}
	names, ts := make([]string, len(bound.Fields)), make([]types.T, len(bound.Fields))
	for i, field := range bound.Fields {
		names[i], ts[i] = field.Name, field.Type
	}
	var out io.WriteCloser
	w, err := pgcopy.NewWriter(options, names, ts, f.Format(), func(row []byte) error {
		_, err := out.Write(row)
		return err
	})
	if err != nil {
		return 0, err
	}
	switch {
	case n.Filename == "":
		out = h.client.CopyOut(f.Context(), options.Binary, len(names))
	case !filepath.IsAbs(n.Filename):
		return 0, pgerr.New(pgerr.InvalidName, "relative path not allowed for COPY to file")
	case liesWithin(n.Filename, h.engine.store.Path()):
		return 0, pgerr.New(pgerr.InsufficientPrivilege, "cannot COPY to a file in the data directory").Hint("Write to another directory.")
	default:
		file, err := os.Create(n.Filename)
		if err != nil {
			return 0, fileError(err)
		}
		defer file.Close()
		out = serverFile{file, bufio.NewWriterSize(file, 1<<16)}
	}
	if _, err = f.RunBound(bound, func(batch *vector.Batch) error { rows += int64(batch.Rows); return w.Write(batch) }); err != nil {
		return 0, err
	}
	if err := w.Close(); err != nil {
		return 0, err
	}
	return rows, out.Close()
}

// liesWithin reports whether writing to an absolute path would write under dir, through whatever symbolic links.
func liesWithin(path, dir string) bool {
	within, err := os.Stat(dir)
	if err != nil {
		return false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil { // a new file
		parent, _ := filepath.Split(path)
		resolved, _ = filepath.EvalSymlinks(parent)
	}
	for ; ; resolved = filepath.Dir(resolved) {
		if info, err := os.Stat(resolved); err == nil && os.SameFile(info, within) {
			return true
		}
		if resolved == filepath.Dir(resolved) {
			return false
		}
	}
}

// serverFile is a file that COPY reads or writes, with SQLSTATEs for its errors.
type serverFile struct {
	file   *os.File
	output *bufio.Writer
}

func (f serverFile) Read(p []byte) (int, error) {
	n, err := f.file.Read(p)
	return n, fileError(err)
}

func (f serverFile) Write(p []byte) (int, error) {
	n, err := f.output.Write(p)
	return n, fileError(err)
}

func (f serverFile) Close() error { return fileError(errors.Join(f.output.Flush(), f.file.Close())) }

func fileError(err error) error {
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return err
	case errors.Is(err, fs.ErrNotExist):
		return pgerr.New(pgerr.UndefinedFile, "could not %w", err)
	case errors.Is(err, fs.ErrPermission):
		return pgerr.New(pgerr.InsufficientPrivilege, "could not %w", err)
	}
	return pgerr.New(pgerr.IOError, "could not %w", err)
}
