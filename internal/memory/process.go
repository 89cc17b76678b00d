package memory

import (
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	system "github.com/pbnjay/memory"
)

// Available returns the bytes of memory that the machine has, or the container if that is less.
func Available() int64 {
	total := system.TotalMemory()
	if limit, err := memlimit.FromCgroup(); err == nil {
		total = min(total, limit)
	}
	return int64(total)
}

// Shares are the parts of a server's memory limit. The rest is the collector's room.
type Shares struct{ Storage, Statements int64 }

// Split divides a memory limit. The collector needs a smaller part of a large one.
func Split(limit int64) Shares {
	const small = 2 << 30
	return Shares{Storage: limit/100*35 + max(limit-small, 0)/100*8, Statements: limit / 100 * 40}
}

// TuneCollector makes the collector run seldom while the process is well below a
// limit, and as often as it must near it. It is for programs that are only a server.
func TuneCollector(limit int64) {
	// The commit log's memory and the program itself lie outside Go's heap.
	const program = 32 << 20
	debug.SetMemoryLimit(max(limit/10*9-program, limit/4*3))
	t := &tuner{leastGarbage: min(limit/8, 48<<20), mostGarbage: min(limit/8, 256<<20)}
	t.retune()
	go func() {
		for range collections {
			runtime.GC()
		}
	}()
}

// collections has a request for one, if any is waiting.
var collections = make(chan struct{}, 1)

// NoteFreed says that a statement which reserved so many bytes has ended. In a process that TuneCollector has
// set up, the garbage of a large one is collected at once, so that the next reuses its pages rather than fault in more.
func NoteFreed(bytes int64) {
	const large = 256 << 20
	if bytes < large {
		return
	}
	select {
	case collections <- struct{}{}:
	default:
	}
}

// tuner keeps the room for garbage at some megabytes plus a small part of the live
// heap. Go only knows a percentage, so that is set anew after each collection.
//
// Fresh pages are slow to fault in. So beyond the least room the heap's goal rises only
// by a step that costs about what one collection does. And it falls slowly after a large
// statement, since the runtime gives back what lies above it.
type tuner struct {
	leastGarbage, mostGarbage int64
	percent                   int64
	goal                      int64
	tuned                     time.Time
}

func (t *tuner) retune() {
	const (
		// A large heap is mostly cached columns, which cost nothing to mark. Reusing
		// garbage soon is cheaper than faulting in fresh pages.
		growthPercent = 15
		// Go treats a smaller heap as this one.
		leastLive = 4 << 20
		step      = 2 << 20
		halfLife  = 2 * time.Minute
	)
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := max(int64(sample[0].Value.Uint64()), leastLive)
	fallen := float64(t.goal) * math.Exp2(-time.Since(t.tuned).Seconds()/halfLife.Seconds())
	base := live + live/100*growthPercent
	risen := min(t.goal+step, base+t.mostGarbage)
	t.goal = max(base+t.leastGarbage, risen, int64(fallen))
	t.tuned = time.Now()
	percent := 100 * (t.goal - live) / live
	// Setting it stops the world, so a small change is not worth it.
	if change := percent - t.percent; max(change, -change) > t.percent/8 {
		t.percent = percent
		debug.SetGCPercent(int(percent))
	}
	// The next collection frees this object. It has a pointer so as not to share a block with live ones.
	runtime.AddCleanup(new(*byte), (*tuner).retune, t)
}
