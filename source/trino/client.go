// Package trino runs queries on a Trino cluster, and makes batches of their rows.
//
// It speaks Trino's HTTP protocol itself: the usual driver boxes every value, and cuts
// times and decimals to Go's types. Credentials go only to the address that the server's options name.
//
// This package is part of the engine's inside and has no stable API.
package trino

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/jsondoc"
)

// Cluster says where a coordinator is, and who asks.
type Cluster struct {
	// Name is the server's, for messages.
	Name            string
	URL             *url.URL
	Catalog, Schema string
	// At most one of Password and Token is set.
	User, Password, Token string
	// RootCertificate is the path of a PEM file to trust, in place of the system's.
	RootCertificate string
}

// page is one response to a statement.
type page struct {
	NextURI string `json:"nextUri"`
	Columns []struct{ Name, Type string }
	// Data is an array of rows, which are arrays.
	Data  json.RawMessage
	Error *failure
}

type failure struct {
	Message, ErrorName, ErrorType string
}

// statement is one that has been, or is about to be, submitted.
type statement struct {
	*Cluster
	client *http.Client
	// sql is empty once it has been submitted. next is then where its next page is, until there is none.
	sql, next string
	// prepared is what Trino has sent of a PREPARE, and wants back with each statement that uses it.
	prepared string
}

const (
	// requestTimeout bounds one request. Trino answers each within seconds, however long its query runs.
	requestTimeout = 2 * time.Minute
	// maxPageBytes is far above the 16 MB that Trino sends at a time, unless a row is longer.
	maxPageBytes = 256 << 20
)

func (c *Cluster) newStatement(sql string) (*statement, error) {
	if (c.Password != "" || c.Token != "") && c.URL.Scheme != "https" {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `server "%s" needs a URL with https://, since the user mapping has a password or a token`, c.Name)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if c.RootCertificate != "" {
		roots := x509.NewCertPool()
		if text, err := os.ReadFile(c.RootCertificate); err != nil || !roots.AppendCertsFromPEM(text) {
			return nil, pgerr.New(pgerr.IOError, `could not read a certificate from the sslrootcert of server "%s"`, c.Name)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &statement{Cluster: c, sql: sql, client: &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: noRedirects}}, nil
}

func (s *statement) send(ctx context.Context, method, address, body string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	for name, value := range map[string]string{
		"User": s.User, "Catalog": s.Catalog, "Schema": s.Schema, "Prepared-Statement": s.prepared, "Source": "gpgo",
		// Trino writes a moment as the clock of its zone shows it, which in most zones is ambiguous once a year.
		"Time-Zone": "UTC", "Client-Capabilities": "PARAMETRIC_DATETIME",
	} {
		if value != "" {
			request.Header.Set("X-Trino-"+name, value)
		}
	}
	if s.Token != "" {
		request.Header.Set("Authorization", "Bearer "+s.Token)
	} else if s.Password != "" {
		request.SetBasicAuth(s.User, s.Password)
	}
	return s.client.Do(request)
}

// busy are the statuses with which the coordinator, or a proxy before it, asks for a request again.
var busy = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

// exchange returns a response with its content. For a while, it repeats a request that was turned away,
// and one for a page that was cut off. A statement is never submitted again on a mere doubt.
func (s *statement) exchange(ctx context.Context, method, address, body string) (*http.Response, []byte, error) {
	const longestPause = 10 * time.Second
	for pause := 50 * time.Millisecond; ; pause *= 2 {
		var content []byte
		response, err := s.send(ctx, method, address, body)
		if err == nil {
			content, err = io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
			_ = response.Body.Close()
		}
		wait := pause
		retry := err != nil && method == http.MethodGet && !os.IsTimeout(err)
		if err == nil && slices.Contains(busy, response.StatusCode) {
			seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // or it asks for no pause
			wait = max(pause, min(time.Duration(seconds)*time.Second, requestTimeout))
			retry = true
		}
		if !retry || pause > longestPause {
			return response, content, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, nil, context.Cause(ctx)
		}
	}
}

// nextPage returns nil after the last.
func (s *statement) nextPage(ctx context.Context) (*page, error) {
	method, address, body := http.MethodGet, s.next, s.sql
	if s.sql != "" {
		method = http.MethodPost
		address = s.URL.JoinPath("v1", "statement").String()
		s.sql = ""
	} else if address == "" {
		return nil, nil
	}
	response, content, err := s.exchange(ctx, method, address, body)
	if err != nil {
		return nil, s.errUnreachable(ctx, err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, s.errStatus(response, content)
	}
	s.prepared = cmp.Or(response.Header.Get("X-Trino-Added-Prepare"), s.prepared)
	p := new(page)
	if err := json.Unmarshal(content, p); err != nil {
		return nil, s.errUnreachable(ctx, err)
	}
	if s.next, err = s.own(p.NextURI); err != nil {
		return nil, s.errUnreachable(ctx, err)
	}
	if p.Error != nil {
		return nil, s.errQuery(p.Error)
	}
	return p, nil
}

// own returns an address of Trino's, which may be empty, at the cluster's own host. Behind a proxy it may name another.
func (s *statement) own(address string) (string, error) {
	u, err := url.Parse(address)
	if err != nil || address == "" {
		return "", err
	}
	u.Scheme, u.Host = s.URL.Scheme, s.URL.Host
	return u.String(), nil
}

// close cancels the statement if it has not ended. Should that fail, Trino gives up a query that nobody asks about.
func (s *statement) close() {
	if s.next != "" {
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if response, err := s.send(ctx, http.MethodDelete, s.next, ""); err == nil {
			_ = response.Body.Close()
		}
		s.next = ""
	}
	s.client.CloseIdleConnections()
}

// run submits another text, and returns all its rows.
func (s *statement) run(ctx context.Context, sql string) (rows []jsondoc.Doc, _ error) {
	s.sql = sql
	for {
		p, err := s.nextPage(ctx)
		if p == nil {
			return rows, err
		}
		rows = append(rows, p.rows()...)
	}
}

func (p *page) rows() []jsondoc.Doc {
	if data := jsondoc.Of(p.Data); len(p.Data) > 0 && data.Kind() == jsondoc.Array {
		return slices.Collect(data.Elements())
	}
	return nil
}
