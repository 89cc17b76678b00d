package plan

import "github.com/gpgo/gpgo/sql/types"

// Footprint is the memory that a plan is expected to take, in bytes.
type Footprint struct {
	// Working is for the batches and blocks that pass through its goroutines.
	Working int64
	// Kept is for its hash tables, sorts and other collected rows.
	Kept int64
}

// Footprint estimates the plan's memory, as if all its operators ran at once.
func (p *Plan) Footprint() Footprint {
	const (
		batchRows = 2048
		// blockRows is the rows of a full data file, which a scan holds decoded.
		blockRows = 1 << 17
		// queuedBatches is about how many a motion holds for each sender.
		queuedBatches = 8
		largest       = 1 << 50
	)
	var working, kept float64
	p.Walk(func(n Node) {
		inFlight := batchRows * float64(p.Gang(n))
		switch n.(type) {
		case *Scan:
			inFlight *= blockRows / batchRows / 2 // packed columns are narrower
		case *Motion:
			inFlight = batchRows * queuedBatches * float64(p.Segments)
		}
		working += min(inFlight, n.Head().Rows) * p.rowBytes(n)
		kept += p.keptBy(n)
		for _, sub := range Subqueries(n) {
			kept += p.hashed(p.SubPlans[sub.Plan].Root)
		}
	})
	return Footprint{Working: int64(min(working, largest)), Kept: int64(min(kept, largest))}
}

// keptBy returns the bytes that a node collects.
func (p *Plan) keptBy(n Node) float64 {
	switch n := n.(type) {
	case *Join:
		return p.hashed(n.Inner)
	case *Aggregate, *Recursive:
		return p.hashed(n)
	case *Sort:
		if n.Count != nil {
			return 0
		}
		return p.hashed(n)
	case *Window, *Materialize:
		return n.Head().Rows * p.rowBytes(n)
	}
	return 0
}

// hashed returns the bytes of a node's rows with an index over them. Tables double as they grow.
func (p *Plan) hashed(n Node) float64 {
	const indexBytes = 8
	return 2 * n.Head().Rows * (p.rowBytes(n) + indexBytes)
}

// rowBytes is what one of a node's rows takes in vectors: a word for each column, and its strings.
func (p *Plan) rowBytes(n Node) (bytes float64) {
	const word = 8
	for _, id := range n.Head().Columns {
		bytes += word
		if t := p.Columns.Type(id); t.Rep == types.RepBytes {
			bytes += float64(typicalWidth(t))
		}
	}
	return bytes
}
