package storage

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
)

// effort is how much a rewrite takes on.
type effort uint8

const (
	routine    effort = iota // what has become worth the writing
	settled                  // also files that are unclustered, or lie across a boundary of segments
	flushing                 // routine, and the tail however short
	copying                  // also every file with a deleted row
	thorough                 // also every small, unclustered and straddling file
	everything               // every file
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

// fileGroup is the files whose rows may share a file.
type fileGroup struct {
	segment   int
	partition string
	history   bool
}

// planner decides on a rewrite.
type planner struct {
	*Store
	rewritePlan
	table    *catalog.Table
	effort   effort
	segments int
	// incoming counts the rows that each group's new file gets so far, besides the tail's.
	incoming map[fileGroup]int
	small    map[fileGroup][]*part
	files    int
}

func (s *Store) planRewrite(table *catalog.Table, l *layout, effort effort) rewritePlan {
	p := planner{Store: s, table: table, effort: effort, segments: s.segmentsOf(table)}
	fromTail := 0
	if effort >= flushing || s.tailIsDue(l) {
		p.sources = slices.Clone(l.tail)
		for _, part := range l.tail {
			fromTail += part.live()
		}
	}
	floor := s.historyFloor(table)
	for _, part := range slices.Concat(l.files, l.history) {
		p.consider(part, floor)
	}
	for group, parts := range p.small {
		incoming := p.incoming[group]
		// Which partitions the tail's rows are in is not known.
		if !group.history && group.partition == "" {
			incoming += (fromTail + p.segments - 1) / p.segments
		}
		p.sources = append(p.sources, s.worthMerging(parts, incoming, effort)...)
	}
	slices.SortFunc(p.sources, func(a, b *part) int { return cmp.Compare(a.id, b.id) })
	rewritten := setOf(p.sources)
	s.commitMu.Lock()
	defer s.commitMu.Unlock()
	for _, part := range l.files {
		if part.deletionRecords > maxDeletionRecords && part.deletionRecords > 2*part.stampedDeaths() && !rewritten[part] {
			p.folded = append(p.folded, part)
		}
	}
	return p.rewritePlan
}

// allSegments is the segment of the file that a small partition's rows share.
const allSegments = -1

func (p *planner) groupOf(part *part) fileGroup {
	group := fileGroup{part.Groups.First.Segment(p.segments), part.Partition, part.History}
	straddles := part.Groups.Last.Segment(p.segments) != group.segment
	if k := p.table.Keyed; straddles && k != nil && k.Partition != nil && !part.History && part.size() <= p.limits.bulkRows {
		group.segment = allSegments
	}
	return group
}

// isMisplaced reports whether a file of live rows, though right to read, would be better written again.
func (p *planner) isMisplaced(part *part, group fileGroup) bool {
	if group.segment != allSegments && part.Groups.Last.Segment(p.segments) != group.segment {
		return true
	}
	k := p.table.Keyed
	return k != nil && (k.ClusterBy != nil && !part.Clustered || k.VirtualKeys && part.file.Load().Chunk(catalog.RecordKey) != nil)
}

func (p *planner) consider(part *part, floor uint64) {
	f, group := part.file.Load(), p.groupOf(part)
	rows, dead := part.counts()
	var misplaced bool
	if part.History {
		deaths := f.Chunk(deathColumn)
		if uint64(deaths.Max.Word) <= floor {
			dead = rows
		}
		misplaced = uint64(deaths.Min.Word) <= floor && p.effort >= thorough
	} else {
		misplaced = p.isMisplaced(part, group)
	}
	switch {
	case dead == rows && (p.table.Keyed == nil || part.History): // there is nothing to read
		p.sources = append(p.sources, part)
	case p.effort < copying && p.files == routineFiles, p.effort < thorough && f.damaged.Load(): // it is left for now
	case dead > rows/5, dead > 0 && p.effort >= copying, misplaced && (p.effort == settled || p.effort >= thorough), p.effort == everything && !part.History:
		p.sources, p.files = append(p.sources, part), p.files+1
		remember(&p.incoming, group, p.incoming[group]+rows-dead)
	case !misplaced && rows < p.limits.fileRows/2 && memorySize(part) < p.limits.fileBytes/2:
		remember(&p.small, group, append(p.small[group], part))
	}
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

// worthMerging picks from one group's small files. A file is merged only with
// at least half as many rows again, so a row is rewritten a logarithmic number of times.
func (s *Store) worthMerging(small []*part, incoming int, effort effort) []*part {
	slices.SortStableFunc(small, func(a, b *part) int { return cmp.Compare(a.size(), b.size()) })
	n, rows := 0, incoming
	for i, p := range small {
		if rows > 0 && (effort >= thorough || p.size() <= max(2*rows, s.limits.bulkRows)) {
			n = i + 1
		}
		rows += p.size()
	}
	// Several must wait to be merged, so that a run of loads is not chased by compactions.
	const batch = 4
	if incoming == 0 && n < batch && effort < thorough {
		return nil
	}
	return small[:n]
}
