package objstore

import (
	"bytes"
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func (b *bucket) Create(ctx context.Context, key string) (Writer, error) {
	if key == AsFolder(key) {
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is a folder`, b.url(key))
	}
	return &upload{bucket: b, ctx: ctx, key: key}, nil
}

// upload writes an object in parts, which S3 shows only once the upload is completed.
type upload struct {
	*bucket
	ctx context.Context
	key string

	// id is empty before the first part, and after the end.
	id      string
	parts   []minio.CompletePart
	pending []byte
}

// partSize grows, since an upload has at most 10,000 parts.
func (u *upload) partSize() int { return 8 << 20 << (len(u.parts) / 2000) }

func (u *upload) Write(p []byte) (written int, _ error) {
	for written < len(p) {
		n := min(len(p)-written, u.partSize()-len(u.pending))
		u.pending = append(u.pending, p[written:written+n]...)
		written += n
		if len(u.pending) < u.partSize() {
			continue
		}
		if err := u.sendPart(); err != nil {
			return written, err
		}
	}
	return written, nil
}

func (u *upload) sendPart() error {
	return u.withRetry(u.ctx, u.key, func() (err error) {
		if u.id == "" {
			if u.id, err = u.client.NewMultipartUpload(u.ctx, u.name, u.key, minio.PutObjectOptions{}); err != nil {
				return err
			}
		}
		number := len(u.parts) + 1
		content := bytes.NewReader(u.pending)
		options := minio.PutObjectPartOptions{Md5Base64: digest(u.pending), DisableContentSha256: true}
		part, err := u.client.PutObjectPart(u.ctx, u.name, u.key, u.id, number, content, content.Size(), options)
		if err == nil {
			u.parts = append(u.parts, minio.CompletePart{PartNumber: number, ETag: part.ETag})
			u.pending = u.pending[:0]
		}
		return err
	})
}

// digest lets the server refuse a part that was damaged on its way.
func digest(part []byte) string {
	sum := md5.Sum(part)
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (u *upload) Finish() (err error) {
	if len(u.pending) > 0 {
		err = u.sendPart()
	}
	u.pending = nil
	return err
}

func (u *upload) Commit() error {
	return u.withRetry(u.ctx, u.key, func() (err error) {
		if u.id == "" {
			options := minio.PutObjectOptions{DisableContentSha256: true}
			_, err = u.client.PutObject(u.ctx, u.name, u.key, bytes.NewReader(nil), 0, "", "", options)
			return err
		}
		_, err = u.client.CompleteMultipartUpload(u.ctx, u.name, u.key, u.id, u.parts, minio.PutObjectOptions{})
		if err != nil && !u.isCompleted() {
			return err
		}
		u.id = ""
		return nil
	})
}

// isCompleted finds out whether only the response was lost. S3 makes an object's ETag of those of its parts.
func (u *upload) isCompleted() bool {
	hash := md5.New()
	for _, part := range u.parts {
		sum, _ := hex.DecodeString(strings.Trim(part.ETag, `"`)) // or nothing will match
		hash.Write(sum)
	}
	o, err := u.Stat(u.ctx, u.key)
	isOnlyPart := len(u.parts) == 1 && o.Version == strings.Trim(u.parts[0].ETag, `"`) // as some other stores have it
	return err == nil && (isOnlyPart || o.Version == fmt.Sprintf("%x-%d", hash.Sum(nil), len(u.parts)))
}

func (u *upload) Abort() {
	if u.id == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), 5*time.Second)
	defer cancel()
	_ = u.client.AbortMultipartUpload(ctx, u.name, u.key, u.id) // parts that stay are in no listing
	u.id = ""
}
