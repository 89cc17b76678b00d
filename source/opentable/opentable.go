// Package opentable finds the files of an Iceberg, Delta Lake or Hudi table at one of its versions,
// with their deleted rows and all that the metadata knows of them. Package dataset then reads them.
//
// Whatever a table uses that would change its rows is either applied or refused by name.
// Every file that the metadata names is reached with the reader's own access.
//
// This package is part of the engine's inside and has no stable API.
package opentable

import (
	"context"
	"io"
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"github.com/gpgo/gpgo/format/deletion"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Request names a table and one of its versions, which is the newest unless it says otherwise.
type Request struct {
	Access   *objstore.Access
	Location string
	// Snapshot is an Iceberg snapshot's id, branch or tag, a Delta version, or a Hudi instant.
	Snapshot string
	AsOf     time.Time
}

// folder is the one that has a table.
type folder struct {
	access *objstore.Access
	store  objstore.Store
	// key and name end in a slash.
	key, name string
}

var schemeAliases = regexp.MustCompile(`^(?i:s3[an]://|file:/(//)?)`)

// normalizeLocation returns a location as objstore takes it.
func normalizeLocation(location string) string {
	if rest, isLocal := strings.CutPrefix(location, "file://localhost/"); isLocal {
		return "/" + rest
	}
	switch prefix := schemeAliases.FindString(location); {
	case prefix == "":
		return location
	case prefix[0] == 's' || prefix[0] == 'S':
		return "s3://" + location[len(prefix):]
	default:
		return "/" + location[len(prefix):]
	}
}

func newFolder(access *objstore.Access, location string) (*folder, error) {
	name := objstore.AsFolder(normalizeLocation(location))
	if scheme := objstore.Scheme(name); scheme != "" && scheme != "s3" {
		return nil, pgerr.Unsupported("a table whose location starts with %s://", scheme).Hint("Use a path, or a URL with s3://.")
	}
	store, key, err := access.Resolve(name)
	return &folder{access: access, store: store, key: key, name: name}, err
}

// resolve returns the store and key of a file that the metadata names.
func (f *folder) resolve(location string) (_ objstore.Store, key string, _ error) {
	location = normalizeLocation(location)
	if rest, isWithin := strings.CutPrefix(location, f.name); isWithin {
		return f.store, f.key + rest, nil
	}
	// Whoever can write to a bucket is not to choose what is read from this machine, or from the web.
	if scheme := objstore.Scheme(location); scheme != "s3" && (scheme != "" || objstore.Scheme(f.name) != "") {
		return nil, "", pgerr.Unsupported(`a table at "%s" with a file at "%s"`, f.name, objstore.Redact(location))
	}
	return f.access.Resolve(location)
}

func (f *folder) read(ctx context.Context, location string) ([]byte, error) {
	store, key, err := f.resolve(location)
	if err != nil {
		return nil, err
	}
	return objstore.ReadAll(ctx, store, key)
}

// parse reads and decodes a small file. Its errors name the file.
func parse[T any](ctx context.Context, f *folder, location string, decode func([]byte) (T, error)) (parsed T, _ error) {
	content, err := f.read(ctx, location)
	if err == nil {
		parsed, err = decode(content)
	}
	return parsed, dataset.InFile(normalizeLocation(location), err)
}

// inParallel reads some small files at once, since each may be a request.
func inParallel[T, R any](files []T, read func(T) (R, error)) ([]R, error) {
	const atOnce = 8
	results := make([]R, len(files))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, file := range files {
		group.Go(func() (err error) {
			defer pgerr.Recover(&err)
			results[i], err = read(file)
			return err
		})
	}
	return results, group.Wait()
}

// names lists what is directly in a subfolder.
func (f *folder) names(ctx context.Context, subfolder string) ([]string, error) {
	objects, err := f.store.List(ctx, f.key+subfolder, "", false)
	return sliceutil.Map(objects, func(o objstore.Object) string { return path.Base(o.Key) }), err
}

func (f *folder) open(ctx context.Context, location string) (objstore.File, error) {
	store, key, err := f.resolve(location)
	if err != nil {
		return nil, err
	}
	o, err := store.Stat(ctx, key)
	if err != nil {
		return nil, err
	}
	if o.IsPipe || o.IsFolder {
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a regular file`, o.Name)
	}
	return o.Open(ctx)
}

func (f *folder) input(location string, size int64) dataset.Input {
	open := func(ctx context.Context) (objstore.File, error) { return f.open(ctx, location) }
	return dataset.Input{Name: normalizeLocation(location), Size: size, Open: open}
}

// withSection lets use read any part of a file.
func (f *folder) withSection(ctx context.Context, location string, use func(*io.SectionReader) error) error {
	return f.input(location, objstore.UnknownSize).WithSection(ctx, use)
}

// deletionVector reads one of some length and number of rows, at an offset in a file.
func (f *folder) deletionVector(ctx context.Context, location string, offset, length, rows int64) (deleted *roaring.Bitmap, _ error) {
	err := f.withSection(ctx, location, func(in *io.SectionReader) (err error) {
		framed, err := io.ReadAll(io.NewSectionReader(in, offset, min(max(length, 0), objstore.MaxWhole)))
		if err == nil {
			deleted, err = deletion.ParseStored(framed, rows)
		}
		return err
	})
	return deleted, err
}

// errNoTable says what a folder lacks.
func (f *folder) errNoTable(format, lacking string) error {
	return pgerr.New(pgerr.UndefinedFile, `there is no %s table at "%s"`, format, f.name).Detail("It has no %s.", lacking)
}

func (r Request) errNoVersion() *pgerr.Error {
	if r.Snapshot != "" {
		return pgerr.New(pgerr.InvalidParameterValue, `the table at "%s" has no snapshot "%s"`, r.Location, r.Snapshot)
	}
	return pgerr.New(pgerr.InvalidParameterValue, `the table at "%s" has no snapshot as old as %s`, r.Location, r.AsOf.UTC().Format(time.RFC3339Nano))
}

var noStats = parquet.Stats{Min: types.Null, Max: types.Null}
