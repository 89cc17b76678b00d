package index

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/table"
)

// Matches is the rows that a lookup found in all of a table's fragments.
type Matches struct {
	table.Selection
	// Probes has, for each row, the row of the probe's values that it matches.
	Probes []int32
}

// AddHits appends what Find returned for one fragment.
func (m *Matches) AddHits(r *table.Reader, hits []table.Hit) {
	m.Add(r, Positions(hits))
	for _, hit := range hits {
		m.Probes = append(m.Probes, hit.Key)
	}
}

// Positions returns the position of each hit.
func Positions(hits []table.Hit) []int32 {
	positions := make([]int32, len(hits))
	for i, hit := range hits {
		positions[i] = hit.Position
	}
	return positions
}

// Find returns the rows that have one of the probe's keys and were not deleted
// up to seq. A hit's Key is a row of the probe's values.
func Find(r *table.Reader, p *Probe, seq uint64) ([]table.Hit, error) {
	if r.Inserted == 0 || p.Misses(r.File()) {
		return nil, nil
	}
	if p.key.Exclusion != nil {
		return FindConflicts(*r, p, seq, func(_ *table.Reader, hits []table.Hit) ([]table.Hit, error) { return hits, nil })
	}
	return findEqual(r, p, seq)
}

// Filter removes the hits on rows that a search is not to see.
type Filter func(*table.Reader, []table.Hit) ([]table.Hit, error)

func byPosition(a, b table.Hit) int {
	return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Key, b.Key))
}

func findEqual(r *table.Reader, p *Probe, seq uint64) (hits []table.Hit, err error) {
	rows := p.rowsInRange(r)
	if len(rows) == 0 {
		return nil, nil
	}
	isExact := false
	switch {
	case r.Memtable() != nil:
		hits, err = candidatesInMemtable(r, p, rows, seq)
	case p.key == RowIDKey && isSortedByID(r.File()):
		hits, err = searchIDs(r, p, rows)
		isExact = true
	default:
		hits, err = candidatesInFile(r, p, rows)
		isExact = !p.encoded().isShortened
		// Rows are read a page at a time.
		slices.SortFunc(hits, byPosition)
	}
	if err != nil {
		return nil, err
	}
	hits = r.Fragment.DropDeleted(hits, seq)
	if isExact {
		return hits, nil
	}
	return confirm(r, p, hits)
}

// rowsInRange returns the probe's rows, less those whose first value is an integer outside a fragment's range.
func (p *Probe) rowsInRange(r *table.Reader) (rows []int32) {
	first := p.values[0]
	if !p.bounded || first.Kind != vector.Word {
		return p.rows
	}
	lo, hi := r.WordRange(p.key.Reads[0])
	if p.hi.Word < lo || p.lo.Word > hi {
		return nil
	}
	if lo <= p.lo.Word && p.hi.Word <= hi {
		return p.rows
	}
	for _, row := range p.rows {
		if word := first.Words[row]; lo <= word && word <= hi {
			rows = append(rows, row)
		}
	}
	return rows
}

// isSortedByID reports whether a file's own order serves as its index of row ids, as it does unless rows were updated.
func isSortedByID(f *table.File) bool { return f.Chunk(catalog.RowID).SortedRun > 0 }

func searchIDs(r *table.Reader, p *Probe, rows []int32) (hits []table.Hit, _ error) {
	err := r.Search(catalog.RowID, p.values[0].Words, rows, func(row int32, from, to int) {
		for position := from; position < min(to, r.Inserted); position++ {
			hits = append(hits, table.Hit{Position: int32(position), Key: row})
		}
	})
	return hits, err
}

// confirm keeps the hits whose whole keys are equal.
func confirm(r *table.Reader, p *Probe, hits []table.Hit) ([]table.Hit, error) {
	confirmed := hits[:0]
	unread := hits
	err := r.Each(p.key.Reads, Positions(hits), func(reads *vector.Batch) error {
		stored, err := p.key.evaluate(reads)
		if err != nil {
			return err
		}
		for i, hit := range unread[:reads.Rows] {
			if stored.equal(i, p.values, int(hit.Key)) {
				confirmed = append(confirmed, hit)
			}
		}
		unread = unread[reads.Rows:]
		return nil
	})
	return confirmed, err
}

// FindIDs returns, in rising order, the rows that have one of the ids and were
// not deleted up to seq.
func FindIDs(r *table.Reader, ids *idset.Set, seq uint64) ([]int32, error) {
	if r.Inserted == 0 {
		return nil, nil
	}
	// For about an eighth of the rows or more, reading all is quicker than looking each up.
	many := 16 + r.Inserted/8
	lo, hi := r.WordRange(catalog.RowID)
	inRange := ids.Between(lo, hi, many)
	if len(inRange) == many {
		return scanIDs(r, ids, seq)
	}
	if len(inRange) == 0 {
		return nil, nil
	}
	hits, err := Find(r, IDProbe(inRange), seq)
	slices.SortFunc(hits, func(a, b table.Hit) int { return cmp.Compare(a.Position, b.Position) })
	return Positions(hits), err
}

func scanIDs(r *table.Reader, ids *idset.Set, seq uint64) (found []int32, _ error) {
	deleted := r.Fragment.DeletedBy(seq, r.Inserted)
	position := int32(0)
	err := r.EachInRange(table.RowIDColumn, 0, r.Inserted, func(b *vector.Batch) error {
		for _, id := range b.Columns[0].Words {
			if !deleted.Has(position) && ids.Has(id) {
				found = append(found, position)
			}
			position++
		}
		return nil
	})
	return found, err
}
