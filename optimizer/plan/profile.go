package plan

import (
	"sync"
	"time"
)

// Profile is what EXPLAIN ANALYZE measured.
type Profile struct {
	mu    sync.Mutex
	nodes [][]Usage // by node and segment
}

// Usage is what one goroutine spent on a node.
type Usage struct {
	Rows, Loops int64
	// Startup is the part of Time until the first rows.
	Startup, Time time.Duration
	// Memory is the most bytes held; Spilled is the bytes written to temporary files.
	Memory, Spilled int64
	// Buckets is the size of the largest hash table, and Batches how many were built in turn.
	Buckets, Batches int64
	// Partitions counts the leaves that a scan chose.
	Partitions int64
}

// NewProfile returns an empty profile of p.
func NewProfile(p *Plan) *Profile {
	profile := &Profile{nodes: make([][]Usage, p.Nodes)}
	for i := range profile.nodes {
		profile.nodes[i] = make([]Usage, p.Segments)
	}
	return profile
}

// Add records usage. It may be called from any goroutine, and on a nil Profile.
func (p *Profile) Add(n Node, segment int, u Usage) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	total := &p.nodes[n.Head().ID][segment]
	total.Rows += u.Rows
	total.Loops += u.Loops
	total.Startup += u.Startup
	total.Time += u.Time
	total.Spilled += u.Spilled
	total.Batches += u.Batches
	total.Partitions = max(total.Partitions, u.Partitions)
	total.Memory = max(total.Memory, u.Memory)
	total.Buckets = max(total.Buckets, u.Buckets)
}

// Fullest returns the greatest of each figure over a node's segments.
func (p *Profile) Fullest(n Node) (most Usage) {
	for _, u := range p.nodes[n.Head().ID] {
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

// Rows returns the rows that a node yielded on all segments.
func (p *Profile) Rows(n Node) (rows int64) {
	for _, u := range p.nodes[n.Head().ID] {
		rows += u.Rows
	}
	return rows
}
