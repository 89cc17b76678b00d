package objstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// web is the files of web servers, which can only be read. A key is a URL.
type web struct{ *Access }

// Transport carries every request to an outside server, so that they share connections.
var Transport = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.DisableCompression = true // offsets count the bytes as they are stored
	t.ResponseHeaderTimeout = idleTimeout
	t.MaxIdleConnsPerHost = 32
	return t
}()

// get returns a response that has the file, a part of it, or the news that the range lies past its end.
func get(ctx context.Context, url, byteRange string) (*http.Response, error) {
	name := Redact(url)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, pgerr.New(pgerr.InvalidName, `"%s" is not a valid URL`, name)
	}
	if byteRange != "" {
		request.Header.Set("Range", "bytes="+byteRange)
	}
	response, err := (&http.Client{Transport: Transport}).Do(request)
	if err != nil {
		return nil, err
	}
	status := response.StatusCode
	if status == http.StatusOK || status == http.StatusPartialContent || status == http.StatusRequestedRangeNotSatisfiable {
		return response, nil
	}
	_ = response.Body.Close() // only the status counts
	code := pgerr.IOError
	switch {
	case status >= 500, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return nil, errors.New("the server answered " + response.Status)
	case status == http.StatusNotFound, status == http.StatusGone:
		code = pgerr.UndefinedFile
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		code = pgerr.InsufficientPrivilege
	}
	return nil, pgerr.New(code, `could not open file "%s": the server answered %s`, name, response.Status)
}

// describeResponse returns the size and the version of the whole file.
func describeResponse(response *http.Response) (size int64, version string) {
	size = response.ContentLength
	if response.StatusCode != http.StatusOK {
		_, total, _ := strings.Cut(response.Header.Get("Content-Range"), "/")
		var err error
		if size, err = strconv.ParseInt(total, 10, 64); err != nil {
			size = UnknownSize
		}
	}
	return size, cmp.Or(response.Header.Get("ETag"), response.Header.Get("Last-Modified"))
}

// Stat asks for one byte, since a signed URL allows no HEAD. It leaves the
// size unknown if the server sends whole files only: it may be making them as they are asked for.
func (w web) Stat(ctx context.Context, url string) (Object, error) {
	o := Object{Store: w, Key: url, Name: Redact(url), Size: UnknownSize}
	err := retry(ctx, o.Name, func() error {
		response, err := get(ctx, url, "0-0")
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode == http.StatusOK {
			o.Version = response.Header.Get("ETag")
		} else {
			o.Size, o.Version = describeResponse(response)
		}
		return nil
	})
	return o, err
}

func (w web) Open(ctx context.Context, o Object) (File, error) {
	f := newRemoteFile(ctx, o, func(ctx context.Context, offset, end int64) (io.ReadCloser, error) {
		byteRange := ""
		if o.Size != UnknownSize {
			byteRange = fmt.Sprint(offset, "-", end-1)
		} else if offset > 0 {
			return nil, pgerr.New(pgerr.IOError, `could not read file "%s": the response was cut short`, o.Name)
		}
		response, err := get(ctx, o.Key, byteRange)
		if err != nil {
			return nil, err
		}
		size, version := describeResponse(response)
		isAsked := offset == 0 || strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprint("bytes ", offset, "-"))
		hasOtherVersion := o.Version != "" && version != o.Version
		hasOtherSize := o.Size != UnknownSize && size != o.Size
		if !isAsked || hasOtherVersion || hasOtherSize {
			_ = response.Body.Close() // it is not wanted
			return nil, errChanged(o.Name)
		}
		return response.Body, nil
	})
	f.takesRanges = o.Size != UnknownSize
	f.tempDir = w.TempDir
	return f, nil
}

func errReadOnly() error {
	return pgerr.Unsupported("listing or writing the files of a web server").Hint("Use a path, or a URL with s3://.")
}

func (web) List(context.Context, string, string, bool) ([]Object, error) { return nil, errReadOnly() }

func (web) Create(context.Context, string) (Writer, error) { return nil, errReadOnly() }

func (web) Remove(context.Context, string) error { return errReadOnly() }
