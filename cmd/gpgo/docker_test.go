//go:build linux

package main

import (
	"bufio"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Under the name gpgo, the tests' program is the command.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "gpgo" {
		main()
		return
	}
	m.Run()
}

// container stands in for the image's folders and variables.
type container struct {
	*testing.T
	dir  string
	port int
}

func newContainer(t *testing.T, scripts map[string]string) container {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	mustSucceed(t, err)
	mustSucceed(t, free.Close())
	c := container{t, t.TempDir(), free.Addr().(*net.TCPAddr).Port}
	self, err := os.Executable()
	mustSucceed(t, err)
	mustSucceed(t, os.Symlink(self, filepath.Join(c.dir, "gpgo")))
	mustSucceed(t, os.Mkdir(filepath.Join(c.dir, "init"), 0o700))
	for name, text := range scripts {
		mustSucceed(t, os.WriteFile(filepath.Join(c.dir, "init", name), []byte(text), 0o600))
	}
	return c
}

// run calls use if the entry point comes to serve, and returns what it wrote to standard error.
func (c container) run(use func(), variables ...string) string {
	process := exec.CommandContext(c.Context(), "./docker-entrypoint.sh", "--segments", "3")
	process.Env = append([]string{
		"PATH=" + c.dir + ":" + os.Getenv("PATH"), "PGDATA=" + c.dir + "/data", fmt.Sprint("PGPORT=", c.port),
		"GPGO_INIT_DIR=" + c.dir + "/init", "GPGO_SOCKET_DIR=" + c.dir,
	}, variables...)
	var log strings.Builder
	process.Stderr = &log
	out, err := process.StdoutPipe()
	mustSucceed(c.T, err)
	mustSucceed(c.T, process.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "Connect with") {
			use()
			mustSucceed(c.T, process.Process.Signal(syscall.SIGTERM))
		}
	}
	if err := process.Wait(); err != nil {
		return "failed: " + log.String()
	}
	return log.String()
}

func TestImageInitializesItsVolumeOnce(t *testing.T) {
	const user, password = `o"neil`, `it's $a \secret, &`
	c := newContainer(t, map[string]string{
		"1.sql": "CREATE TABLE steps AS SELECT 'first' AS step;",
		"2.sh":  `gpgo sql -c "INSERT INTO steps VALUES ('second')"`,
	})
	config, err := pgx.ParseConfig(fmt.Sprint("host=127.0.0.1 dbname=shop port=", c.port))
	mustSucceed(t, err)
	config.User, config.Password = user, password
	for range 2 {
		var got string
		log := c.run(func() {
			conn, err := pgx.ConnectConfig(t.Context(), config)
			mustSucceed(t, err)
			defer conn.Close(t.Context())
			const query = "SELECT string_agg(step, ' ' ORDER BY step) || ' ' || current_setting('gpgo.segments') FROM steps"
			mustSucceed(t, conn.QueryRow(t.Context(), query).Scan(&got))
		}, "POSTGRES_USER="+user, "POSTGRES_PASSWORD="+password, "POSTGRES_DB=shop")
		if want := "first second 3"; got != want {
			t.Fatalf("got %q, want %q\n%s", got, want, log)
		}
	}
}

func TestImageRefusesToStart(t *testing.T) {
	c := newContainer(t, map[string]string{"1.sql": "SELECT 1 / 0;", "2.sql": "SELECT 1;"})
	for _, step := range []struct{ variables, want string }{
		{"", "set POSTGRES_PASSWORD"},
		{"POSTGRES_HOST_AUTH_METHOD=trust", "can only be scram-sha-256"},
		{"POSTGRES_PASSWORD=a POSTGRES_PASSWORD_FILE=b", "not both"},
		{"POSTGRES_PASSWORD=a", "division by zero"},
		{"POSTGRES_PASSWORD=a", "did not finish"},
	} {
		log := c.run(func() {}, strings.Fields(step.variables)...)
		if !strings.HasPrefix(log, "failed") || !strings.Contains(log, step.want) {
			t.Errorf("with %q, want a failure with %q, got %s", step.variables, step.want, log)
		}
	}
}
