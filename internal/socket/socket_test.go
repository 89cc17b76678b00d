package socket

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhatOthersLeft(t *testing.T) {
	const noProcess = 1<<31 - 1
	for name, c := range map[string]struct {
		lock      string
		answering bool
		want      error
	}{
		"a killed gpgo whose id is reused":   {lock: fmt.Sprint(os.Getppid(), "\ngpgo\n")},
		"a killed PostgreSQL":                {lock: fmt.Sprint(noProcess, "\n/data\n")},
		"a crash before the lock is written": {lock: ""},
		"a starting PostgreSQL":              {lock: fmt.Sprint(os.Getppid(), "\n/data\n"), want: ErrInUse},
		"a server in another container":      {lock: fmt.Sprint(noProcess, "\n/data\n"), answering: true, want: ErrInUse},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, ".s.PGSQL.7")
		must(t, os.WriteFile(path+".lock", []byte(c.lock), 0o600))
		old, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
		must(t, err)
		defer old.Close()
		if !c.answering {
			old.SetUnlinkOnClose(false)
			must(t, old.Close())
		}
		listener, err := Listen(dir, 7)
		if !errors.Is(err, c.want) {
			t.Errorf("after %s: got %v, want %v", name, err, c.want)
		}
		wantFiles := 2
		if err == nil {
			must(t, listener.Close())
			wantFiles = 0
		}
		if left, _ := os.ReadDir(dir); len(left) != wantFiles {
			t.Errorf("after %s: left %v", name, left)
		}
	}
}

func TestLockOutlastsRemovedSocket(t *testing.T) {
	dir := t.TempDir()
	first, err := Listen(dir, 7)
	must(t, err)
	defer first.Close()
	must(t, os.Remove(first.Addr().String()))
	if _, err := Listen(dir, 7); !errors.Is(err, ErrInUse) {
		t.Errorf("got %v", err)
	}
}

func TestLinkInPlaceOfLockIsNotFollowed(t *testing.T) {
	dir := t.TempDir()
	target := filepath.Join(dir, "precious")
	must(t, os.WriteFile(target, []byte("kept"), 0o600))
	must(t, os.Symlink(target, filepath.Join(dir, ".s.PGSQL.7.lock")))
	_, err := Listen(dir, 7)
	if content, _ := os.ReadFile(target); err == nil || string(content) != "kept" {
		t.Errorf("got %v, and the file holds %q", err, content)
	}
}
