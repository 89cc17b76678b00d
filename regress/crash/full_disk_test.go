//go:build mount

package crash

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// fillUp writes to a file until its file system has no room for another byte.
func (b *bank) fillUp(path string) {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	b.must(err)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = f.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		b.t.Fatal(err)
	}
	b.must(f.Close())
}

func TestFullFileSystem(t *testing.T) {
	b, _ := openBank(t)
	b.terminate()
	mount := t.TempDir()
	b.must(syscall.Mount("tmpfs", mount, "tmpfs", 0, "size=128m"))
	t.Cleanup(func() { b.must(syscall.Unmount(mount, syscall.MNT_DETACH)) })
	filler := filepath.Join(mount, "filler")
	b.dir = filepath.Join(mount, "data")

	// While serving, rows are refused, and reads and SIGTERM work.
	conn := b.start(2)
	b.must(b.exec(conn, "create table note (body text);"+insertNote))
	b.fillUp(filler)
	if err := b.exec(conn, insertNote); sqlState(err) != "53100" {
		t.Errorf("an insert gave %v", err)
	}
	b.expectNotes(conn, 1)
	b.terminate()

	// With nothing to give up, start-up ends with the cause.
	b.must(os.RemoveAll(filepath.Join(b.dir, "RESERVE")))
	b.fillUp(filler)
	b.log.Reset()
	b.server = exec.CommandContext(t.Context(), b.binary, "serve", "--data", b.dir, "--port", "0")
	b.server.Stderr = &b.log
	b.must(b.server.Start())
	if b.awaitExit() == nil || !strings.Contains(b.log.String(), syscall.ENOSPC.Error()) {
		t.Errorf("start-up logged:\n%s", &b.log)
	}

	// Commits without rows go on until the log itself is full, and then the server stops.
	b.must(os.Remove(filler))
	conn = b.start(2)
	b.must(b.exec(conn, insertNote))
	var err error
	for err == nil {
		b.fillUp(filler)
		err = b.exec(conn, "comment on table note is '"+strings.Repeat("x", 100_000)+"'")
	}
	if b.awaitExit() == nil || !strings.Contains(b.log.String(), syscall.ENOSPC.Error()) {
		t.Errorf("after %v the server logged:\n%s", err, &b.log)
	}

	b.must(os.Remove(filler))
	b.expectNotes(b.start(2), 2)
	b.terminate()
	b.run(b.binary, "check", "--data", b.dir)
}
