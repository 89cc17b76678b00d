// Package objstore reads and writes files outside the database, behind one interface:
// local ones, objects in S3, and what a web server offers.
//
// A reader sees one version of an object, or fails. What is written stays out of sight
// until it is committed. No name and no error holds a secret. Errors are *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package objstore

import (
	"context"
	"io"
	"regexp"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Store is a set of objects whose keys are paths with slashes. Any goroutine may use it.
type Store interface {
	// Stat describes an object. If there is none, its error has the code UndefinedFile.
	Stat(ctx context.Context, key string) (Object, error)
	// List returns what is directly in a folder or, if deep, all objects below it. The folder is
	// empty or ends in a slash. Only entries whose names start with prefix need be returned.
	List(ctx context.Context, folder, prefix string, deep bool) ([]Object, error)
	// Open reads the version of an object that Stat or List saw, until ctx ends.
	Open(ctx context.Context, o Object) (File, error)
	// Create starts an object that replaces any other of its key when it is committed.
	Create(ctx context.Context, key string) (Writer, error)
	Remove(ctx context.Context, key string) error
}

// Object is one version of a file, or a folder.
type Object struct {
	Store Store
	Key   string
	// Name is the path or URL to show.
	Name string
	// Size is UnknownSize for a pipe, and where a server does not tell.
	Size int64
	// Version changes whenever the content does. It is empty if nothing tells.
	Version  string
	IsFolder bool
	// IsPipe marks what can be read only once.
	IsPipe bool
}

// UnknownSize stands for a size that only reading to the end can tell.
const UnknownSize = -1

// Open starts reading the object.
func (o Object) Open(ctx context.Context) (File, error) { return o.Store.Open(ctx, o) }

// File is an open object.
type File interface {
	// Reader yields the content from its start, to one goroutine.
	io.Reader
	// Section gives any number of goroutines access to any part, whatever Read has yielded.
	Section() (*io.SectionReader, error)
	io.Closer
}

// Writer takes an object's content. It must be committed or aborted.
type Writer interface {
	io.Writer
	// Finish ends the content, makes it durable and frees the buffers.
	Finish() error
	// Commit shows the finished object under its key.
	Commit() error
	// Abort removes what was written. After Commit it does nothing.
	Abort()
}

// Access is what its user may reach, and with which credentials.
type Access struct {
	// Forbidden are local directories that must be neither read nor written.
	Forbidden []string
	// MakeFolders lets Create make the local folders that a key needs.
	MakeFolders bool
	// Durable has a local Commit wait until the file's name would outlast a loss of power.
	Durable bool
	// S3 returns the settings for a URL such as s3://bucket/key. If it is nil, the environment has them.
	S3 func(url string) (S3Config, error)
	// TempDir takes the copy of a file that must be read in parts and cannot be.
	TempDir string
}

var schemePattern = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+.-]*)://`)

// Scheme returns a URL's scheme in lower case, or "" for a path.
func Scheme(location string) string {
	if m := schemePattern.FindStringSubmatch(location); m != nil {
		return strings.ToLower(m[1])
	}
	return ""
}

// Resolve returns the store and the key that a path or a URL names.
func (a *Access) Resolve(location string) (_ Store, key string, _ error) {
	_, rest, _ := strings.Cut(location, "://")
	host, path, _ := strings.Cut(rest, "/")
	switch scheme := Scheme(location); scheme {
	case "":
		if location == "" {
			return nil, "", pgerr.New(pgerr.InvalidName, "the name of a file cannot be empty")
		}
		return local{a}, location, nil
	case "file": // Greenplum's URLs name a segment's host, and all segments are on this one
		return local{a}, "/" + path, nil
	case "s3":
		config := S3FromEnvironment()
		if a.S3 != nil {
			var err error
			if config, err = a.S3(location); err != nil {
				return nil, "", err
			}
		}
		store, err := newBucket(host, config)
		return store, path, err
	case "http", "https":
		return web{a}, location, nil
	default:
		return nil, "", pgerr.Unsupported("a location that starts with %s://", scheme).Hint("Use a path, or a URL with s3:// or https://.")
	}
}

// Redact returns a location without the user, password and query that a URL may have.
func Redact(location string) string {
	scheme := Scheme(location)
	if scheme == "" || scheme == "file" {
		return location
	}
	rest := location[len(scheme+"://"):]
	if scheme != "s3" { // where ? is a wildcard
		rest, _, _ = strings.Cut(rest, "?")
	}
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + rest[strings.LastIndexByte(host, '@')+1:]
}

func errChanged(name string) error {
	return pgerr.New(pgerr.IOError, `file "%s" changed while it was being read`, name).Hint("Run the statement again.")
}

func errMissing(name string) error {
	return pgerr.New(pgerr.UndefinedFile, `could not open file "%s": no such file or directory`, name)
}
