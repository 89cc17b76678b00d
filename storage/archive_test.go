package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/archive"
	"github.com/gpgo/gpgo/storage/objstore"
)

// memoryStore is an object store whose requests may fail, before or after they take effect.
type memoryStore struct {
	mu      *sync.Mutex
	objects map[string][]byte
	// fault, if set, is asked before and after each request.
	fault func() error
}

func (m memoryStore) request(f func() error) error {
	if m.fault != nil {
		if err := m.fault(); err != nil {
			return err
		}
	}
	m.mu.Lock()
	err := f()
	m.mu.Unlock()
	if err == nil && m.fault != nil {
		return m.fault()
	}
	return err
}

func (m memoryStore) Stat(_ context.Context, key string) (o objstore.Object, _ error) {
	err := m.request(func() error {
		content, exists := m.objects[key]
		if !exists {
			return pgerr.New(pgerr.UndefinedFile, "no %s", key)
		}
		o = objstore.Object{Store: m, Key: key, Size: int64(len(content))}
		return nil
	})
	return o, err
}

func (m memoryStore) List(_ context.Context, folder, _ string, _ bool) (found []objstore.Object, _ error) {
	err := m.request(func() error {
		for key, content := range m.objects {
			if name, ok := strings.CutPrefix(key, folder); ok && !strings.Contains(name, "/") {
				found = append(found, objstore.Object{Store: m, Key: key, Size: int64(len(content))})
			}
		}
		return nil
	})
	return found, err
}

type memoryFile struct{ *bytes.Reader }

func (f memoryFile) Section() (*io.SectionReader, error) {
	return io.NewSectionReader(f, 0, f.Size()), nil
}
func (memoryFile) Close() error { return nil }

func (m memoryStore) Open(_ context.Context, o objstore.Object) (f objstore.File, _ error) {
	err := m.request(func() error { f = memoryFile{bytes.NewReader(m.objects[o.Key])}; return nil })
	return f, err
}

func (m memoryStore) Remove(_ context.Context, key string) error {
	return m.request(func() error { delete(m.objects, key); return nil })
}

type memoryWriter struct {
	bytes.Buffer
	store memoryStore
	key   string
}

func (m memoryStore) Create(_ context.Context, key string) (objstore.Writer, error) {
	return &memoryWriter{store: m, key: key}, nil
}

func (*memoryWriter) Finish() error { return nil }
func (*memoryWriter) Abort()        {}
func (w *memoryWriter) Commit() error {
	return w.store.request(func() error { w.store.objects[w.key] = w.Bytes(); return nil })
}

// archiving is a simulation's archive, with all that it should be able to restore.
type archiving struct {
	store memoryStore
	// clock moves on by a millisecond whenever it is read.
	clock atomic.Int64

	mu sync.Mutex
	// moments are those between transactions, with the state at each, in order.
	moments []moment
	// cutoff is the latest that any pruning was given.
	cutoff time.Time
}

type moment struct {
	time  time.Time
	state model
	// span is the backup that the archiver was following on from. It has acknowledged the moment if archived is set.
	span     string
	archived bool
}

func (a *archiving) now() time.Time { return time.UnixMilli(1e12 + a.clock.Add(1)) }

const simulatedRetention = 2 * backupInterval

// options gives a life's store an archive, which fails now and then, and for good once the power is lost.
func (a *archiving) options(l *life, o *Options) {
	store := a.store
	store.fault = func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.random.IntN(400) == 0 {
			l.injected = true
			l.losePower()
		}
		if l.over() || l.random.IntN(60) == 0 {
			return errors.New("the store is out of reach")
		}
		return nil
	}
	o.Archive, o.Retention, o.now = &archive.Archive{Store: store}, simulatedRetention, a.now
}

// afterStep notes the state, and may then ship, prune, or let so much time pass that a backup is due.
func (a *archiving) afterStep(l *life, s *Store, state model) {
	span := s.archiver.span.id
	a.whileAlive(l, func() { a.moments = append(a.moments, moment{time: a.now(), state: state, span: span}) })
	switch l.workload.random.IntN(8) {
	case 0:
		a.clock.Add(backupInterval.Milliseconds())
	case 1:
		a.whileAlive(l, func() { a.cutoff = a.now().Add(time.Second - simulatedRetention) })
		_ = s.archiver.prune(ctx)
	case 2, 3, 4, 5:
		if s.archiver.round(ctx) != nil {
			return
		}
		a.whileAlive(l, func() {
			for i := range a.moments {
				m := &a.moments[i]
				m.archived = m.archived || m.span == span && span != ""
			}
			a.moments = append(a.moments, moment{time: a.now(), state: state, archived: true})
		})
	}
}

