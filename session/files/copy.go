package files

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"
	"sync"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/session/copyopt"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/objstore"
)

const stdinName = "<stdin>"

// CopySource returns the rows of COPY FROM, as a bind.CopySource does. Without a file, they are read from stdin.
// The role must have been checked.
func (e *Env) CopySource(n *pg.CopyStmt, o *copyopt.Options, stdin io.Reader, table *catalog.Table, columns []catalog.Column) logical.RowSource {
	if o.Format != "" {
		return e.copiedDataset(n, o, stdin, table, columns)
	}
	s := e.newStream(table, columns, o.Copy, cmp.Or(objstore.Redact(n.Filename), stdinName))
	s.InOrder = true
	s.Feeds = sync.OnceValues(func() (feeds []file.Feed, _ error) {
		if n.Filename == "" {
			return []file.Feed{file.FeedOfStream(stdin, o.Compression != "")}, nil
		}
		objects, err := e.access(e.Role).Find(e.Eval.Ctx, n.Filename)
		for _, found := range objects {
			name := found.Name
			if name == n.Filename {
				name = "" // as in PostgreSQL's errors
			}
			feeds = append(feeds, file.FeedOfObject(found, name))
			progress.Of(e.Eval.Ctx).Expect(max(found.Size, 0))
		}
		return feeds, err
	})
	if o.Copy.IgnoreMalformed && table.IsPartitioned() { // Greenplum's limit covers rows that have no partition
		return s.WithLateRejects()
	}
	return s
}

// copiedDataset matches columns by name. Its source has those for the option DEFAULT, which are true where a file lacks the column.
func (e *Env) copiedDataset(n *pg.CopyStmt, options *copyopt.Options, stdin io.Reader, table *catalog.Table, columns []catalog.Column) logical.RowSource {
	o := e.datasetOptions(options.Format, fieldsOf(columns))
	o.Spell = func(flag, value string) string { return spellOption(flag, value) + " of read_json" }
	if len(n.Attlist) == 0 {
		o.Table = table.Name
	}
	source := e.newDataset(table.Name, len(columns), func() (_ surveyed, err error) {
		inputs := make([]dataset.Input, 1)
		if n.Filename == "" {
			inputs[0], err = e.copyOf(stdinName, stdin)
		} else {
			inputs, err = e.inputs(e.Role, []string{n.Filename})
		}
		if err != nil {
			return surveyed{}, err
		}
		return e.survey(inputs, o)
	})
	source.InOrder = true
	source.Columns = append(source.Columns, dataset.Line)
	for column := range columns {
		source.Columns = append(source.Columns, dataset.AbsenceOf(column))
	}
	return source
}

// IsBinary reports whether the data of a COPY is no text.
func IsBinary(o *copyopt.Options) bool {
	return o.Copy.Binary || o.Format == tabular.Parquet || o.Compression != "" && o.Compression != string(codec.None)
}

// CopySink returns what takes the rows of COPY TO. Without a file, they go to what stdout opens. The role must have been checked.
func (e *Env) CopySink(n *pg.CopyStmt, o *copyopt.Options, fields []types.Field, stdout func() io.WriteCloser) (logical.RowSink, error) {
	sink := e.newSink(fields, o.Encoding)
	if n.Filename == "" {
		sink.ToClient = true
		sink.Create = func(context.Context, string) (objstore.Writer, error) { return clientWriter{stdout()}, nil }
		return sink, nil
	}
	if objstore.Scheme(n.Filename) == "" && !filepath.IsAbs(n.Filename) {
		return nil, pgerr.New(pgerr.InvalidName, "relative path not allowed for COPY to file")
	}
	access := e.access(e.Role)
	access.MakeFolders = o.PartitionBy != nil || o.Overwrite || o.Append || strings.HasSuffix(n.Filename, "/")
	store, key, err := access.Resolve(n.Filename)
	if err != nil {
		return nil, err
	}
	if !access.MakeFolders {
		sink.Create = func(ctx context.Context, _ string) (objstore.Writer, error) { return store.Create(ctx, key) }
		return sink, nil
	}
	sink.PartitionBy = o.PartitionBy
	sink.Create = file.Folder{Store: store, Prefix: objstore.AsFolder(key), Extension: o.Extension()}.Create
	if !o.Append {
		sink.Committed, err = e.replacing(store, key, n.Filename, o.Overwrite)
	}
	return sink, err
}

// replacing returns the function that removes the files that a folder has now. There must be none unless overwrite is set.
func (e *Env) replacing(store objstore.Store, folder, location string, overwrite bool) (func(context.Context) error, error) {
	old, err := objstore.FilesBelow(e.Eval.Ctx, store, folder)
	if err != nil || len(old) == 0 {
		return nil, err
	}
	if !overwrite {
		return nil, pgerr.New(pgerr.DuplicateFile, `folder "%s" is not empty`, objstore.Redact(location)).
			Hint("Add the option APPEND to keep its files, or OVERWRITE to replace them.")
	}
	// A slip in the path must not empty a folder of other things.
	for _, o := range old {
		if !strings.HasPrefix(filepath.Base(o.Key), "part-") {
			return nil, pgerr.New(pgerr.DuplicateFile, `cannot overwrite folder "%s", which has the file "%s"`, objstore.Redact(location), o.Name).
				Detail(`OVERWRITE replaces only files whose names start with "part-", as those of COPY and of Spark do.`)
		}
	}
	return func(ctx context.Context) error {
		// The new files are there, so a cancellation would now leave both.
		ctx = context.WithoutCancel(ctx)
		for _, o := range old {
			if err := store.Remove(ctx, o.Key); err != nil {
				return pgerr.From(err).Detail("The new files are complete, and some of the old ones are still beside them.")
			}
		}
		return nil
	}, nil
}

// clientWriter is the client, which gets its rows at once.
type clientWriter struct{ io.WriteCloser }

func (clientWriter) Finish() error   { return nil }
func (w clientWriter) Commit() error { return w.Close() }
func (clientWriter) Abort()          {}
