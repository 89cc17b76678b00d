package compact

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/table"
)

// Effort is how much a compaction takes on.
type Effort uint8

// The efforts, from least to most.
const (
	Routine     Effort = iota // what has become worth the writing
	Reorganize                // Routine, and files that are unclustered, have long pages or lie across a boundary of segments
	Flush                     // Routine, and the tail however short
	CopyOnWrite               // Flush, and every file with a deleted row
	Vacuum                    // CopyOnWrite, and every small, unclustered and straddling file
	Everything                // every file
)

const (
	// MaxTailLength is the number of memtables at which a tail's writers must flush it themselves.
	MaxTailLength = 64
	// maxRoutineFiles bounds the files in one routine compaction, and so its extra disk space.
	maxRoutineFiles = 16
	// maxDeleteRecords is how many a file may have in the commit log before they are folded.
	maxDeleteRecords = 256
)

// Plan is the work due on one table.
type Plan struct {
	// Inputs are to be replaced by files of their live rows.
	Inputs []*table.Fragment
	// Folded stay, and get one record in the commit log in place of their many old deletes.
	Folded []*table.Fragment
}

// Empty reports whether there is nothing to do.
func (p Plan) Empty() bool { return len(p.Inputs) == 0 && len(p.Folded) == 0 }

// Target is a table as of one commit.
type Target struct {
	Space    *table.Space
	Table    *catalog.Table
	Manifest *table.Manifest
	Commit   uint64
	// HistoryFloor is the commit up to which deleted rows need not be kept.
	HistoryFloor uint64
	// HasKeys says that rows are looked up one by one.
	HasKeys bool
	Indexer table.Indexer
}

// fileGroup is the files whose rows may share a file.
type fileGroup struct {
	segment   int
	partition string
	history   bool
}

// allSegments is the segment of the file that a small partition's rows share.
const allSegments = -1

type picker struct {
	Target
	effort   Effort
	segments int

	inputs []*table.Fragment
	// copiedFiles counts the inputs that count against maxRoutineFiles.
	copiedFiles int
	// incoming counts the rows that each group's new file gets so far, besides the tail's.
	incoming map[fileGroup]int
	// small has the files that are worth merging if there are others to merge with.
	small map[fileGroup][]*table.Fragment
}

// Pick decides on a compaction, without reading a file.
func Pick(target Target, effort Effort) Plan {
	p := picker{Target: target, effort: effort, segments: target.Space.SegmentsOf(target.Table)}
	tailRows := 0
	if effort >= Flush || p.tailIsDue() {
		p.inputs = slices.Clone(p.Manifest.Tail)
		for _, f := range p.inputs {
			tailRows += f.LiveRows()
		}
	}
	for _, f := range p.Manifest.AllFiles() {
		p.consider(f)
	}
	for group, files := range p.small {
		incoming := p.incoming[group]
		// Which partitions the tail's rows are in is not known.
		if !group.history && group.partition == "" {
			incoming += (tailRows + p.segments - 1) / p.segments
		}
		p.inputs = append(p.inputs, p.worthMerging(files, incoming)...)
	}
	slices.SortFunc(p.inputs, func(a, b *table.Fragment) int { return cmp.Compare(a.ID, b.ID) })
	return Plan{Inputs: p.inputs, Folded: p.worthFolding()}
}

func (p *picker) tailIsDue() bool {
	var rows, deleted int
	for _, f := range p.Manifest.Tail {
		memtableRows, memtableDeleted := f.Counts()
		rows += memtableRows
		deleted += memtableDeleted
	}
	isLong := rows >= p.Space.TailRows || len(p.Manifest.Tail) >= MaxTailLength/4
	isLarge := p.Manifest.TailBytes() > p.Space.TailBytes/2
	isMostlyDeleted := deleted >= p.Space.BulkRows/2 && deleted > rows/2
	return isLong || isLarge || isMostlyDeleted
}