// whileAlive runs f unless the life's power is lost, after which its goroutine may run on beside the next.
func (a *archiving) whileAlive(l *life, f func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !l.over() {
		f()
	}
}

func (a *archiving) restore(at time.Time) (model, Restored, error) {
	options := smallOptions(vfs.NewMem(), 2)
	restored, err := Restore(ctx, &archive.Archive{Store: a.store}, at, "/restored", options)
	if err != nil {
		return nil, restored, err
	}
	s, err := Open("/restored", options)
	if err != nil {
		return nil, restored, err
	}
	got, err := readStore(s)
	report, checkErr := s.check(ctx, noRules)
	return got, restored, errors.Join(err, checkErr, errors.Join(report.Problems...), s.Close())
}

// verify restores some moments, given the state that the last life has left on its disk. Those that were
// acknowledged must come back exactly, and any other as some earlier state that is no older than those.
func (a *archiving) verify(onDisk model, random *rand.Rand) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.moments = append(a.moments, moment{time: a.now(), state: onDisk})
	for _, at := range []int{len(a.moments) - 1, random.IntN(len(a.moments)), random.IntN(len(a.moments))} {
		acknowledged := at
		for acknowledged >= 0 && !a.moments[acknowledged].archived {
			acknowledged--
		}
		if acknowledged < 0 || a.moments[at].time.Before(a.cutoff) {
			continue
		}
		got, _, err := a.restore(a.moments[at].time)
		if err != nil {
			return fmt.Errorf("restoring moment %d: %w", at, err)
		}
		if !slices.ContainsFunc(a.moments[acknowledged:at+1], func(m moment) bool { return m.state.equal(got) }) {
			return fmt.Errorf("moment %d was restored as %v, which is no state since moment %d", at, got, acknowledged)
		}
	}
	return nil
}

func newArchiving() *archiving {
	return &archiving{store: memoryStore{mu: new(sync.Mutex), objects: map[string][]byte{}}}
}

func TestArchiveFaults(t *testing.T) {
	acknowledged := 0
	for seed := range uint64(scale(80, 1000) / raceSlowdown / livesPerSeed) {
		a := newArchiving()
		if err := simulate(seed, func(fs vfs.FS) vfs.FS { return fs }, a); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		acknowledged += len(slices.DeleteFunc(a.moments, func(m moment) bool { return !m.archived }))
	}
	if acknowledged == 0 {
		t.Error("nothing was archived")
	}
}

// archivedStore returns a store after some transactions, each in a segment of its own, and its state.
func archivedStore(t *testing.T, a *archiving, fs vfs.FS) (*Store, model) {
	options := smallOptions(fs, 2)
	options.Archive, options.now = &archive.Archive{Store: a.store}, a.now
	s, err := Open("/db", options)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	state, err := readStore(s)
	must(t, err)
	w := workload{random: rand.New(rand.NewPCG(1, 1)), serial: a.clock.Load() << 20}
	for range 20 {
		txn := s.Begin()
		state, err = w.transact(txn, state)
		must(t, errors.Join(err, w.mirror(txn), txn.Commit(ctx)))
		_ = s.archiver.round(ctx) // its status tells
	}
	return s, state
}

