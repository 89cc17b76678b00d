package files

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/session/copyopt"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/source/gpfdist"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Source returns the rows of an external table. It touches no file before the statement is authorized and planned.
func (e *Env) Source(table *catalog.Table) logical.RowSource {
	x := pgerr.Must(copyopt.ParseExternal(table.Foreign.Options)) // they were checked when they were stored
	if x.Format == tabular.Parquet {
		return e.newDataset(table.Name, len(table.Columns), sync.OnceValues(func() (surveyed, error) { return e.surveyExternal(table, x) }))
	}
	s := e.newStream(table, table.Columns, x.Copy, "")
	s.Feeds = sync.OnceValues(func() (feeds []file.Feed, _ error) {
		if x.Writable {
			return nil, errOnlyWritable()
		}
		for _, location := range x.Locations {
			found, err := e.feeds(table, x, location)
			if err != nil {
				return nil, err
			}
			feeds = append(feeds, found...)
		}
		return feeds, nil
	})
	return s
}

func errOnlyWritable() error {
	return pgerr.New(pgerr.WrongObjectType, "cannot read from a WRITABLE external table").Hint("Create the table as READABLE instead.")
}

// surveyExternal matches the columns of Parquet files with the table's by name.
func (e *Env) surveyExternal(table *catalog.Table, x *copyopt.External) (surveyed, error) {
	if x.Writable {
		return surveyed{}, errOnlyWritable()
	}
	var objects []objstore.Object
	for _, location := range x.Locations {
		found, err := e.findExternal(table, location)
		if err != nil {
			return surveyed{}, err
		}
		objects = append(objects, found...)
	}
	inputs, err := e.inputsOf(objects)
	if err != nil {
		return surveyed{}, err
	}
	return e.survey(inputs, e.datasetOptions(tabular.Parquet, fieldsOf(table.Columns)))
}

// findExternal returns the files at one of a table's locations, with its owner's keys.
func (e *Env) findExternal(table *catalog.Table, location string) ([]objstore.Object, error) {
	location = withoutEndpoint(location)
	access := e.access(table.Owner)
	objects, err := access.Find(e.Eval.Ctx, location)
	if objstore.Scheme(location) == "s3" && pgerr.Is(err, pgerr.UndefinedFile) && !strings.HasSuffix(location, "*") {
		// To Greenplum, the key is a prefix.
		return access.Find(e.Eval.Ctx, location+"*")
	}
	return objects, err
}

func (e *Env) feeds(table *catalog.Table, x *copyopt.External, location string) (feeds []file.Feed, _ error) {
	if o := x.Copy; objstore.Scheme(location) == gpfdist.Scheme {
		dialect := gpfdist.Dialect{CSV: o.IsCSV(), Header: o.Header, Escape: o.Escape, Quote: o.Quote, Newline: x.Newline}
		if !o.IsCSV() {
			dialect.Escape, dialect.Quote = '\\', 0
		}
		return []file.Feed{file.FeedOfGpfdist(location, dialect)}, nil
	}
	objects, err := e.findExternal(table, location)
	for _, o := range objects {
		feeds = append(feeds, file.FeedOfObject(o, o.Name))
	}
	return feeds, err
}

// amazonEndpoint starts Greenplum's form of a location in S3, in which the bucket comes second.
var amazonEndpoint = regexp.MustCompile(`^s3://s3[-.a-z0-9]*\.amazonaws\.com/`)

func withoutEndpoint(location string) string {
	return amazonEndpoint.ReplaceAllString(location, "s3://")
}

// Sink returns what takes the rows of an external table. Each statement adds a file to a folder or to a prefix in S3, and otherwise appends to the file.
func (e *Env) Sink(table *catalog.Table) (logical.RowSink, error) {
	x, err := copyopt.ParseExternal(table.Foreign.Options)
	if err != nil {
		return nil, err
	}
	if !x.Writable {
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot change a readable external table "%s"`, table.Name)
	}
	sink := e.newSink(fieldsOf(table.Columns), x.Encoding)
	sink.Create = func(ctx context.Context, _ string) (objstore.Writer, error) {
		location := withoutEndpoint(x.Locations[0])
		if objstore.Scheme(location) == gpfdist.Scheme {
			return gpfdist.Create(ctx, x.Locations, e.tempDir())
		}
		access := e.access(table.Owner)
		access.MakeFolders = true
		store, key, err := access.Resolve(location)
		switch {
		case err != nil:
			return nil, err
		case objstore.Scheme(location) == "file" && key != objstore.AsFolder(key):
			return access.Append(ctx, key)
		}
		return file.Folder{Store: store, Prefix: key, Extension: sink.Encoding.Extension()}.Create(ctx, "")
	}
	if compression := codec.OfName(x.Locations[0]); compression != codec.None && objstore.Scheme(x.Locations[0]) == "file" {
		sink.Encoding.Compression = string(compression) // whose streams can be appended to one another
	}
	return sink, nil
}
