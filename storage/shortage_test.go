package storage

import (
	"bytes"
	"errors"
	"log/slog"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/viewstate"
)

// shortage fails the creation of the log's tables while it is on.
type shortage struct {
	cause    error
	on       atomic.Bool
	attempts atomic.Int64
}

func (s *shortage) over(fs vfs.FS) vfs.FS {
	return errorfs.Wrap(fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if s.on.Load() && op.Kind == errorfs.OpCreate && strings.HasSuffix(op.Path, ".sst") {
			s.attempts.Add(1)
			return s.cause
		}
		return nil
	}))
}

func TestCommitsFailWithTheCauseWhileTheLogCannotFlush(t *testing.T) {
	for cause, code := range map[error]pgerr.Code{syscall.EMFILE: pgerr.InsufficientResources, syscall.ENOSPC: pgerr.DiskFull} {
		var logged bytes.Buffer
		short := &shortage{cause: cause}
		options := smallOptions(short.over(vfs.NewMem()), 1)
		options.Logger = slog.New(slog.NewTextHandler(&logged, nil))
		s := open(t, "/db", options)
		def, _ := fill(t, s, "t")

		short.on.Store(true)
		started, key := time.Now(), int64(1000)
		var err error
		for ; err == nil; key++ {
			err = commitRow(s, def, key, strings.Repeat("x", 20_000))
		}
		if !pgerr.Is(err, code) || !errors.Is(err, cause) {
			t.Errorf("a commit gave %v", err)
		}
		eventually(t, s, "a fifth attempt", func() bool { return short.attempts.Load() >= 5 })
		if attempts := short.attempts.Load(); attempts > 2+int64(time.Since(started)/(10*time.Millisecond)) {
			t.Errorf("%d attempts in %v", attempts, time.Since(started))
		}

		short.on.Store(false)
		eventually(t, s, "a commit", func() bool { return commitRow(s, def, key, "x") == nil })
		must(t, s.Close())
		if strings.Count(logged.String(), cause.Error()) != 1 {
			t.Errorf("the log has:\n%s", &logged)
		}
	}
}

func TestWriteThatWaitsForAFullDiskStopsTheServer(t *testing.T) {
	short, stopped := &shortage{cause: syscall.ENOSPC}, make(chan error, 1)
	options := smallOptions(short.over(vfs.NewMem()), 1)
	options.Fatal = func(err error) {
		stopped <- err
		select {}
	}
	s := open(t, "/db", options)
	short.on.Store(true)
	go func() {
		for value := make([]byte, 1<<20); ; {
			b := s.db.Begin()
			b.Put([]byte{viewstate.FirstPrefix}, value)
			s.db.WriteUnsynced(b)
		}
	}()
	if err := <-stopped; !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestStartOnAFullDiskEndsWithTheCause(t *testing.T) {
	short := &shortage{cause: syscall.ENOSPC}
	options := smallOptions(short.over(vfs.NewMem()), 1)
	s := open(t, "/db", options)
	_, rows := fill(t, s, "t")
	must(t, s.Close())

	short.on.Store(true)
	if _, err := Open("/db", options); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("got %v", err)
	}
	short.on.Store(false)
	s = open(t, "/db", options)
	got, err := readStore(s)
	if must(t, errors.Join(err, s.Close())); !got.equal(model{"t": rows}) {
		t.Errorf("got %v", got)
	}
}

func TestStartWithoutDescriptorsNamesTheCause(t *testing.T) {
	disk := vfs.NewMem()
	s := open(t, "/db", smallOptions(disk, 1))
	fill(t, s, "t")
	must(t, errors.Join(s.db.Flush(), s.Close()))
	for allowed := int64(0); ; allowed++ {
		var opened atomic.Int64
		s, err := Open("/db", smallOptions(errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
			opens := op.Kind == errorfs.OpOpen || op.Kind == errorfs.OpOpenDir || op.Kind == errorfs.OpList || op.Kind == errorfs.OpCreate
			if opens && opened.Add(1) > allowed {
				return syscall.EMFILE
			}
			return nil
		})), 1))
		if err == nil {
			must(t, s.Close())
			return
		}
		if text := err.Error(); !strings.Contains(text, syscall.EMFILE.Error()) || strings.Contains(text, "damaged") {
			t.Fatalf("with %d files: %v", allowed, err)
		}
	}
}