// consider makes a file an input, a candidate for merging, or neither.
func (p *picker) consider(f *table.Fragment) {
	group := p.groupOf(f)
	rows, deleted := f.Counts()
	var untidy bool
	if f.History {
		deletes := f.File().Chunk(table.DeleteSeq)
		if uint64(deletes.Max.Word) <= p.HistoryFloor {
			deleted = rows
		}
		hasExpiredRows := uint64(deletes.Min.Word) <= p.HistoryFloor
		untidy = hasExpiredRows && p.effort >= Vacuum
	} else {
		untidy = p.isUntidy(f, group)
	}

	feedsHistory := p.Table.Keyed != nil && !f.History
	switch {
	case deleted == rows && !feedsHistory:
		// Dropping it reads and writes nothing.
		p.inputs = append(p.inputs, f)
	case p.effort < CopyOnWrite && p.copiedFiles == maxRoutineFiles:
		// It waits for the next round.
	case p.effort < Vacuum && f.File().Damaged():
		// Trying it again and again would keep the others from their turn.
	case p.mustCopy(f, rows, deleted, untidy):
		p.inputs = append(p.inputs, f)
		p.copiedFiles++
		lazymap.Set(&p.incoming, group, p.incoming[group]+rows-deleted)
	case !untidy && rows < p.Space.FileRows/2 && memorySize(f.File()) < p.Space.FileBytes/2:
		lazymap.Set(&p.small, group, append(p.small[group], f))
	}
}

// mustCopy reports whether a file is worth writing again even by itself.
func (p *picker) mustCopy(f *table.Fragment, rows, deleted int, untidy bool) bool {
	switch {
	case deleted > rows/5:
		return true
	case deleted > 0 && p.effort >= CopyOnWrite:
		return true
	case untidy && (p.effort == Reorganize || p.effort >= Vacuum):
		return true
	}
	return p.effort == Everything && !f.History
}

func (p *picker) straddlesSegments(f *table.Fragment) bool {
	return f.Groups.First.Segment(p.segments) != f.Groups.Last.Segment(p.segments)
}

func (p *picker) groupOf(f *table.Fragment) fileGroup {
	group := fileGroup{segment: f.Groups.First.Segment(p.segments), partition: f.Partition, history: f.History}
	isPartitioned := p.Table.Partition != nil || p.Table.Keyed != nil && p.Table.Keyed.Partition != nil
	if isPartitioned && !f.History && p.straddlesSegments(f) && f.Rows() <= p.Space.BulkRows {
		group.segment = allSegments
	}
	return group
}

// isUntidy reports whether a file of live rows, though right to read, is not as it would be written now.
func (p *picker) isUntidy(f *table.Fragment, group fileGroup) bool {
	if group.segment != allSegments && p.straddlesSegments(f) {
		return true
	}
	if p.HasKeys && f.File().HasLongPages() {
		return true
	}
	keyed := p.Table.Keyed
	if keyed == nil {
		return false
	}
	isUnclustered := keyed.ClusterBy != nil && !f.Clustered
	hasUnusedKeys := keyed.VirtualKeys && f.File().Chunk(catalog.RecordKey) != nil
	return isUnclustered || hasUnusedKeys
}

// memorySize is about what a file's rows took when they were judged to fill it.
func memorySize(f *table.File) (bytes int64) {
	for i := range f.Chunks {
		bytes += f.Chunks[i].Bytes + 8*int64(f.Chunks[i].Rows)
	}
	return bytes
}

// worthMerging picks from one group's small files. A file is merged only with
// at least half as many rows again, so a row is rewritten a logarithmic number of times.
func (p *picker) worthMerging(small []*table.Fragment, incoming int) []*table.Fragment {
	slices.SortStableFunc(small, func(a, b *table.Fragment) int { return cmp.Compare(a.Rows(), b.Rows()) })
	picked := 0
	rowsBefore := incoming
	for i, f := range small {
		isComparable := f.Rows() <= max(2*rowsBefore, p.Space.BulkRows)
		if rowsBefore > 0 && (isComparable || p.effort >= Vacuum) {
			picked = i + 1
		}
		rowsBefore += f.Rows()
	}
	// Several must wait to be merged, so that a run of loads is not chased by compactions.
	const minFiles = 4
	if incoming == 0 && picked < minFiles && p.effort < Vacuum {
		return nil
	}
	return small[:picked]
}

// worthFolding returns the files that stay, and whose many records of deletes folding would at least halve.
func (p *picker) worthFolding() (folded []*table.Fragment) {
	for _, f := range p.Manifest.Files {
		records := int(f.DeleteRecords.Load())
		if records > maxDeleteRecords && records > 2*f.RecentDeletes() && !slices.Contains(p.inputs, f) {
			folded = append(folded, f)
		}
	}
	return folded
}
