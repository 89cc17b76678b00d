// Package metrics holds the counters that gpgo serve --metrics shows to
// Prometheus. They belong to the process, so several servers in one add up.
//
// This package is part of the engine's inside and has no stable API.
package metrics

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Registry has all of gpgo's metrics. A program that embeds gpgo keeps the default registry to itself.
var Registry = prometheus.NewRegistry()

var factory = promauto.With(Registry)

func counter(name, help string) prometheus.Counter {
	return factory.NewCounter(prometheus.CounterOpts{Namespace: "gpgo", Name: name, Help: help})
}

// The metrics, which their help texts describe.
var (
	Sessions = factory.NewGauge(prometheus.GaugeOpts{Name: "gpgo_sessions", Help: "Open sessions."})

	StatementSeconds = factory.NewHistogram(prometheus.HistogramOpts{
		Name: "gpgo_statement_duration_seconds", Help: "Statements run, by the time they took.", Buckets: prometheus.ExponentialBuckets(0.0001, 4, 12),
	})
	Errors = factory.NewCounterVec(prometheus.CounterOpts{Name: "gpgo_errors_total", Help: "Errors sent to clients."}, []string{"sqlstate"})

	SpillFiles  = counter("spill_files_total", "Temporary files made by operators that ran out of memory.")
	SpillBytes  = counter("spill_bytes_total", "Bytes written to temporary files.")
	CacheReads  = counter("cache_reads_total", "Column chunks asked of the cache.")
	CacheMisses = counter("cache_misses_total", "Column chunks that the cache had to read from disk.")
	MotionRows  = counter("motion_rows_total", "Rows sent through motions.")
	Rewrites    = counter("compactions_total", "Flushes of recent rows and compactions of files.")
)

// budgets has a *func() int64 for each running server.
var budgets sync.Map

// TrackMemory adds a server's reservations to gpgo_statement_memory_bytes, until stop is called.
func TrackMemory(reserved func() int64) (stop func() error) {
	budgets.Store(&reserved, nil)
	return func() error { budgets.Delete(&reserved); return nil }
}

func init() {
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "gpgo_statement_memory_bytes", Help: "Memory that running statements have reserved."}, func() (sum float64) {
		for reserved := range budgets.Range {
			sum += float64((*reserved.(*func() int64))())
		}
		return sum
	})
}

// archives has a *func() time.Duration for each running server that has an archive.
var archives sync.Map

// TrackArchive lets gpgo_archive_lag_seconds show a server's lag, until stop is called.
func TrackArchive(lag func() time.Duration) (stop func() error) {
	archives.Store(&lag, nil)
	return func() error { archives.Delete(&lag); return nil }
}

func init() {
	options := prometheus.GaugeOpts{Name: "gpgo_archive_lag_seconds", Help: "Age of the oldest commit that the archive lacks."}
	factory.NewGaugeFunc(options, func() (longest float64) {
		for lag := range archives.Range {
			longest = max(longest, (*lag.(*func() time.Duration))().Seconds())
		}
		return longest
	})
}
