package objstore

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Existing says what Put does if its key is taken.
type Existing bool

// Replace takes the other object's place. Keep leaves it, and fails with the code DuplicateFile:
// of several who put one key in that way, at most one succeeds.
const (
	Replace Existing = true
	Keep    Existing = false
)

func errExists(name string) error {
	return pgerr.New(pgerr.DuplicateFile, `file "%s" already exists`, name)
}

// Put stores a small object at once.
func Put(ctx context.Context, store Store, key string, content []byte, existing Existing) error {
	if b, ok := store.(*bucket); ok {
		return b.put(ctx, key, content, existing)
	}
	w, err := store.Create(ctx, key)
	if err != nil {
		return err
	}
	defer w.Abort()
	if _, err := w.Write(content); err != nil {
		return err
	}
	if err := w.Finish(); err != nil {
		return err
	}
	if file, ok := w.(*localWriter); ok {
		file.keepsExisting = existing == Keep
	}
	return w.Commit()
}

func (b *bucket) put(ctx context.Context, key string, content []byte, existing Existing) error {
	options := minio.PutObjectOptions{DisableContentSha256: true}
	if existing == Keep {
		options.SetMatchETagExcept("*")
		switch _, err := b.Stat(ctx, key); { // for a server that does not heed the condition
		case err == nil:
			return errExists(b.url(key))
		case !pgerr.Is(err, pgerr.UndefinedFile):
			return err
		}
	}
	return b.withRetry(ctx, key, func() error {
		_, err := b.client.PutObject(ctx, b.name, key, bytes.NewReader(content), int64(len(content)), digest(content), "", options)
		if minio.ToErrorResponse(err).StatusCode == http.StatusPreconditionFailed {
			return errExists(b.url(key))
		}
		return err
	})
}

// MaxWhole is the size of the largest object that ReadAll takes.
const MaxWhole = 256 << 20

// ReadAll returns the content of a small object.
func ReadAll(ctx context.Context, store Store, key string) ([]byte, error) {
	o, err := store.Stat(ctx, key)
	switch {
	case err != nil:
		return nil, err
	case o.IsFolder || o.Size == UnknownSize:
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a regular file`, o.Name)
	case o.Size > MaxWhole:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, `file "%s" is longer than %d MB`, o.Name, MaxWhole>>20)
	}
	file, err := o.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := make([]byte, o.Size)
	_, err = io.ReadFull(file, content)
	return content, err
}

// Exists reports whether there is an object with a key.
func Exists(ctx context.Context, store Store, key string) (bool, error) {
	_, err := store.Stat(ctx, key)
	if pgerr.Is(err, pgerr.UndefinedFile) {
		return false, nil
	}
	return err == nil, err
}

// Walk returns the files below a folder, hidden ones too, but for those in its subfolder skipped.
func Walk(ctx context.Context, store Store, folder, skipped string) (files []Object, _ error) {
	_, isFlat := store.(*bucket)
	entries, err := store.List(ctx, folder, "", isFlat)
	if err != nil {
		return nil, err
	}
	for _, o := range entries {
		switch {
		case skipped != "" && strings.HasPrefix(AsFolder(o.Key), folder+AsFolder(skipped)):
		case !o.IsFolder:
			files = append(files, o)
		default:
			below, err := Walk(ctx, store, AsFolder(o.Key), "")
			if err != nil {
				return nil, err
			}
			files = append(files, below...)
		}
		if len(files) > MaxFiles {
			return nil, errTooManyFiles()
		}
	}
	return files, nil
}

// AbortUploads frees the parts of those chosen objects below a folder of S3 that were never committed.
// A local store has none: what it has not committed is a hidden file, whose name starts with HiddenPrefix.
func AbortUploads(ctx context.Context, store Store, folder string, chosen func(key string) bool) error {
	b, ok := store.(*bucket)
	if !ok {
		return nil
	}
	var page minio.ListMultipartUploadsResult
	for more := true; more; more = page.IsTruncated {
		var err error
		page, err = b.client.ListMultipartUploads(ctx, b.name, folder, page.NextKeyMarker, page.NextUploadIDMarker, "", 0)
		if err != nil {
			err = b.failure(ctx, folder, err)
			if pgerr.Is(err, pgerr.UndefinedFile) || pgerr.Is(err, pgerr.InsufficientPrivilege) {
				return nil // there has been none, or they are left to the bucket's own rules
			}
			return err
		}
		for _, upload := range page.Uploads {
			if !chosen(upload.Key) {
				continue
			}
			if err := b.client.AbortMultipartUpload(ctx, b.name, upload.Key, upload.UploadID); err != nil {
				return b.failure(ctx, upload.Key, err)
			}
		}
	}
	return nil
}
