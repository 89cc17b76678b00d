package plan

import (
	"slices"
	"sync"
	"time"
)

// Profile is what a run of a plan has measured so far. Any goroutine may add to it, or Copy it to read.
type Profile struct {
	workers int

	mu    sync.Mutex
	nodes []nodeUsage
}

// nodeUsage has room for other segments only once they run the node, so that a small plan's profile is one allocation.
type nodeUsage struct {
	first  Usage
	others []Usage
}

// Usage is what one goroutine spent on a node.
type Usage struct {
	// Ends counts the Loops that have yielded their last row.
	Rows, Loops, Ends int64
	// Startup is the part of Time until the first rows.
	Startup, Time time.Duration
	// Memory is the most bytes held; Spilled is the bytes written to temporary files.
	Memory, Spilled int64
	// Buckets is the size of the largest hash table, and Batches how many were built in turn.
	Buckets, Batches int64
	// Partitions counts the leaves that a scan chose.
	Partitions int64
	// Examined counts the rows that a scan or a join has tested, and Passed those of a join's that passed.
	Examined, Passed int64
	// Blocks counts those that a scan has come to, and Skipped those that their bounds ruled out.
	Blocks, Skipped int64
	// Span is the rows in all of a scan's blocks, and Covered those that it has gone past.
	Span, Covered int64
}

// NewProfile returns an empty profile of p, for a run in which so many goroutines share the segments.
func NewProfile(p *Plan, workers int) *Profile {
	return &Profile{nodes: make([]nodeUsage, p.Nodes), workers: workers}
}

// Add records usage. It may be called on a nil Profile.
func (p *Profile) Add(n Node, segment int, u *Usage) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	node := &p.nodes[n.Head().ID]
	if segment == 0 {
		node.first.add(u)
		return
	}
	if lacking := segment - len(node.others); lacking > 0 {
		node.others = append(node.others, make([]Usage, lacking)...)
	}
	node.others[segment-1].add(u)
}

func (u *Usage) add(more *Usage) {
	u.Rows += more.Rows
	u.Loops += more.Loops
	u.Ends += more.Ends
	u.Startup += more.Startup
	u.Time += more.Time
	u.Spilled += more.Spilled
	u.Batches += more.Batches
	u.Examined += more.Examined
	u.Passed += more.Passed
	u.Blocks += more.Blocks
	u.Skipped += more.Skipped
	u.Span += more.Span
	u.Covered += more.Covered
	u.Partitions = max(u.Partitions, more.Partitions)
	u.Memory = max(u.Memory, more.Memory)
	u.Buckets = max(u.Buckets, more.Buckets)
}

// Copy returns the profile as it is now. Only a copy may be read while the plan runs.
func (p *Profile) Copy() *Profile {
	p.mu.Lock()
	defer p.mu.Unlock()
	nodes := slices.Clone(p.nodes)
	for i := range nodes {
		nodes[i].others = slices.Clone(nodes[i].others)
	}
	return &Profile{nodes: nodes, workers: p.workers}
}

// Fullest returns the greatest of each figure that EXPLAIN shows for one of a node's segments.
func (p *Profile) Fullest(n Node) Usage {
	node := &p.nodes[n.Head().ID]
	most := node.first
	for _, u := range node.others {
		most.Rows = max(most.Rows, u.Rows)
		most.Loops = max(most.Loops, u.Loops)
		most.Startup = max(most.Startup, u.Startup)
		most.Time = max(most.Time, u.Time)
		most.Memory = max(most.Memory, u.Memory)
		most.Spilled = max(most.Spilled, u.Spilled)
		most.Partitions = max(most.Partitions, u.Partitions)
		most.Buckets = max(most.Buckets, u.Buckets)
		most.Batches = max(most.Batches, u.Batches)
	}
	return most
}

// Total returns a node's usage on all segments together.
func (p *Profile) Total(n Node) Usage {
	node := &p.nodes[n.Head().ID]
	total := node.first
	for i := range node.others {
		total.add(&node.others[i])
	}
	return total
}
