package wire_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
)

func TestPasswordsAndTLS(t *testing.T) {
	// The test server of net/http is only here for its certificate.
	https := httptest.NewTLSServer(nil)
	https.Close()
	roots := x509.NewCertPool()
	roots.AddCert(https.Certificate())
	var log lockedBuffer
	server := start(t, gpgo.Config{
		Password: "first sëcret", TLS: &tls.Config{Certificates: https.TLS.Certificates}, Logger: slog.New(slog.NewTextHandler(&log, nil)),
	})
	login := func(user, password, sql string) (code string) {
		config, err := pgx.ParseConfig(server.URL() + "?sslmode=require")
		if err != nil {
			t.Fatal(err)
		}
		config.User, config.Password, config.TLSConfig = user, password, &tls.Config{RootCAs: roots, ServerName: "127.0.0.1"}
		conn, err := pgx.ConnectConfig(t.Context(), config)
		if err == nil {
			defer conn.Close(t.Context())
			_, err = conn.Exec(t.Context(), sql)
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
			return refusal.Code
		} else if err != nil {
			t.Fatal(err)
		}
		return ""
	}
	for _, c := range []struct{ user, password, sql, code string }{
		{"postgres", "", "", "28P01"},
		{"postgres", "wrong secret", "", "28P01"},
		{"postgres", "first sëcret", `create user a password 'a secret'; create user open; create role idle password 'a secret';
			create user old password 'a secret' valid until '2001-01-01'; alter role a set search_path = mine`, ""},
		{"open", "", "alter role a password 'stolen secret'", "42501"},
		{"open", "", "table pg_authid", "42501"},
		{"idle", "a secret", "", "28000"},
		{"old", "a secret", "", "28P01"},
		{"a", "a secret", "select 1 / (current_setting('search_path') = 'mine')::int; alter role a password 'new secret'", ""},
		{"a", "a secret", "", "28P01"},
		{"a", "new secret", "select 1 / count(*) from pg_stat_ssl where pid = pg_backend_pid() and ssl and version = 'TLSv1.3'", ""},
		{"a", "new secret", "set role postgres", "42501"},
		{"a", "new secret", "set session authorization postgres", "42501"},
		{"a", "new secret", "select gpgo_backup()", "42501"},
	} {
		if got := login(c.user, c.password, c.sql); got != c.code {
			t.Errorf("%s with %q running %q: got %q, want %q", c.user, c.password, c.sql, got, c.code)
		}
	}
	if text := log.take(); strings.Contains(text, "cret") || !strings.Contains(text, "authentication failed") {
		t.Errorf("the log must tell of failures and hold no password:\n%s", text)
	}
}
