package stats

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
)

// Key is what a row of pg_stat_statements stands for.
type Key struct {
	Role, Database catalog.OID
	QueryID        int64
}

// Totals is what the runs of one shape have cost together.
type Totals struct {
	Key
	Text                string
	Planning, Execution Times
	Rows                int64
	// Cost has the highest PeakMemory, and the sum of all else.
	Cost  Cost
	Since time.Time
	// use rises with each run and fades, and decides which shapes make room for others.
	use float64
}

// Times describes some durations, in milliseconds.
type Times struct {
	Count         int64
	Sum, Min, Max float64
	squaredSpread float64
}

// add is a step of Welford's method.
func (t *Times) add(d time.Duration) {
	millis := float64(d) / float64(time.Millisecond)
	before := t.Mean()
	if t.Count == 0 {
		t.Min = millis
	}
	t.Count++
	t.Sum += millis
	t.Min = min(t.Min, millis)
	t.Max = max(t.Max, millis)
	t.squaredSpread += (millis - before) * (millis - t.Mean())
}

// Mean is zero if there are none.
func (t *Times) Mean() float64 { return t.Sum / float64(max(t.Count, 1)) }

// Deviation returns the standard deviation.
func (t *Times) Deviation() float64 {
	return math.Sqrt(max(t.squaredSpread, 0) / float64(max(t.Count, 1)))
}

// TotalsInfo is the row of pg_stat_statements_info.
type TotalsInfo struct {
	// Evictions counts the times that shapes have made room.
	Evictions int64
	Reset     time.Time
}

type totalsTable struct {
	TotalsInfo
	byKey map[Key]*Totals
	limit int
}

func newTotalsTable(bytes int64) totalsTable {
	const fewest, most = 100, 5000
	limit := min(max(bytes/parse.MaxShapeText, fewest), most)
	return totalsTable{TotalsInfo: TotalsInfo{Reset: time.Now()}, byKey: map[Key]*Totals{}, limit: int(limit)}
}

func (t *totalsTable) add(s *Statement) {
	key := Key{s.Role, s.Database, s.Shape.ID}
	totals := t.byKey[key]
	if totals == nil {
		if len(t.byKey) >= t.limit {
			t.evict()
		}
		totals = &Totals{Key: key, Text: s.Shape.Text, Since: s.Started}
		t.byKey[key] = totals
	}
	if s.Cost.Planning > 0 {
		totals.Planning.add(s.Cost.Planning)
	}
	totals.Execution.add(s.Took - s.Cost.Planning)
	totals.Rows += s.Rows
	totals.Cost.Add(s.Cost)
	// Time counts too, so that a nightly job outlasts a flood of quick statements that never repeat.
	const likeOneRun = 10 * time.Millisecond
	totals.use += 1 + float64(s.Took/likeOneRun)
}

// evict drops the twentieth of the shapes that are least used.
func (t *totalsTable) evict() {
	const fading = 0.99
	all := slices.SortedFunc(maps.Values(t.byKey), func(a, b *Totals) int { return cmp.Compare(a.use, b.use) })
	for i, totals := range all {
		totals.use *= fading
		if i < len(all)/20 {
			delete(t.byKey, totals.Key)
		}
	}
	t.Evictions++
}

// Totals returns those of every shape, in no order.
func (c *Collector) Totals() ([]Totals, TotalsInfo) {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := make([]Totals, 0, len(c.totals.byKey))
	for _, totals := range c.totals.byKey {
		all = append(all, *totals)
	}
	return all, c.totals.TotalsInfo
}

// ResetTotals drops those that agree with all the fields of a key that are not zero.
func (c *Collector) ResetTotals(like Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.totals.byKey, func(key Key, _ *Totals) bool {
		return (like.Role == 0 || like.Role == key.Role) &&
			(like.Database == 0 || like.Database == key.Database) &&
			(like.QueryID == 0 || like.QueryID == key.QueryID)
	})
	if like == (Key{}) {
		c.totals.TotalsInfo = TotalsInfo{Reset: time.Now()}
	}
}
