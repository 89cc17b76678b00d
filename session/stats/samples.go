package stats

import (
	"runtime/metrics"
	"slices"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/usage"
)

// SampleInterval is the time between two samples, of which those of an hour are kept.
const SampleInterval = 5 * time.Second

// Sample is the server at one moment.
type Sample struct {
	At time.Time
	// These are bytes. ProcessMemory is all that Go's runtime holds.
	ProcessMemory, StatementMemory, Cache int64
	// Counts is the work of all databases since the sample before.
	Counts usage.Counts
}

type samples struct {
	list []Sample
	// totals are each database's at the last one.
	totals map[catalog.OID]usage.Reading
}

func (c *Collector) takeSample(store *storage.Store, statementMemory int64) {
	sample := Sample{At: time.Now(), ProcessMemory: processMemory(), StatementMemory: statementMemory, Cache: store.CachedBytes()}
	totals := store.Usage().ReadDatabases()

	c.mu.Lock()
	defer c.mu.Unlock()
	for database, now := range totals {
		before := c.samples.totals[database]
		if before.LastReset != now.LastReset {
			before = usage.Reading{}
		}
		for i, count := range now.Counts {
			sample.Counts[i] += count - before.Counts[i]
		}
	}
	c.samples.totals = totals
	if len(c.samples.list) == int(time.Hour/SampleInterval) {
		c.samples.list = slices.Delete(c.samples.list, 0, 1)
	}
	c.samples.list = append(c.samples.list, sample)
}

func processMemory() int64 {
	read := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(read)
	return int64(read[0].Value.Uint64() - read[1].Value.Uint64())
}

// Samples returns those of the last hour, the oldest first.
func (c *Collector) Samples() []Sample {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.samples.list)
}
