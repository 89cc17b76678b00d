// Package archive keeps backups, and the commits after them, in a folder or in S3. It knows nothing of what they hold.
//
//	data/NAME.FINGERPRINT        a file of a data directory, shared by all backups that have it
//	backups/ID.json              the list of a backup's files
//	backups/ID.done              empty; all of those are there
//	commits/ID/N-TIME.json       the list of the files that the next adds, if it adds any
//	commits/ID/N-TIME.log        a segment: the Nth run of commits after that backup, up to TIME
//	OWNER                        the server that is shipping commits
//
// A list is written before its files, so Prune never takes those for garbage. What makes them
// count is written after them, so an interrupted writer leaves nothing that a restore would use.
// Files, lists and segments end with a checksum, and never change.
//
// This package is part of the engine's inside and has no stable API.
package archive

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"github.com/gpgo/gpgo/internal/stored"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Archive is one location. Any goroutine may use it.
type Archive struct {
	Store objstore.Store
	// Root is the folder within the store, and Name the location to show.
	Root, Name string
}

// The folders of an archive, and the ends of its objects' names.
const (
	dataFolder    = "data/"
	backupsFolder = "backups/"
	commitsFolder = "commits/"
	listSuffix    = ".json"
	doneSuffix    = ".done"
	logSuffix     = ".log"
)

// Open takes a path, or a URL with file:// or s3://. The endpoint and the keys of S3 come from the environment.
func Open(location string) (*Archive, error) {
	name := objstore.Redact(location)
	if scheme := objstore.Scheme(location); scheme != "" && scheme != "file" && scheme != "s3" {
		return nil, fmt.Errorf("%s cannot hold an archive: give a folder, or a URL with s3://", name)
	}
	store, key, err := (&objstore.Access{MakeFolders: true, Durable: true}).Resolve(location)
	if err != nil {
		return nil, err
	}
	return &Archive{Store: store, Root: objstore.AsFolder(key), Name: name}, nil
}

// OpenToWrite is Open for whoever adds to the archive. It makes a missing local folder one that only its owner can read.
// It refuses one within a data directory, if it is told of one.
func OpenToWrite(location, dataDir string) (*Archive, error) {
	a, err := Open(location)
	if err != nil || objstore.Scheme(location) == "s3" {
		return a, err
	}
	root, rootErr := filepath.Abs(a.Root)
	data, dataErr := filepath.Abs(dataDir)
	if err := errors.Join(rootErr, dataErr); err != nil {
		return nil, err
	}
	_, statErr := os.Stat(filepath.Join(root, datadir.FormatFile))
	isDataDir := statErr == nil
	isInDataDir := dataDir != "" && strings.HasPrefix(objstore.AsFolder(root), objstore.AsFolder(data))
	if isDataDir || isInDataDir {
		return nil, fmt.Errorf("%s is a data directory or lies in one, so it cannot hold an archive", a.Name)
	}
	return a, os.MkdirAll(root, 0o700)
}

// IsIn reports whether a local folder is an archive.
func IsIn(dir string) bool {
	lists, _ := filepath.Glob(filepath.Join(dir, backupsFolder, "*Z-*"+listSuffix))
	return lists != nil
}

const checksumBytes = 8

// Put stores an object, whose key is within the archive, and adds its checksum.
func (a *Archive) Put(ctx context.Context, key string, content io.Reader) error {
	// A small one takes S3 a single request.
	const smallBytes = 1 << 20
	start, err := io.ReadAll(io.LimitReader(content, smallBytes))
	if err != nil {
		return err
	}
	if len(start) < smallBytes {
		return objstore.Put(ctx, a.Store, a.Root+key, binary.BigEndian.AppendUint64(start, xxh3.Hash(start)), objstore.Replace)
	}
	w, err := a.Store.Create(ctx, a.Root+key)
	if err != nil {
		return err
	}
	defer w.Abort()
	var sum xxh3.Hasher
	if _, err := io.Copy(io.MultiWriter(w, &sum), io.MultiReader(bytes.NewReader(start), content)); err != nil {
		return err
	}
	if _, err := w.Write(binary.BigEndian.AppendUint64(nil, sum.Sum64())); err != nil {
		return err
	}
	if err := w.Finish(); err != nil {
		return err
	}
	return w.Commit()
}

// Get copies an object's content. If it fails, what it has written must not be used.
func (a *Archive) Get(ctx context.Context, key string, to io.Writer) error {
	o, err := a.Store.Stat(ctx, a.Root+key)
	if pgerr.Is(err, pgerr.UndefinedFile) {
		return a.damaged("%s is missing", key)
	} else if err != nil {
		return err
	}
	if o.Size < checksumBytes {
		return a.damaged("%s is cut short", key)
	}
	file, err := o.Open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	var sum xxh3.Hasher
	// The sum comes first, since a file of Pebble's may change what it is given.
	if _, err := io.CopyN(io.MultiWriter(&sum, to), file, o.Size-checksumBytes); err != nil {
		return err
	}
	var stored [checksumBytes]byte
	if _, err := io.ReadFull(file, stored[:]); err != nil {
		return err
	}
	if binary.BigEndian.Uint64(stored[:]) != sum.Sum64() {
		return a.damaged("%s has a wrong checksum", key)
	}
	return nil
}

func (a *Archive) damaged(format string, args ...any) error {
	return pgerr.New(pgerr.DataCorrupted, "the archive in %s is damaged: %s", a.Name, fmt.Sprintf(format, args...))
}

func (a *Archive) putJSON(ctx context.Context, key string, record any) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return a.Put(ctx, key, bytes.NewReader(text))
}

func (a *Archive) getJSON(ctx context.Context, key string, record any) error {
	var text bytes.Buffer
	if err := a.Get(ctx, key, &text); err != nil {
		return err
	}
	if err := stored.Unmarshal(text.Bytes(), record); err != nil {
		return fmt.Errorf("could not read %s in %s, which may need a newer gpgo: %w", key, a.Name, err)
	}
	return nil
}

// sizes returns that of each object in a folder, without its checksum, by its key.
func (a *Archive) sizes(ctx context.Context, folder string) (map[string]int64, error) {
	objects, err := a.Store.List(ctx, a.Root+folder, "", false)
	sizes := map[string]int64{}
	for _, o := range objects {
		if !o.IsFolder {
			sizes[strings.TrimPrefix(o.Key, a.Root)] = o.Size - checksumBytes
		}
	}
	return sizes, err
}

func (a *Archive) remove(ctx context.Context, key string) error {
	if err := a.Store.Remove(ctx, a.Root+key); !pgerr.Is(err, pgerr.UndefinedFile) {
		return err
	}
	return nil
}

// Each runs a transfer for each item, a few at a time, and stops at the first error.
func Each[T any](ctx context.Context, items []T, transfer func(context.Context, T) error) error {
	const atOnce = 4
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, item := range items {
		group.Go(func() error {
			if err := context.Cause(ctx); err != nil {
				return err
			}
			return transfer(ctx, item)
		})
	}
	return group.Wait()
}
