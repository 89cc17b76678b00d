package storage

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
)

// effort is how much a rewrite takes on.
type effort uint8

const (
	routine  effort = iota // what has become worth the writing
	settled                // also files that another number of segments has left across a boundary
	flushing               // routine, and the tail however short
	thorough               // every deleted row, small file and straddling file
)

const (
	// routineFiles bounds the files in one routine rewrite, and so its extra disk space.
	routineFiles = 16
	// maxDeletionRecords is how many a file may have in the log before they are folded.
	maxDeletionRecords = 256
)

// rewritePlan is the work due on one table.
type rewritePlan struct {
	sources []*part // to be replaced by files of their live rows
	folded  []*part
}

func (p rewritePlan) empty() bool { return len(p.sources) == 0 && len(p.folded) == 0 }

func (s *Store) planRewrite(table *catalog.Table, l *layout, effort effort) (plan rewritePlan) {
	segments := s.Segments
	if table.Policy.Kind == catalog.Replicated {
		segments = 1
	}
	// incoming counts the rows that each segment's new file gets so far.
	incoming, small := make([]int, segments), make([][]*part, segments)
	if effort >= flushing || s.tailIsDue(l) {
		for _, p := range l.tail {
			for segment := range incoming {
				incoming[segment] += (p.live() + segments - 1) / segments
			}
		}
		plan.sources = slices.Clone(l.tail)
	}
	files := 0
	for _, p := range l.files {
		rows, dead := p.counts()
		segment := p.groups.First.Segment(segments)
		straddles := p.groups.Last.Segment(segments) != segment
		switch {
		case dead == rows:
			plan.sources = append(plan.sources, p)
		case effort == thorough && (dead > 0 || straddles):
			plan.sources, incoming[segment] = append(plan.sources, p), incoming[segment]+rows-dead
		case effort != thorough && (p.file.Load().damaged.Load() || files == routineFiles):
		case dead > rows/5 || straddles && effort == settled:
			plan.sources, incoming[segment] = append(plan.sources, p), incoming[segment]+rows-dead
			files++
		case !straddles && rows < s.limits.fileRows/2 && memorySize(p) < s.limits.fileBytes/2:
			small[segment] = append(small[segment], p)
		}
	}
	for segment, parts := range small {
		plan.sources = append(plan.sources, s.worthMerging(parts, incoming[segment], effort)...)
	}
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	for _, p := range l.files {
		if p.deletionRecords > maxDeletionRecords && !slices.Contains(plan.sources, p) {
			plan.folded = append(plan.folded, p)
		}
	}
	return plan
}

// memorySize is about what a file's rows took when they were judged to fill it.
func memorySize(p *part) (bytes int64) {
	chunks := p.file.Load().Chunks
	for i := range chunks {
		bytes += chunks[i].Bytes + 8*int64(chunks[i].Rows)
	}
	return bytes
}

func (s *Store) tailIsDue(l *layout) bool {
	rows, dead := 0, 0
	for _, p := range l.tail {
		partRows, partDead := p.counts()
		rows, dead = rows+partRows, dead+partDead
	}
	return rows >= s.limits.tailRows || dead >= s.limits.bulkRows/2 && dead > rows/2 ||
		len(l.tail) >= maxTailParts/4 || l.tailBytes() > s.limits.tailBytes/2
}

// worthMerging picks from one segment's small files. A file is merged only with
// at least half as many rows again, so a row is rewritten a logarithmic number of times.
func (s *Store) worthMerging(small []*part, incoming int, effort effort) []*part {
	slices.SortStableFunc(small, func(a, b *part) int { return cmp.Compare(a.size(), b.size()) })
	n, rows := 0, incoming
	for i, p := range small {
		if rows > 0 && (effort == thorough || p.size() <= max(2*rows, s.limits.bulkRows)) {
			n = i + 1
		}
		rows += p.size()
	}
	// Several must wait to be merged, so that a run of loads is not chased by compactions.
	const batch = 4
	if incoming == 0 && n < batch && effort != thorough {
		return nil
	}
	return slices.SortedFunc(slices.Values(small[:n]), func(a, b *part) int { return cmp.Compare(a.id, b.id) })
}
