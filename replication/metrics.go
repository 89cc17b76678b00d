package replication

import (
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/sql/catalog"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("gpgo_subscription_"+name, help, append([]string{"database", "subscription"}, labels...), nil)
}

var (
	lagBytes   = describe("lag_bytes", "Bytes of the publisher's log that have not been applied.")
	lagSeconds = describe("lag_seconds", "Age of the oldest change that may be missing.")
	inState    = describe("state", "1 for the state that it is in.", "state")
	failures   = describe("errors_total", "Attempts that have failed.")
	// An error's text may quote rows, so it is only in SQL.
	lastError = describe("last_error_timestamp_seconds", "When the last error came.", "sqlstate")
)

// collector has each running *session.Engine as a key.
type collector struct{ engines sync.Map }

var tracked = sync.OnceValue(func() *collector {
	c := new(collector)
	metrics.Registry.MustRegister(c)
	return c
})

func trackMetrics(engine *session.Engine) (untrack func()) {
	tracked().engines.Store(engine, nil)
	return func() { tracked().engines.Delete(engine) }
}

func (*collector) Describe(descriptions chan<- *prometheus.Desc) {
	for _, d := range []*prometheus.Desc{lagBytes, lagSeconds, inState, failures, lastError} {
		descriptions <- d
	}
}

func (c *collector) Collect(samples chan<- prometheus.Metric) {
	// Two servers in one process may have the same names, which a registry refuses.
	seen := map[[2]string]bool{}
	for key := range c.engines.Range {
		engine := key.(*session.Engine)
		all := engine.Store().Catalog()
		for _, sub := range catalog.All[*catalog.Subscription](all) {
			if names := [2]string{all.Object(sub.Database).Head().Name, sub.Name}; !seen[names] {
				seen[names] = true
				collect(samples, names[:], engine.Subscriptions().Status(engine.Store(), sub))
			}
		}
	}
}

func collect(samples chan<- prometheus.Metric, names []string, status guard.SubscriptionStatus) {
	gauge := func(d *prometheus.Desc, value float64, labels ...string) {
		samples <- prometheus.MustNewConstMetric(d, prometheus.GaugeValue, value, slices.Concat(names, labels)...)
	}
	gauge(inState, 1, string(status.State))
	if bytes, duration, known := status.Lag(); known {
		gauge(lagBytes, float64(bytes))
		gauge(lagSeconds, duration.Seconds())
	}
	if status.LastError != nil {
		gauge(lastError, float64(status.FailedAt.Unix()), string(status.LastError.Code))
	}
	samples <- prometheus.MustNewConstMetric(failures, prometheus.CounterValue, float64(status.ApplyErrors+status.CopyErrors), names...)
}
