package gpgo_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/internal/peer"
	"github.com/gpgo/gpgo/regress/rig"
)

// refusal logs in, and returns the SQLSTATE with which that fails, if it does. Dial may be nil.
func refusal(t *testing.T, server *gpgo.Server, dial pgconn.DialFunc, settings string) string {
	t.Helper()
	config, err := pgconn.ParseConfig(fmt.Sprintf("host=127.0.0.1 port=%d dbname=postgres user=postgres %s", server.Addr().Port, settings))
	rig.Must(t, err)
	if dial != nil {
		config.DialFunc = dial
	}
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refused.Code
	}
	rig.Must(t, err)
	rig.Must(t, conn.Close(t.Context()))
	return ""
}

func TestOnlyTheOwnerNeedsNoPassword(t *testing.T) {
	stranger := rig.DialAsStranger(t)
	for _, host := range []string{"127.0.0.1", "::1", "/tmp"} {
		t.Run(host, func(t *testing.T) {
			server, err := gpgo.Start(gpgo.Config{Listen: strings.TrimPrefix(host, "/tmp")})
			if err != nil && host == "::1" {
				t.Skip(err)
			}
			rig.Must(t, err)
			defer server.Close()
			connect(t, server.URL(), "create user open; create user guarded password 'secret'")
			for settings, want := range map[string][2]string{
				"user=postgres":                {"", "28P01"},
				"user=open":                    {"", "28P01"},
				"user=open password=any":       {"", "28P01"},
				"user=absent":                  {"28000", "28P01"},
				"user=guarded":                 {"28P01", "28P01"},
				"user=guarded password=secret": {"", ""},
			} {
				if !peer.KnowsTCP() && host != "/tmp" {
					t.Skip("this kernel lacks sock_diag")
				}
				settings += " host=" + host
				if got := [2]string{refusal(t, server, nil, settings), refusal(t, server, stranger, settings)}; got != want {
					t.Errorf("%s: the owner and a stranger got %q, want %q", settings, got, want)
				}
			}
		})
	}
}

func TestOwnerPasswordWhereTheKernelCannotSay(t *testing.T) {
	stranger := rig.DialAsStranger(t)
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	defer func(real func() bool) { peer.KnowsTCP = real }(peer.KnowsTCP)
	peer.KnowsTCP = func() bool { return false }
	for range 2 {
		server := start(t, gpgo.Config{})
		connect(t, server.URL(), "create user guarded password 'secret'")
		kept, err := password.ReadOwner()
		rig.Must(t, err)
		if !strings.Contains(server.URL(), kept) {
			t.Errorf("%s lacks the password", server.URL())
		}
		for settings, want := range map[string]string{"": "28P01", "password=wrong": "28P01", "password=" + kept: "", "user=guarded password=" + kept: "28P01"} {
			if got := refusal(t, server, stranger, settings); got != want {
				t.Errorf("%s: got %q, want %q", settings, got, want)
			}
		}
	}
}

func TestSocketDirectories(t *testing.T) {
	first := start(t, gpgo.Config{})
	port := first.Addr().Port
	if !slices.Contains(first.SocketDirs(), "/tmp") {
		t.Fatalf("sockets in %v", first.SocketDirs())
	}
	second := start(t, gpgo.Config{Listen: "127.0.0.2", Port: port})
	if dirs := second.SocketDirs(); dirs != nil {
		t.Errorf("a second server on the port took %v", dirs)
	}
	rig.Must(t, second.Close())
	if got := refusal(t, first, nil, "host=/tmp"); got != "" {
		t.Errorf("the first server's socket gives %s", got)
	}
	for _, dir := range []string{"/tmp", filepath.Join(t.TempDir(), "missing")} {
		if _, err := gpgo.Start(gpgo.Config{Listen: "127.0.0.2", Port: port, SocketDirs: []string{dir}}); err == nil || !strings.Contains(err.Error(), dir) {
			t.Errorf("asked for %s, got %v", dir, err)
		}
	}
	rig.Must(t, first.Close())
	if left, _ := filepath.Glob(fmt.Sprintf("/tmp/.s.PGSQL.%d*", port)); left != nil {
		t.Errorf("left %v", left)
	}
}

