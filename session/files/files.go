// Package files is a statement's way to files outside the database: for the table functions, COPY
// and external tables. It checks the role, finds its credentials, and makes sources and sinks of package file.
//
// Every path and URL goes through Env.access, which keeps the data directory out of reach.
// A table function needs pg_read_server_files of whoever's text it stands in, and uses that role's credentials. An
// external table needed the role when it was defined, and uses its owner's.
//
// This package is part of the engine's inside and has no stable API.
package files

import (
	"cmp"
	"io"
	"path/filepath"
	"time"

	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/internal/tempfile"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/errlog"
	"github.com/gpgo/gpgo/storage/objstore"
	"github.com/gpgo/gpgo/storage/spill"
)

// Env is one statement.
type Env struct {
	// Eval has the statement's context and, if they are known, its arguments.
	Eval    *eval.Context
	Catalog *catalog.Catalog
	Role    catalog.OID
	Format  *types.Format
	Started time.Time
	Store   *storage.Store
	Memory  *memory.Budget
	Spill   *spill.Dir
	// Notify may be called by any goroutine.
	Notify func(*pgerr.Error)
	// Thorough infers types from every row, as it is worth for a table or a view that keeps them.
	Thorough bool
}

// RequireRead fails unless a role may read files.
func RequireRead(c *catalog.Catalog, role catalog.OID) error {
	return c.RequireRole(role, catalog.ReadServerFiles, "read files outside the database")
}

// RequireWrite fails unless a role may write files.
func RequireWrite(c *catalog.Catalog, role catalog.OID) error {
	return c.RequireRole(role, catalog.WriteServerFiles, "write files outside the database")
}

func (e *Env) access(role catalog.OID) *objstore.Access { return Access(e.Store, e.Catalog, role) }

// Access returns what a role that may use files can reach, and with which credentials.
func Access(store *storage.Store, c *catalog.Catalog, role catalog.OID) *objstore.Access {
	return &objstore.Access{
		// The process's environment may hold keys, and its open files are the data directory's.
		Forbidden: []string{store.Path(), "/proc"},
		S3:        func(url string) (objstore.S3Config, error) { return s3Config(c, role, url) },
		TempDir:   TempDir(store),
	}
}

// TempDir returns the directory for copies of outside data, which start-up clears.
func TempDir(store *storage.Store) string { return filepath.Join(store.Path(), datadir.Spill) }

func (e *Env) tempDir() string { return TempDir(e.Store) }

// inputs returns the files of some locations. A pipe, and a response of unknown length, is copied so that it can be read twice.
func (e *Env) inputs(role catalog.OID, locations []string) ([]dataset.Input, error) {
	objects, err := e.access(role).FindAll(e.Eval.Ctx, locations)
	if err != nil {
		return nil, err
	}
	return e.inputsOf(objects)
}

func (e *Env) inputsOf(objects []objstore.Object) (inputs []dataset.Input, err error) {
	for _, o := range objects {
		in := dataset.InputOf(o)
		if o.IsPipe || o.Size == objstore.UnknownSize {
			if in, err = e.copyOfObject(o); err != nil {
				return nil, err
			}
		}
		inputs = append(inputs, in)
	}
	return inputs, err
}

func (e *Env) copyOfObject(o objstore.Object) (dataset.Input, error) {
	content, err := o.Open(e.Eval.Ctx)
	if err != nil {
		return dataset.Input{}, err
	}
	defer content.Close()
	return e.copyOf(o.Name, content)
}

// copyOf leaves the copy for the collector to close, since nothing tells when the last plan that may read it is gone.
func (e *Env) copyOf(name string, stream io.Reader) (dataset.Input, error) {
	copied, err := tempfile.Copy(e.tempDir(), stream)
	if err != nil {
		return dataset.Input{}, err
	}
	return dataset.InputOfCopy(name, copied), nil
}

func (e *Env) newStream(table *catalog.Table, columns []catalog.Column, options *pgcopy.Options, logName string) *file.Stream {
	s := &file.Stream{Table: table.Name, Options: options, Format: e.Format, Memory: e.Memory, Notify: e.Notify}
	s.Columns = sliceutil.Map(columns, func(c catalog.Column) pgcopy.Column {
		hasDefault := c.Default != nil || c.Identity != 0 || c.Type.Class == types.ClassDomain
		return pgcopy.Column{Name: c.Name, Type: c.Type, HasDefault: hasDefault}
	})
	if options.LogErrors {
		s.Log = func(rows []pgcopy.Rejection) error {
			return e.Store.ErrorLogs().Append(table.OID, sliceutil.Map(rows, func(r pgcopy.Rejection) errlog.Record {
				return errlog.Record{Statement: e.Started, File: cmp.Or(r.File, logName), Line: r.Line, Message: r.Message, Row: r.Row}
			}))
		}
	}
	return s
}

func (e *Env) newSink(fields []types.Field, encoding file.Encoding) *file.Sink {
	return &file.Sink{Fields: fields, Encoding: encoding, Format: e.Format, Memory: e.Memory, Spill: e.Spill, Notify: e.Notify}
}

func fieldsOf(columns []catalog.Column) []types.Field {
	return sliceutil.Map(columns, func(c catalog.Column) types.Field { return types.Field{Name: c.Name, Type: c.Type} })
}
