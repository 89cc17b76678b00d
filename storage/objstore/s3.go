package objstore

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// S3Config says where S3 is, and who asks. Without keys, requests are anonymous.
type S3Config struct {
	// Endpoint is a URL, or empty for Amazon's. An empty Region is asked of the server.
	Endpoint, Region string

	AccessKeyID, SecretAccessKey, SessionToken string
}

// S3FromEnvironment reads the variables that Amazon's own tools do. It asks no metadata service.
func S3FromEnvironment() S3Config {
	return S3Config{
		Endpoint:        cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL")),
		Region:          cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		AccessKeyID:     os.Getenv("AWS_ACCESS_KEY_ID"),
		SecretAccessKey: os.Getenv("AWS_SECRET_ACCESS_KEY"),
		SessionToken:    os.Getenv("AWS_SESSION_TOKEN"),
	}
}

// bucket is one bucket of S3. Its client repeats a failed request, with pauses that grow.
type bucket struct {
	name   string
	client *minio.Core
}

func newBucket(name string, config S3Config) (*bucket, error) {
	if strings.ContainsAny(name, "@:") || name == "" {
		return nil, pgerr.New(pgerr.InvalidName, "a location in S3 must have the form s3://BUCKET/KEY").
			Hint("The endpoint and the keys come from AWS_ variables, or from CREATE SERVER and CREATE USER MAPPING.")
	}
	address := cmp.Or(config.Endpoint, "s3.amazonaws.com")
	if Scheme(address) == "" {
		address = "https://" + address
	}
	endpoint, err := url.Parse(address)
	if err != nil {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "the endpoint of S3 is not a valid URL")
	}
	if strings.Trim(endpoint.Path, "/") != "" {
		return nil, pgerr.Unsupported("an endpoint of S3 with a path")
	}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(config.AccessKeyID, config.SecretAccessKey, config.SessionToken),
		Secure:     endpoint.Scheme != "http",
		Region:     config.Region,
		Transport:  Transport,
		MaxRetries: maxAttempts,
	})
	if err != nil {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "the endpoint of S3 is not valid: %w", err)
	}
	return &bucket{name: name, client: client}, nil
}

func (b *bucket) url(key string) string { return "s3://" + b.name + "/" + key }

// failure words an error of the client. It leaves out the server's own message, which may quote the key id.
func (b *bucket) failure(ctx context.Context, key string, err error) error {
	response, answered := errors.AsType[minio.ErrorResponse](err)
	switch {
	case err == nil:
		return nil
	case !answered:
		return networkError(ctx, b.url(key), err)
	case response.StatusCode == http.StatusPreconditionFailed:
		return errChanged(b.url(key))
	case response.Code == minio.NoSuchBucket:
		return pgerr.New(pgerr.UndefinedFile, `bucket "%s" does not exist`, b.name)
	case response.StatusCode == http.StatusNotFound:
		return errMissing(b.url(key))
	case response.StatusCode == http.StatusForbidden:
		return pgerr.New(pgerr.InsufficientPrivilege, `S3 denied access to "%s": %s`, b.url(key), response.Code).
			Hint("Check the keys, which come from AWS_ variables or from CREATE USER MAPPING.")
	}
	refused := pgerr.New(pgerr.IOError, `S3 refused a request for "%s": %s`, b.url(key), response.Code)
	if response.StatusCode == http.StatusBadRequest { // the answer to a HEAD does not say why
		return refused.Hint("The session token may have expired, or the bucket may be in another region.")
	}
	return refused
}

// withRetry repeats a request whose response broke off, which the client does not do.
func (b *bucket) withRetry(ctx context.Context, key string, request func() error) error {
	return retry(ctx, b.url(key), func() error {
		err := request()
		_, answered := errors.AsType[minio.ErrorResponse](err)
		_, wasRepeated := errors.AsType[*url.Error](err)
		if answered || wasRepeated {
			return b.failure(ctx, key, err)
		}
		return err
	})
}

func (b *bucket) describe(key string, info minio.ObjectInfo) Object {
	return Object{Store: b, Key: key, Name: b.url(key), Size: info.Size, Version: strings.Trim(info.ETag, `"`)}
}

func (b *bucket) Stat(ctx context.Context, key string) (Object, error) {
	if key == AsFolder(key) {
		return Object{Store: b, Key: key, Name: b.url(key), IsFolder: true}, nil
	}
	info, err := b.client.StatObject(ctx, b.name, key, minio.StatObjectOptions{})
	return b.describe(key, info), b.failure(ctx, key, err)
}

func (b *bucket) List(ctx context.Context, folder, prefix string, deep bool) (found []Object, _ error) {
	err := b.withRetry(ctx, folder, func() error {
		found = nil
		for info := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: folder + prefix, Recursive: deep}) {
			if info.Err != nil {
				return info.Err
			}
			if len(found) > MaxFiles {
				return errTooManyFiles()
			}
			o := b.describe(info.Key, info)
			o.IsFolder = strings.HasSuffix(info.Key, "/")
			if !o.IsFolder || !deep && info.Key != folder {
				found = append(found, o)
			}
		}
		return ctx.Err() // the listing just ends when it is cancelled
	})
	return found, err
}

func (b *bucket) Open(ctx context.Context, o Object) (File, error) {
	return newRemoteFile(ctx, o, func(attempt context.Context, offset, end int64) (io.ReadCloser, error) {
		var options minio.GetObjectOptions
		if err := options.SetRange(offset, end-1); err != nil {
			return nil, pgerr.From(err)
		}
		_ = options.SetMatchETag(o.Version) // which fails if there is none to match
		body, info, _, err := b.client.GetObject(attempt, b.name, o.Key, options)
		if err != nil {
			return nil, b.failure(ctx, o.Key, err)
		}
		if o.Version != "" && b.describe(o.Key, info).Version != o.Version { // not every server heeds If-Match
			_ = body.Close()
			return nil, errChanged(o.Name)
		}
		return body, nil
	}), nil
}

func (b *bucket) Remove(ctx context.Context, key string) error {
	return b.failure(ctx, key, b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}))
}