func TestTLSBeyondLoopback(t *testing.T) {
	rig.InPrivateNetwork(t, func() {
		config := gpgo.Config{Dir: t.TempDir(), Listen: "0.0.0.0", Password: "secret", SocketDirs: []string{}}
		var fingerprints []string
		for _, plaintext := range []string{"28000", ""} {
			config.AllowPlaintext = plaintext == ""
			server := start(t, config)
			connect(t, server.URL(), "drop user if exists open; create user open")
			fingerprints = append(fingerprints, server.Fingerprint())
			for settings, want := range map[string]string{
				"sslmode=disable":                                                            plaintext,
				"sslmode=disable host=127.0.0.1":                                             "",
				"sslmode=require channel_binding=require":                                    "",
				"sslmode=require channel_binding=disable user=open":                          "28P01",
				"sslmode=require password=wrong":                                             "28P01",
				"sslmode=verify-full sslrootcert=" + filepath.Join(config.Dir, "server.crt"): "",
			} {
				if got := refusal(t, server, nil, "password=secret host="+rig.RemoteHost+" "+settings); got != want {
					t.Errorf("%s: got %q, want %q", settings, got, want)
				}
			}
			rig.Must(t, server.Close())
		}
		if fingerprints[0] == "" || fingerprints[0] != fingerprints[1] {
			t.Errorf("the two starts have fingerprints %q", fingerprints)
		}
		if key, err := os.Stat(filepath.Join(config.Dir, "server.key")); err != nil || key.Mode() != 0o600 {
			t.Errorf("the key is %v, %v", key, err)
		}
	})
}

func TestMetricsBeyondLoopback(t *testing.T) {
	rig.InPrivateNetwork(t, func() {
		for _, plaintext := range []int{http.StatusForbidden, http.StatusOK} {
			dir := t.TempDir()
			server := start(t, gpgo.Config{Dir: dir, Metrics: ":9187", AllowPlaintext: plaintext == http.StatusOK, SocketDirs: []string{}})
			admin := connect(t, server.URL(), `create user watcher password 'secret'; create role idle password 'secret';
				create user old password 'secret' valid until '2001-01-01'`)
			var verifier string
			rig.Must(t, admin.QueryRow(t.Context(), "select rolpassword from pg_authid where rolname = 'watcher'").Scan(&verifier))
			trusted, err := os.ReadFile(filepath.Join(dir, "server.crt"))
			rig.Must(t, err)
			roots := x509.NewCertPool()
			roots.AppendCertsFromPEM(trusted)
			client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
			remote := net.JoinHostPort(rig.RemoteHost, "9187")
			for _, c := range []struct {
				url, role, password string
				want                int
			}{
				{"http://127.0.0.1:9187/metrics", "", "", http.StatusOK},
				{"http://" + remote + "/health", "", "", http.StatusOK},
				{"http://" + remote + "/metrics", "watcher", "secret", plaintext},
				{"https://" + remote + "/metrics", "watcher", "secret", http.StatusOK},
				{"https://" + remote + "/metrics", "", "", http.StatusUnauthorized},
				{"https://" + remote + "/metrics", "watcher", "wrong", http.StatusUnauthorized},
				{"https://" + remote + "/metrics", "watcher", verifier, http.StatusUnauthorized},
				{"https://" + remote + "/metrics", "postgres", "", http.StatusUnauthorized},
				{"https://" + remote + "/metrics", "idle", "secret", http.StatusUnauthorized},
				{"https://" + remote + "/metrics", "old", "secret", http.StatusUnauthorized},
			} {
				request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, c.url, nil)
				rig.Must(t, err)
				if c.role != "" {
					request.SetBasicAuth(c.role, c.password)
				}
				response, err := client.Do(request)
				rig.Must(t, err)
				response.Body.Close()
				if response.StatusCode != c.want {
					t.Errorf("%s as %q with %q: got %d, want %d", c.url, c.role, c.password, response.StatusCode, c.want)
				}
			}
			rig.Must(t, server.Close())
		}
	})
}
