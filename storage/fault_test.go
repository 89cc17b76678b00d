package storage

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/gpgo/gpgo/storage/datadir"
)

// scale returns the size of a test under make test, or under make test-long.
func scale(quick, long int) int {
	if os.Getenv("GPGO_TEST_LONG") != "" {
		return long
	}
	return quick
}

// simulation runs a workload through several lives of a store, each of which
// ends in a loss of power. Some have failing I/O before it.
type simulation struct {
	workload
	wrap func(vfs.FS) vfs.FS
	// archiving is nil if the store has no archive.
	archiving *archiving

	mu   sync.Mutex
	disk *vfs.MemFS
	// possible has the state after the last acknowledged commit, and after the one under way.
	possible []model
}

// life is one run of the store, from opening it to the loss of power.
type life struct {
	*simulation
	fs     *vfs.MemFS
	random *rand.Rand
	// The fault comes after countdown operations. It is that many errors, or else the loss of power.
	countdown, errors int
	injected          bool
	// lost is closed with the power, when simulation.disk and possible take their last values.
	lost chan struct{}
}

func (l *life) over() bool {
	select {
	case <-l.lost:
		return true
	default:
		return false
	}
}

func (l *life) losePower() {
	if !l.over() {
		l.disk = l.fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: []int{0, 0, 50, 100}[l.random.IntN(4)], RNG: l.random})
		close(l.lost)
	}
}

func (l *life) inject(op errorfs.Op) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	// Most operations are reads, so only some of them count.
	if l.over() || op.Kind.ReadOrWrite() == errorfs.OpIsRead && l.random.IntN(8) > 0 {
		return nil
	}
	if l.countdown--; l.countdown >= 0 {
		return nil
	}
	l.injected = true
	if l.errors == 0 {
		l.losePower()
		return nil
	}
	if l.errors--; l.errors == 0 {
		l.countdown = l.random.IntN(40)
	}
	return []error{syscall.EIO, syscall.ENOSPC}[l.random.IntN(2)]
}

// expect sets the possible states, unless the power is gone.
func (l *life) expect(states ...model) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.over() {
		l.possible = states
	}
}

// tolerate passes an error that an injected fault may have caused.
func (l *life) tolerate(err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.injected && !errors.Is(err, errWrong) {
		return nil
	}
	return err
}

func (l *life) run(current model, segments int, stopped chan<- error) {
	options := smallOptions(l.wrap(errorfs.Wrap(l.fs, errorfs.InjectorFunc(l.inject))), segments)
	options.Fatal = func(err error) {
		l.mu.Lock()
		l.losePower()
		l.mu.Unlock()
		stopped <- l.tolerate(err)
		select {}
	}
	if l.archiving != nil {
		l.archiving.options(l, &options)
	}
	s, err := Open("/db", options)
	if err != nil {
		stopped <- l.tolerate(err)
		return
	}
	for err == nil && !l.over() {
		current, err = l.step(s, current)
		if err = l.tolerate(err); err == nil && l.archiving != nil {
			l.archiving.afterStep(l, s, current)
		}
	}
	stopped <- errors.Join(err, l.tolerate(s.Close()))
}

// step runs a transaction, and returns the state that it must leave.
func (l *life) step(s *Store, before model) (model, error) {
	txn := s.Begin()
	defer txn.Rollback()
	after, err := l.transact(txn, before)
	if err == nil {
		err = l.mirror(txn)
	}
	if err != nil || l.workload.random.IntN(8) == 0 {
		return before, err
	}
	l.expect(before, after)
	if err = txn.Commit(ctx); err != nil {
		after = before
	}
	l.expect(after)
	return after, err
}

// recovered returns the state on the disk, which must be a possible one. It
// reads a copy, so that the next life has its own recovery to do.
func (sim *simulation) recovered() (model, error) {
	s, err := Open("/db", smallOptions(sim.disk.CrashClone(vfs.CrashCloneCfg{}), 2))
	if err != nil {
		return nil, err
	}
	got, err := readStore(s)
	report, checkErr := s.check(ctx, noRules)
	if err = errors.Join(err, checkErr, errors.Join(report.Problems...), s.Close()); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(sim.possible, got.equal) {
		return nil, fmt.Errorf("recovered %v, want one of %v", got, sim.possible)
	}
	return got, nil
}

const livesPerSeed = 5

func simulate(seed uint64, wrap func(vfs.FS) vfs.FS, archiving *archiving) (err error) {
	current := model{}
	sim := &simulation{workload: workload{random: rand.New(rand.NewPCG(seed, 0))}, wrap: wrap, archiving: archiving, disk: vfs.NewCrashableMem()}
	for n := range uint64(livesPerSeed) {
		random := rand.New(rand.NewPCG(seed, n+1))
		l := &life{simulation: sim, fs: sim.disk, random: random, lost: make(chan struct{})}
		l.countdown, l.errors = random.IntN([]int{70, 300, 600}[random.IntN(3)]), []int{0, 0, 1, 3}[random.IntN(4)]
		if archiving != nil {
			l.countdown *= 3 // since shipping takes many operations
		}
		l.expect(current)
		stopped := make(chan error, 16)
		go l.run(current, 1+random.IntN(3), stopped)
		if err := <-stopped; err != nil {
			return fmt.Errorf("life %d: %w", n, err)
		}
		l.mu.Lock()
		l.losePower()
		l.mu.Unlock()
		// A life that stopped in Fatal may still be running its workload.
		sim = &simulation{workload: workload{rand.New(rand.NewPCG(seed, 100+n)), int64(n+1) << 20}, wrap: wrap, archiving: archiving, disk: sim.disk, possible: sim.possible}
		if current, err = sim.recovered(); err == nil && archiving != nil {
			err = archiving.verify(current, rand.New(rand.NewPCG(seed, 200+n)))
		}
		if err != nil {
			return fmt.Errorf("after life %d: %w", n, err)
		}
	}
	return nil
}

func TestFaults(t *testing.T) {
	for seed := range uint64(scale(120, 1000) / raceSlowdown / livesPerSeed) {
		if err := simulate(seed, func(fs vfs.FS) vfs.FS { return fs }, nil); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

// deafFS ignores the syncs of files whose names end in a suffix.
type deafFS struct {
	vfs.FS
	suffix string
}

type deafFile struct{ vfs.File }

func (deafFile) Sync() error     { return nil }
func (deafFile) SyncData() error { return nil }

func (fs deafFS) deafen(name string, f vfs.File, err error) (vfs.File, error) {
	if err == nil && strings.HasSuffix(name, fs.suffix) {
		f = deafFile{f}
	}
	return f, err
}

func (fs deafFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	f, err := fs.FS.Create(name, category)
	return fs.deafen(name, f, err)
}

func (fs deafFS) OpenDir(name string) (vfs.File, error) {
	f, err := fs.FS.OpenDir(name)
	return fs.deafen(name, f, err)
}

func TestSimulationNoticesAMissingSync(t *testing.T) {
	for _, suffix := range []string{datadir.FileSuffix, "/" + datadir.Data, ".log"} {
		noticed := false
		for seed := uint64(0); seed < 20 && !noticed; seed++ {
			noticed = simulate(seed, func(fs vfs.FS) vfs.FS { return deafFS{fs, suffix} }, nil) != nil
		}
		if !noticed {
			t.Errorf("nothing failed without the sync of *%s", suffix)
		}
	}
}
