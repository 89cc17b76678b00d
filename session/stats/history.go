package stats

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/s2"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// The history has the newest statements, and the slowest of the last day.
const (
	recentStatements = 200
	slowStatements   = 100
	slowKeptFor      = 24 * time.Hour
	// maxText is the most bytes of a statement's text, or of its error's.
	maxText = 4096
)

// Past is a statement of the history. Its Failure is in SQLState and Error instead.
type Past struct {
	Statement
	ID              int64
	SQLState, Error string
	HasPlan         bool

	// A plan is printed only if someone asks, or it stays for a while. Until then, it is held.
	held Plan
	// printed is the plan's JSON, compressed.
	printed []byte
}

func newPast(s *Statement, p *Plan) Past {
	past := Past{Statement: *s, HasPlan: p != nil}
	past.Text = clip(s.Text)
	past.Shape.Text = ""
	if s.Failure != nil {
		failure := pgerr.From(s.Failure)
		past.Failure = nil
		past.SQLState = string(failure.Code)
		past.Error = clip(failure.Message)
	}
	switch {
	case p == nil:
	case p.IsHeavy:
		past.printed = compressed(p, s.Took)
	default:
		past.held = *p
	}
	return past
}

func clip(text string) string {
	if len(text) <= maxText {
		return text
	}
	return strings.Clone(types.Clip(text, maxText))
}

func compressed(p *Plan, took time.Duration) []byte {
	return slices.Clone(s2.Encode(nil, []byte(p.JSON(took)))) // without the encoder's spare room
}

type history struct {
	recent [recentStatements]Past
	slow   []Past
	// fastest is the position in slow of the statement to go next.
	fastest int
	lastID  int64
	// planBytes bounds the printed plans.
	planBytes int64
}

func (h *history) add(past Past) {
	h.lastID++
	past.ID = h.lastID
	place := &h.recent[past.ID%recentStatements]
	if place.ID != 0 {
		h.keepIfSlow(place)
	}
	*place = past
	if past.printed != nil {
		h.trimPlans()
	}
}

// keepIfSlow takes a statement that is no longer recent.
func (h *history) keepIfSlow(past *Past) {
	switch {
	case len(h.slow) < slowStatements:
		h.slow = append(h.slow, *past)
	case past.Took > h.slow[h.fastest].Took:
		h.slow[h.fastest] = *past
	default:
		return
	}
	h.findFastest()
}

func (h *history) findFastest() {
	h.fastest = 0
	for i := range h.slow {
		if h.slow[i].Took < h.slow[h.fastest].Took {
			h.fastest = i
		}
	}
}

func (h *history) all(yield func(*Past) bool) {
	for _, list := range [][]Past{h.slow, h.recent[:]} {
		for i := range list {
			if list[i].ID != 0 && !yield(&list[i]) {
				return
			}
		}
	}
}

func (h *history) find(id int64) *Past {
	for past := range h.all {
		if past.ID == id {
			return past
		}
	}
	return nil
}

// trimPlans drops printed plans while they take too much, those that took the least time for their size first.
func (h *history) trimPlans() {
	var bytes int64
	for past := range h.all {
		bytes += int64(len(past.printed))
	}
	if bytes <= h.planBytes {
		return
	}
	worth := func(past *Past) float64 { return past.Took.Seconds() / float64(len(past.printed)+1) }
	for _, past := range slices.SortedFunc(h.all, func(a, b *Past) int { return cmp.Compare(worth(a), worth(b)) }) {
		if bytes > h.planBytes && past.printed != nil {
			bytes -= int64(len(past.printed))
			past.printed = nil
			past.HasPlan = false
		}
	}
}

// renderOldPlans prints and lets go of the plans that have stayed for a while, which may hold any amount of memory.
func (c *Collector) renderOldPlans() {
	for _, past := range c.History() {
		if past.held.Physical == nil || time.Since(past.Started.Add(past.Took)) < SampleInterval {
			continue
		}
		printed := compressed(&past.held, past.Took)
		c.mu.Lock()
		if kept := c.history.find(past.ID); kept != nil {
			kept.held = Plan{}
			kept.printed = printed
			kept.Text = strings.Clone(kept.Text) // which may be a part of a long script
		}
		c.mu.Unlock()
	}
}

// trimHistory drops the slow statements that have expired, and the plans for which there is no room.
func (c *Collector) trimHistory() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.history.slow = slices.DeleteFunc(c.history.slow, func(past Past) bool { return time.Since(past.Started) > slowKeptFor+past.Took })
	c.history.findFastest()
	c.history.trimPlans()
}

// History returns the statements that are kept, in no order.
func (c *Collector) History() (all []Past) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for past := range c.history.all {
		all = append(all, *past)
	}
	return all
}

// Plan returns the statement's plan as EXPLAIN (ANALYZE, FORMAT JSON) does, or "".
func (p *Past) Plan() string {
	if p.held.Physical != nil {
		return p.held.JSON(p.Took)
	}
	text, _ := s2.Decode(nil, p.printed) // it fails only if there is none
	return string(text)
}
