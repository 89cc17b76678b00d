package crash

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// awaitExit waits for the server to end by itself, and returns how it did.
func (b *bank) awaitExit() error {
	late := time.AfterFunc(time.Minute, func() { _ = b.server.Process.Kill() })
	err := b.server.Wait()
	if !late.Stop() {
		b.t.Fatalf("the server did not exit:\n%.2000s", &b.log)
	}
	const mostLines = 20
	if strings.Count(b.log.String(), "\n") > mostLines {
		b.t.Fatalf("the server flooded its log:\n%.4000s", &b.log)
	}
	return err
}

func (b *bank) terminate() {
	b.must(b.server.Process.Signal(syscall.SIGTERM))
	b.must(b.awaitExit())
}

func (b *bank) exec(conn *pgx.Conn, sql string) error {
	_, err := conn.Exec(b.t.Context(), sql)
	return err
}

func (b *bank) expectNotes(conn *pgx.Conn, want int) {
	var got int
	b.must(conn.QueryRow(b.t.Context(), "select count(*) from note").Scan(&got))
	if got != want {
		b.t.Fatalf("%d rows, want %d", got, want)
	}
}

const insertNote = "insert into note values (repeat('x', 50000))"

func sqlState(err error) string {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code
	}
	return fmt.Sprint(err)
}

func TestNoDescriptorsLeft(t *testing.T) {
	b, conn := openBank(t)
	b.must(b.exec(conn, "create table note (body text)"))
	b.terminate()
	limited := filepath.Join(t.TempDir(), "limited")
	b.must(os.WriteFile(limited, fmt.Appendf(nil, "#!/bin/sh\nulimit -n 40\nexec '%s' \"$@\"\n", b.binary), 0o700))
	b.binary = limited

	conn = b.start(2)
	for range 60 {
		idle, err := net.Dial("tcp", conn.PgConn().Conn().RemoteAddr().String())
		b.must(err)
		t.Cleanup(func() { _ = idle.Close() })
	}
	committed := 0
	for range 400 {
		if err := b.exec(conn, insertNote); err == nil {
			committed++
		} else if sqlState(err) != "53000" {
			t.Fatal(err)
		}
	}
	b.terminate()
	if !strings.Contains(b.log.String(), syscall.EMFILE.Error()) {
		t.Errorf("the log does not name the cause:\n%s", &b.log)
	}
	b.expectNotes(b.start(2), committed)
	b.terminate()
}

func TestCopyCannotOverwriteTheDataDirectory(t *testing.T) {
	b, conn := openBank(t)
	link := filepath.Join(t.TempDir(), "link")
	b.must(os.Symlink(filepath.Join(b.dir, "log"), link))
	for _, path := range []string{b.dir + "/FORMAT", b.dir + "/data/new", link + "/LOCK", link + "/../new"} {
		if err := b.exec(conn, fmt.Sprintf("copy account to '%s'", path)); sqlState(err) != "42501" {
			t.Errorf("%s gave %v", path, err)
		}
	}
	b.must(b.exec(conn, fmt.Sprintf("copy account to '%s/../beside'", b.dir)))
	b.terminate()
}
