package file

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/gpgo/gpgo/storage/objstore"
)

// Folder is a destination in which each file gets a name that no other has.
type Folder struct {
	Store objstore.Store
	// Prefix starts every key, and Extension ends it.
	Prefix, Extension string
}

// Create is Sink.Create. The names sort by when their files were begun.
func (f Folder) Create(ctx context.Context, folder string) (objstore.Writer, error) {
	const randomLetters = 12
	name := time.Now().UTC().Format("part-20060102T150405.000000-") + strings.ToLower(rand.Text()[:randomLetters])
	key := f.Prefix + folder + name + f.Extension
	file, err := f.Store.Create(ctx, key)
	if err != nil {
		return nil, err
	}
	return &folderFile{Writer: file, remove: func() error {
		const timeout = 5 * time.Second
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		return f.Store.Remove(ctx, key)
	}}, nil
}

// folderFile can be aborted even after its commit, since that of another may fail.
type folderFile struct {
	objstore.Writer
	remove     func() error
	mayBeShown bool
}

func (f *folderFile) Commit() error {
	f.mayBeShown = true // even after an error, which may be only that of a response
	return f.Writer.Commit()
}

func (f *folderFile) Abort() {
	if f.mayBeShown {
		_ = f.remove() // the failure that led here is the one to report
	}
	f.Writer.Abort()
}
