package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
)

func runCommand(ctx context.Context, out io.Writer, args ...string) error {
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(out)
	root.SetErr(io.Discard)
	return root.ExecuteContext(ctx)
}

func mustSucceed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func dialURL(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	mustSucceed(t, err)
	return conn
}

func TestServeRefusals(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	mustSucceed(t, err)
	defer taken.Close()
	for flags, want := range map[string]string{
		"--memory-limit=lots": "expected a size", "--memory-limit=1MB": "at least 64 MB", "--segments=0": "at least 1", "--tls-key=k": "go together",
		fmt.Sprint("--port=", taken.Addr().(*net.TCPAddr).Port): "address already in use",
	} {
		err := runCommand(t.Context(), io.Discard, "serve", "--port=0", "--data", t.TempDir(), flags)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", flags, err, want)
		}
	}
}

func TestServeWithMetricsAndEnvironment(t *testing.T) {
	free, err := net.Listen("tcp", "127.0.0.1:0")
	mustSucceed(t, err)
	mustSucceed(t, free.Close())
	t.Setenv("GPGO_SEGMENTS", "5")
	t.Setenv("GPGO_METRICS", free.Addr().String())
	ctx, stop := context.WithCancel(t.Context())
	output, writer := io.Pipe()
	ended := make(chan error)
	go func() {
		err := runCommand(ctx, writer, "serve", "--port=0", "--data", t.TempDir())
		writer.Close()
		ended <- err
	}()
	var url string
	for lines := bufio.NewScanner(output); url == "" && lines.Scan(); {
		_, url, _ = strings.Cut(lines.Text(), "psql ")
	}
	conn := dialURL(t, url)
	_, err = conn.Exec(ctx, "create table t as select generate_series(1, 1000) as a")
	mustSucceed(t, err)
	var segments, rows int
	mustSucceed(t, conn.QueryRow(ctx, "select count(*), sum(rows) from gpgo_segment_sizes where relname = 't' and rows > 0 and skew < 1.2").Scan(&segments, &rows))
	if segments != 5 || rows != 1000 {
		t.Errorf("got %d rows on %d segments", rows, segments)
	}
	if _, err := conn.Exec(ctx, "select 1 / (a - 7) from t"); err == nil {
		t.Error("no division by zero")
	}
	for path, want := range map[string]string{"/health": "ok", "/metrics": `gpgo_errors_total{sqlstate="22012"}`} {
		response, err := http.Get("http://" + free.Addr().String() + path)
		mustSucceed(t, err)
		body, _ := io.ReadAll(response.Body)
		if response.Body.Close(); !strings.Contains(string(body), want) {
			t.Errorf("%s lacks %s", path, want)
		}
	}
	stop()
	mustSucceed(t, <-ended)
}

func TestBackupBesideTransfers(t *testing.T) {
	server, err := gpgo.Start(gpgo.Config{Segments: 3})
	mustSucceed(t, err)
	defer server.Close()
	_, err = dialURL(t, server.URL()).Exec(t.Context(), `create table accounts (id int primary key, balance int);
		insert into accounts select g, 100 from generate_series(0, 9999) g; create user plain`)
	mustSucceed(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop()
	for _, sql := range []string{
		"update accounts set balance = balance - 1 where id = %d; update accounts set balance = balance + 1 where id = %[1]d + 1",
		"update accounts set balance = balance + case id when %d + 5000 then -7 else 7 end where id in (%[1]d + 5000, 9999)",
		"vacuum /* %d */",
	} {
		conn := dialURL(t, server.URL())
		writers.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				if _, err := conn.Exec(t.Context(), fmt.Sprintf(sql, i%4000)); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	dir := ""
	for range 3 {
		dir = filepath.Join(t.TempDir(), "copy")
		mustSucceed(t, runCommand(ctx, io.Discard, "backup", dir, "--dsn", server.URL()))
		mustSucceed(t, runCommand(ctx, io.Discard, "check", "--data", dir))
		restored, err := gpgo.Start(gpgo.Config{Dir: dir})
		mustSucceed(t, err)
		var total int
		mustSucceed(t, dialURL(t, restored.URL()).QueryRow(ctx, "select sum(balance) from accounts").Scan(&total))
		if mustSucceed(t, restored.Close()); total != 100*10_000 {
			t.Errorf("the backup holds %d", total)
		}
	}
	if err := runCommand(ctx, io.Discard, "backup", dir, "--dsn", server.URL()); err == nil || !strings.Contains(err.Error(), "not empty") {
		t.Errorf("backup over another: %v", err)
	}
	dir += "2"
	if err := runCommand(ctx, io.Discard, "backup", dir, "--dsn", server.URL()+"?user=plain"); err == nil || !strings.Contains(err.Error(), "42501") {
		t.Errorf("backup by a plain user: %v", err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a failed backup has left its directory")
	}
}
