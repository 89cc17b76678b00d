//go:build sqlsmith

package sqlsmith

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var (
	duration = flag.Duration("for", time.Minute, "how long to run")
	seed     = flag.Int("seed", 1, "SQLsmith's seed")
)

// A statement that has not heeded its timeout after patience counts as hanging.
const timeout, patience = "500ms", 30 * time.Second

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// statements starts SQLsmith, which reads the catalogs and then only prints.
func statements(t *testing.T, url string) *bufio.Scanner {
	smith := exec.CommandContext(t.Context(), "sqlsmith", "--dry-run", "--target="+url, fmt.Sprint("--seed=", *seed))
	var complaints bytes.Buffer
	smith.Stderr = &complaints
	output, err := smith.StdoutPipe()
	must(t, err)
	must(t, smith.Start())
	t.Cleanup(func() {
		if _ = smith.Wait(); smith.ProcessState.Exited() { // rather than killed by the test's end
			t.Errorf("sqlsmith stopped:\n%s", &complaints)
		}
	})
	scanner := bufio.NewScanner(output)
	scanner.Buffer(nil, 64<<20)
	scanner.Split(func(data []byte, _ bool) (int, []byte, error) {
		if statement, _, ok := bytes.Cut(data, []byte(";\n")); ok {
			return len(statement) + 2, statement, nil
		}
		return 0, nil, nil
	})
	return scanner
}

// try runs a statement and rolls it back. It returns the server's refusal, if there is one.
func try(t *testing.T, conn *pgconn.PgConn, sql string) *pgconn.PgError {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	err := conn.Exec(ctx, "begin; set local statement_timeout = '"+timeout+"';\n"+sql).Close()
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	if err != nil && !refused {
		t.Fatalf("%v\n%s", err, sql)
	}
	_ = conn.Exec(ctx, "rollback").Close() // the statement may have ended its own session
	return refusal
}

func TestSQLsmith(t *testing.T) {
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	server, err := gpgo.Start(gpgo.Config{Segments: 3, MemoryLimit: 512 << 20, Logger: log})
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	conn, err := pgconn.Connect(t.Context(), server.URL())
	must(t, err)
	schema, err := os.ReadFile("schema.sql")
	must(t, err)
	must(t, conn.Exec(t.Context(), string(schema)).Close())

	last := filepath.Join(t.TempDir(), "last.sql")
	t.Log("after a crash, its statement is in", last)
	outcomes, shortest := map[string]int{}, map[string]string{}
	for source, end := statements(t, server.URL()), time.Now().Add(*duration); time.Now().Before(end) && source.Scan(); {
		sql := source.Text()
		must(t, os.WriteFile(last, source.Bytes(), 0o600))
		refusal := try(t, conn, sql)
		if refusal == nil {
			outcomes["00000"]++
			continue
		}
		outcomes[refusal.Code]++
		if known := shortest[refusal.Message]; refusal.Code == string(pgerr.InternalError) && (known == "" || len(sql) < len(known)) {
			shortest[refusal.Message] = sql
		}
		if conn.IsClosed() {
			conn, err = pgconn.Connect(t.Context(), server.URL())
			must(t, err)
		}
	}
	t.Log("statements by SQLSTATE:", outcomes)
	for _, message := range slices.Sorted(maps.Keys(shortest)) {
		t.Errorf("%s\n%s;", message, shortest[message])
	}
}
