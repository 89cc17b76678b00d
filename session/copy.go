package session

import (
	"fmt"
	"io"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/copyopt"
	"github.com/gpgo/gpgo/session/files"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

func (h host) copy(f *frame.Frame, n *pg.CopyStmt, limit *parse.RejectLimit) (tag string, err error) {
	if err := authorizeFile(f, n); err != nil {
		return "", pgerr.From(err).Hint(`Anyone can COPY to stdout or from stdin. psql's \copy command also works for anyone.`)
	}
	if n.IsProgram {
		return "", pgerr.Unsupported("COPY with a program").Hint(`Use psql's \copy, which runs the program on the client.`)
	}
	options, err := copyopt.Parse(n, limit, f.Format().ClientEncoding)
	if err != nil {
		return "", err
	}
	defer f.SendFileNotices()
	defer f.Metered()()
	var rows int64
	if n.IsFrom {
		rows, err = h.copyFrom(f, n, options)
	} else {
		rows, err = h.copyTo(f, n, options)
	}
	return fmt.Sprint("COPY ", rows), err
}

func authorizeFile(f *frame.Frame, n *pg.CopyStmt) error {
	env := f.FileEnv()
	switch {
	case n.IsProgram && !f.IsSuperuser():
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to COPY to or from an external program")
	case n.Filename == "":
		return nil
	case n.IsFrom:
		return env.Catalog.RequireRole(env.Role, catalog.ReadServerFiles, "COPY from a file")
	}
	return env.Catalog.RequireRole(env.Role, catalog.WriteServerFiles, "COPY to a file")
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

func (h host) copyFrom(f *frame.Frame, n *pg.CopyStmt, options *copyopt.Options) (int64, error) {
	var width int
	var source logical.RowSource
	var target catalog.OID
	meter := progress.Of(f.Context())
	fromClient := lateReader(sync.OnceValues(func() (io.Reader, error) { return h.client.CopyIn(f.Context(), files.IsBinary(options), width) }))
	stdin := io.TeeReader(fromClient, meter)
	takesDefaults := options.Copy.HasMarker || options.Format != ""
	bound, err := bind.CopyFrom(f, n, takesDefaults, func(table *catalog.Table, columns []catalog.Column) (logical.RowSource, error) {
		width, target = len(columns), table.OID
		source = f.FileEnv().CopySource(n, options, stdin, table, columns)
		return source, nil
	})
	if err == nil {
		err = f.Authorize(bound, "COPY FROM")
	}
	if err != nil {
		return 0, err
	}
	defer meter.Begin(progress.Task{Command: progress.CopyFrom, Table: uint32(target), ThroughClient: n.Filename == ""})()
	rows, err := f.RunBound(bound, nil)
	if late, ok := source.(file.LateRejects); ok && err == nil {
		late.Finish()
	}
	if err == nil && n.Filename == "" {
		// The data may have ended, at \. or under WHERE false, before the client has.
		_, err = io.Copy(io.Discard, stdin)
	}
	return rows, err
}

func (h host) copyTo(f *frame.Frame, n *pg.CopyStmt, options *copyopt.Options) (rows int64, err error) {
	bound, err := bind.CopyTo(f, n)
	if err == nil {
		err = f.Authorize(bound, "COPY")
	}
	if err != nil {
		return 0, err
	}
	fields := sliceutil.Map(bound.Fields, func(field bind.Field) types.Field { return types.Field{Name: field.Name, Type: field.Type} })
	stdout := func() io.WriteCloser { return h.client.CopyOut(f.Context(), files.IsBinary(options), len(fields)) }
	sink, err := f.FileEnv().CopySink(n, options, fields, stdout)
	if err != nil {
		return 0, err
	}
	task := progress.Task{Command: progress.CopyTo, ThroughClient: n.Filename == ""}
	if n.Relation != nil && len(bound.Uses) > 0 {
		task.Table = uint32(bound.Uses[0].Object.Head().OID)
	}
	defer progress.Of(f.Context()).Begin(task)()
	w, err := sink.Open(f.Context())
	if err != nil {
		return 0, err
	}
	defer w.Close()
	_, err = f.RunBound(bound, func(batch *vector.Batch) error {
		rows += int64(batch.Rows)
		return w.Write(batch)
	})
	if err != nil {
		return 0, err
	}
	return rows, w.Commit()
}
