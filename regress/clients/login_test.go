//go:build clients

package clients

import (
	"crypto/tls"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/certificate"
	"github.com/gpgo/gpgo/regress/rig"
)

func TestLibpqLogsIn(t *testing.T) {
	dir := t.TempDir()
	own, err := certificate.Keep(dir, "")
	must(t, err)
	server, err := gpgo.Start(gpgo.Config{TLS: &tls.Config{Certificates: []tls.Certificate{own}}})
	must(t, err)
	defer server.Close()
	logIn := func(settings, password string) {
		psql := exec.CommandContext(t.Context(), filepath.Join(os.Getenv("PG_BIN"), "psql"), "-Xwc", "select",
			fmt.Sprintf("port=%d user=postgres %s", server.Addr().Port, settings))
		psql.Env = append(os.Environ(), "PGPASSWORD="+password)
		if output, err := psql.CombinedOutput(); err != nil {
			t.Errorf("%s with %+q: %v\n%s", settings, password, err, output)
		}
	}
	logIn("host=/tmp", "")
	logIn("host=127.0.0.1", "")
	admin := rig.Connect(t, server.URL())
	for _, password := range []string{"plain", "a\u200bb", "a\u1806b", "a\u0340", "\U0001F100", "\u00ad", "e" + strings.Repeat("\u0301\u0323", 20)} {
		_, err := admin.Exec(t.Context(), "alter role postgres password '"+password+"'")
		must(t, err)
		logIn("host=/tmp", password)
		logIn("host=localhost channel_binding=require sslmode=verify-full sslrootcert="+filepath.Join(dir, certificate.File), password)
	}
}