func TestRestoreNoticesDamage(t *testing.T) {
	a := newArchiving()
	_, want := archivedStore(t, a, vfs.NewMem())
	keys := slices.Sorted(maps.Keys(a.store.objects))
	var last string // without which the archive is just an older one
	for _, key := range keys {
		if strings.HasPrefix(key, "commits/") {
			last = key
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	keys = keys[:len(keys)/raceSlowdown]
	noticed := 0
	for i, key := range keys {
		sound := a.store.objects[key]
		if delete(a.store.objects, key); i%2 == 0 && len(sound) > 0 || key == last {
			a.store.objects[key] = slices.Concat([]byte{^sound[0]}, sound[1:])
		}
		if got, _, err := a.restore(time.Time{}); err != nil {
			noticed++
		} else if !got.equal(want) {
			t.Errorf("damage to %s changed what was restored", key)
		}
		a.store.objects[key] = sound
	}
	if noticed == 0 {
		t.Error("no damage was noticed")
	}
}

func TestArchiveTakesOneServer(t *testing.T) {
	a := newArchiving()
	first, want := archivedStore(t, a, vfs.NewMem())
	expectRefusal := func(s *Store, reason string) {
		t.Helper()
		if err := s.ArchiveStatus().Err; err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("got %v, want %s", err, reason)
		}
	}
	stranger, _ := archivedStore(t, a, vfs.NewMem())
	expectRefusal(stranger, "backups of another data directory")

	fs := vfs.NewMem()
	_, err := Restore(ctx, first.Archive, time.Time{}, "/db", smallOptions(fs, 2))
	must(t, err)
	restored, later := archivedStore(t, a, fs)
	expectRefusal(restored, "another server is archiving")
	if got, _, err := a.restore(time.Time{}); err != nil || !got.equal(want) {
		t.Errorf("the archive no longer has the first server's state: %v", err)
	}

	// The first falls silent, and the restored one has kept all its commits for that.
	a.clock.Add(time.Minute.Milliseconds())
	must(t, restored.archiver.round(ctx))
	if got, _, err := a.restore(time.Time{}); err != nil || !got.equal(later) {
		t.Errorf("the archive lacks the restored server's state: %v", err)
	}
}

func TestPruningKeepsTheBackupThatAServerAddsTo(t *testing.T) {
	a := newArchiving()
	s, _ := archivedStore(t, a, vfs.NewMem())
	lease := a.store.objects["OWNER"]
	must(t, errors.Join(s.archiver.beginSpan(), s.archiver.round(ctx)))
	a.store.objects["OWNER"] = lease // as if the newer backup were one of gpgo backup's
	later := a.now().Add(time.Hour)
	pruned, err := s.Archive.Prune(ctx, later, later)
	spans := 0
	must(t, errors.Join(err, s.Archive.List(ctx, func(archive.Span) { spans++ })))
	if pruned.Backups != 0 || spans != 2 {
		t.Errorf("%d backups were pruned, and %d are left", pruned.Backups, spans)
	}
}

func TestNoCommitIsArchivedBeforeItIsDurable(t *testing.T) {
	var holds atomic.Bool
	isHeld, release := make(chan struct{}), make(chan struct{})
	a := newArchiving()
	s, _ := archivedStore(t, a, errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		isSync := op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData
		if isSync && strings.HasSuffix(op.Path, ".log") && holds.CompareAndSwap(true, false) {
			close(isHeld)
			<-release
		}
		return nil
	})))
	txn := s.Begin()
	_, err := createTable(txn, "late", catalog.Hashed)
	must(t, err)
	holds.Store(true)
	committed, shipped := make(chan error, 1), make(chan error, 1)
	go func() { committed <- txn.Commit(ctx) }()
	<-isHeld
	before := s.ArchiveStatus().Commit
	go func() { shipped <- s.archiver.round(ctx) }()
	time.Sleep(100 * time.Millisecond) // for it to go as far as it may
	if s.ArchiveStatus().Commit != before {
		t.Error("the archive has a commit that a loss of power would take back")
	}
	close(release)
	must(t, errors.Join(<-committed, <-shipped))
}

func TestSpoolFailureFailsNoCommit(t *testing.T) {
	a := newArchiving()
	s, want := archivedStore(t, a, errorfs.Wrap(vfs.NewMem(), errorfs.InjectorFunc(func(op errorfs.Op) error {
		if strings.HasSuffix(op.Path, "commits-7") {
			return syscall.ENOSPC
		}
		return nil
	})))
	must(t, s.ArchiveStatus().Err)
	spans := 0
	must(t, s.Archive.List(ctx, func(archive.Span) { spans++ }))
	if got, _, err := a.restore(time.Time{}); err != nil || !got.equal(want) || spans != 2 {
		t.Errorf("the archive has %d backups, and should have all commits after a second: %v", spans, err)
	}
}

// Such a start leaves the next with nothing to flush, and so without a manifest of its own.
func TestBackupAfterAStartThatFailedLate(t *testing.T) {
	fs := vfs.NewMem()
	s, err := Open("/db", smallOptions(fs, 2))
	must(t, err)
	must(t, s.Close())
	_, err = Open("/db", smallOptions(errorfs.Wrap(fs, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind.ReadOrWrite() == errorfs.OpIsWrite && strings.HasSuffix(op.Path, ".log") {
			return syscall.EIO
		}
		return nil
	})), 2))
	if err == nil {
		t.Fatal("it started without a write-ahead file")
	}
	a := newArchiving()
	_, want := archivedStore(t, a, fs)
	if got, _, err := a.restore(time.Time{}); err != nil || !got.equal(want) {
		t.Errorf("the backup is not the store's state: %v", err)
	}
}
