package optimizer

import (
	"github.com/gpgo/gpgo/optimizer/scalar"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage"
)

// What is assumed when nothing is known.
const (
	unknownRows        = 1000
	unknownDistinct    = 1e9 // as many as there are rows
	unknownEquality    = 0.05
	unknownSelectivity = 0.3
)

// estimator guesses row counts from what is known of each column where it is defined.
type estimator struct {
	stats map[logical.ColumnID]columnStats
	// unread has the stored columns that no estimate has yet asked about. Most are only carried along, and merging their sketches is slow.
	unread map[logical.ColumnID]func() columnStats
}

type columnStats struct {
	known bool
	// distinct shrinks with the rows. domain is how many values the column could
	// take, and shrinks only by conditions on the column itself.
	distinct, domain float64
	nulls            float64
	min, max         float64 // both zero if unknown
	source           *sourceStats
}

// sourceStats is shared by columns from the same rows, which cannot have more
// combinations than that.
type sourceStats struct{ rows float64 }

func (p *planner) storedStats(table storage.TableStats, id catalog.ColumnID, t types.T, source *sourceStats) columnStats {
	s := columnStats{known: true, distinct: source.rows, source: source}
	switch {
	case id == catalog.SegmentID:
		s.distinct = float64(p.Segments)
	case id >= 0 && table.Column != nil:
		stored := table.Column(id)
		s.distinct = min(max(stored.Distinct, 1), source.rows)
		s.nulls = stored.NullFraction
		lo, loOK := scalar.Magnitude(t, stored.Min)
		if hi, hiOK := scalar.Magnitude(t, stored.Max); loOK && hiOK {
			s.min, s.max = lo, hi
		}
	}
	s.domain = s.distinct
	return s
}

func (e *estimator) column(id logical.ColumnID) columnStats {
	if read := e.unread[id]; read != nil {
		delete(e.unread, id)
		e.stats[id] = read()
	}
	if s := e.stats[id]; s.distinct > 0 {
		return s
	}
	return columnStats{distinct: unknownDistinct, domain: 1}
}

// among returns the statistics of the column within some number of rows.
func (s columnStats) among(rows float64) columnStats {
	s.distinct = max(min(s.distinct, rows), 1)
	return s
}

// merged returns the statistics of two columns' rows together.
func (s columnStats) merged(t columnStats) columnStats {
	if t.distinct == 0 {
		return s
	}
	distinct := max(s.distinct, t.distinct)
	if distinct == 1 {
		distinct++ // usually a constant that tells the arms apart
	}
	return columnStats{
		known:    s.known && t.known,
		distinct: distinct,
		domain:   max(s.domain, t.domain),
		nulls:    max(s.nulls, t.nulls),
		min:      min(s.min, t.min),
		max:      max(s.max, t.max),
	}
}

func (e *estimator) statsOf(expr logical.Expr) columnStats {
	switch expr := scalar.Untried(expr).(type) {
	case *logical.Column:
		return e.column(expr.ID)
	case *logical.Cast:
		if expr.Fn == nil || expr.T.Category == types.CategoryNumeric {
			return e.statsOf(expr.Arg)
		}
	case *logical.Case:
		s := columnStats{distinct: e.statsOf(expr.Else).distinct, domain: 1}
		for _, result := range expr.Then {
			s.distinct += e.statsOf(result).distinct
		}
		return s
	}
	s := columnStats{distinct: 1, domain: 1}
	for id := range logical.Reads(expr).All() {
		operand := e.column(id)
		s.distinct *= operand.distinct
		s.source = operand.source
	}
	if logical.IsVolatile(expr) {
		s.distinct = unknownDistinct
	}
	if expr.Type().Is(types.Bool) {
		s.distinct = min(s.distinct, 2)
	}
	return s
}

// groups estimates the distinct combinations of keys among some rows.
func (e *estimator) groups(keys []logical.ColumnID, rows float64) float64 {
	bySource := map[*sourceStats]float64{}
	combinations := 1.0
	for id := range logical.SetOf(keys...).All() {
		s := e.column(id)
		if s.source == nil {
			combinations *= s.distinct
			continue
		}
		before := max(bySource[s.source], 1)
		bySource[s.source] = max(min(before*s.distinct, s.source.rows), before)
		combinations *= bySource[s.source] / before
	}
	return max(min(combinations, rows), 1)
}

// limitedRows estimates the rows that a Limit reads.
func (e *estimator) limitedRows(n *logical.Limit) float64 {
	if _, last, ok := n.ConstantBounds(); ok {
		return max(float64(last), 1)
	}
	return unknownRows
}

// expandedRows estimates the rows that set-returning calls give for one input
// row. Two constant numbers are taken as the ends of a series.
func (e *estimator) expandedRows(calls []logical.SetCall) float64 {
	rows := 1.0
	for _, call := range calls {
		estimate := 10.0
		if args := call.Call.Operands(); len(args) == 2 {
			first, firstOK := scalar.ConstantMagnitude(args[0])
			if last, lastOK := scalar.ConstantMagnitude(args[1]); firstOK && lastOK {
				estimate = last - first + 1
			}
		}
		rows = max(rows, estimate)
	}
	return rows
}
