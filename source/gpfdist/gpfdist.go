// Package gpfdist is a client of Greenplum's file server, which speaks HTTP with headers and frames of its own.
//
// The server gives each block of rows to one of the segments that ask. gpgo asks once, as a
// cluster of one, and shares out the rows itself. Errors are *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package gpfdist

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Scheme is that of a server's locations.
const Scheme = "gpfdist"

const defaultPort = "8080"

// session is one pass over a location. Requests of another get a pass of their own.
type session struct {
	location, id string
	url          *url.URL
}

func newSession(location string) (*session, error) {
	_, rest, _ := strings.Cut(location, "://")
	host, path, _ := strings.Cut(rest, "/")
	u, err := url.Parse("http://" + host)
	if err != nil || u.Hostname() == "" || u.User != nil {
		return nil, pgerr.New(pgerr.InvalidName, "a location of gpfdist must have the form gpfdist://HOST:PORT/PATH")
	}
	if u.Port() == "" {
		u.Host += ":" + defaultPort
	}
	path, transform, _ := strings.Cut(path, "#")
	if transform != "" {
		return nil, pgerr.Unsupported("a transformation in a location of gpfdist")
	}
	// The server takes the path as it stands, wildcards and all.
	u.Opaque = "/" + strings.ReplaceAll(strings.TrimLeft(path, "/"), " ", "%20")
	if strings.ContainsFunc(path, unicode.IsControl) {
		return nil, pgerr.New(pgerr.InvalidName, "a location of gpfdist cannot have a control character")
	}
	return &session{location: location, url: u, id: fmt.Sprintf("%d-%010d", time.Now().Unix(), rand.Uint32())}, nil
}

// CheckLocation refuses a location that no request could be made for.
func CheckLocation(location string) error {
	_, err := newSession(location)
	return err
}

// request returns a response that succeeded.
func (s *session) request(ctx context.Context, method string, body io.Reader, headers map[string]string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.url.Host, body)
	if err != nil {
		return nil, pgerr.New(pgerr.InvalidName, `"%s" is not a valid URL`, s.location)
	}
	request.URL = s.url
	// The server heeds the case of these names, which Header.Set would change.
	request.Header = http.Header{
		"X-GP-XID": {s.id}, "X-GP-CID": {"0"}, "X-GP-SN": {"0"}, "X-GP-SEGMENT-ID": {"0"}, "X-GP-SEGMENT-COUNT": {"1"},
	}
	for name, value := range headers {
		request.Header[name] = []string{value}
	}
	request.Close = true // as the server does after each response
	response, err := objstore.Transport.RoundTrip(request)
	if err != nil {
		return nil, s.failure(ctx, err)
	}
	if response.StatusCode == http.StatusOK {
		return response, nil
	}
	_ = response.Body.Close() // only the status counts
	code := pgerr.IOError
	if response.StatusCode == http.StatusNotFound {
		code = pgerr.UndefinedFile
	}
	return nil, pgerr.New(code, `gpfdist answered %s for "%s"`, printable(response.Status), s.location)
}

func (s *session) failure(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return pgerr.New(pgerr.IOError, `gpfdist closed the connection before the end of "%s"`, s.location)
	}
	return pgerr.New(pgerr.IOError, `could not reach "%s": %w`, s.location, err)
}

func printable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "?")
}
