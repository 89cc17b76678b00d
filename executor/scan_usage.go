package executor

import (
	"sync/atomic"

	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
)

// scanClaim lets one of the segments that run a scan count it.
type scanClaim struct{ taken atomic.Bool }

// claimKey is apart from the node itself, which is the key of its blocks.
type claimKey struct{ *plan.Scan }

// countScan counts a scan that is to read some blocks: once, however many segments take part in it.
func (s *scan) countScan(snapshot *storage.Snapshot, blocks []storage.Block) {
	isAlone := s.isRerun || s.w.gangSize == 1
	if isAlone || !shared[scanClaim](s.w.run, claimKey{s.node}).taken.Swap(true) {
		snapshot.CountScan(s.node.From.Table)
	} else {
		s.isCopy = !s.node.Locus.Distributed()
	}
	for _, b := range blocks {
		s.usage.Span += int64(b.Rows())
	}
}

// countExamined notes the visible rows among some that the scan has come to.
func (s *scan) countExamined(visible, covered int) {
	const reportEvery = 16 * vector.BatchRows
	s.usage.Examined += int64(visible)
	s.usage.Covered += int64(covered)
	if s.usage.Covered >= reportEvery {
		s.report()
	}
}

// report passes the scan's usage on to the profile and the current block's table.
func (s *scan) report() {
	if s.usage == (plan.Usage{}) {
		return
	}
	if s.usage.Examined > 0 && !s.isCopy {
		s.block.CountScanned(s.usage.Examined)
	}
	s.w.record(s.node, s.usage)
	s.usage = plan.Usage{}
}
