package main

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/password"
)

func TestCommandsLogInWithAnyPassword(t *testing.T) {
	server, err := gpgo.Start(gpgo.Config{})
	mustSucceed(t, err)
	defer server.Close()
	admin := dialURL(t, server.URL())
	logInAs := func(stored, typed string) {
		_, err := admin.Exec(t.Context(), "alter role postgres password '"+stored+"'")
		mustSucceed(t, err)
		t.Setenv("PGPASSWORD", typed)
		for _, command := range [][]string{{"sql", "-c", "select"}, {"backup", filepath.Join(t.TempDir(), "copy")}} {
			if err := runCommand(t.Context(), io.Discard, append(command, "--dsn", fmt.Sprint("port=", server.Addr().Port))...); err != nil {
				t.Errorf("%s with %+q: %v", command[0], typed, err)
			}
		}
	}
	for _, secret := range []string{"a\u200bb", "a\u1806b", "a\u0340", "\U0001F100", "\u00ad", "\ufb01n", "\u05d0\u00a0a", strings.Repeat("a", 62) + "\u0340"} {
		logInAs(secret, secret)
	}
	// Format 1 normalized this password, which libpq does not.
	logInAs("\u00e0", "a\u0340")
}

func TestCommandsFindTheOwnerPassword(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	kept, err := password.KeepOwner()
	mustSucceed(t, err)
	server, err := gpgo.Start(gpgo.Config{Password: kept})
	mustSucceed(t, err)
	defer server.Close()
	config, err := clientConfig(fmt.Sprint("port=", server.Addr().Port))
	mustSucceed(t, err)
	conn, err := logIn(t.Context(), config, pgconn.ConnectConfig)
	mustSucceed(t, err)
	mustSucceed(t, conn.Close(t.Context()))
}
