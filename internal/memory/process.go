package memory

import (
	"runtime/debug"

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

// ballast is never touched, so it takes no memory. The collector counts it as
// live, and so leaves a small heap alone.
var ballast []byte

// TuneCollector makes the collector run seldom while the process is well below a
// limit, and as often as it must near it. It is for programs that are only a server.
func TuneCollector(limit int64) {
	// A large heap is mostly cached columns, which cost nothing to mark. Reusing
	// garbage soon is cheaper than faulting in fresh pages.
	const growthPercent = 15
	leastGarbage := min(limit/8, 256<<20)
	ballast = make([]byte, leastGarbage*100/growthPercent)
	debug.SetGCPercent(growthPercent)
	// The commit log's memory and the program itself lie outside Go's heap.
	const program = 32 << 20
	debug.SetMemoryLimit(max(limit/10*9-program, limit/4*3) + int64(len(ballast)))
}
