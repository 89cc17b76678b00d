// Package metrics holds the counters that gpgo serve --metrics shows to
// Prometheus. They belong to the process, so several servers in one add up.
//
// This package is part of the engine's inside and has no stable API.
package metrics

import (
	"math"
	"sync"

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

	PublishedSnapshots = counter("published_snapshots_total", "Snapshots of published tables.")
	PublishedBytes     = counter("published_bytes_total", "Bytes written to the locations of published tables.")
	PublishErrors      = counter("publish_errors_total", "Attempts to publish a table that failed.")
)

// The gauges that are asked of each running server.
var (
	StatementMemory = newServerGauge("statement_memory_bytes", "Memory that running statements have reserved.", sum)
	ArchiveLag      = newServerGauge("archive_lag_seconds", "Age of the oldest commit that the archive lacks.", math.Max)
	PublishLag      = newServerGauge("publish_lag_seconds", "The longest that a published table has had unpublished changes.", math.Max)
	PublishFailing  = newServerGauge("publish_failing_tables", "Published tables whose last attempt failed.", sum)
)

func sum(a, b float64) float64 { return a + b }

// ServerGauge combines a value of each server.
type ServerGauge struct {
	// values has a *func() float64 for each.
	values sync.Map
}

func newServerGauge(name, help string, combine func(a, b float64) float64) *ServerGauge {
	g := new(ServerGauge)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Namespace: "gpgo", Name: name, Help: help}, func() (all float64) {
		for value := range g.values.Range {
			all = combine(all, (*value.(*func() float64))())
		}
		return all
	})
	return g
}

// Track adds a server's value, until stop is called.
func (g *ServerGauge) Track(value func() float64) (stop func() error) {
	g.values.Store(&value, nil)
	return func() error { g.values.Delete(&value); return nil }
}
