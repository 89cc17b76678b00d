package distribution

import (
	"slices"

	"github.com/gpgo/gpgo/sql/logical"
)

// LocusKind is where the rows of a plan node are.
type LocusKind uint8

const (
	// General rows can be computed anywhere.
	General LocusKind = iota
	// Replicated rows can be read whole from any segment.
	Replicated
	// Single rows are all in one place: the coordinator, or one segment.
	Single
	// Scattered rows are each on one segment, no matter which.
	Scattered
	// Hashed rows are each on the segment that their key's group belongs to.
	Hashed
)

// Locus is where the rows of a plan node are. A node that is not Distributed
// runs once, on one goroutine, so nothing volatile runs once for each replica.
type Locus struct {
	Kind LocusKind
	// Keys has, for each part of a Hashed key, the columns that hold that part.
	Keys []logical.Set
	// OnSegment marks Single rows that have yet to reach the coordinator.
	OnSegment bool
}

// HashedOn returns the locus of rows placed by the given columns.
func HashedOn(columns []logical.ColumnID) Locus {
	l := Locus{Kind: Hashed}
	for _, id := range columns {
		l.Keys = append(l.Keys, logical.SetOf(id))
	}
	return l
}

// Distributed reports whether each segment has a share of the rows.
func (l Locus) Distributed() bool { return l.Kind >= Scattered }

// Groups reports whether rows that agree on the given columns are in one place.
func (l Locus) Groups(columns logical.Set) bool {
	if l.Kind != Hashed {
		return !l.Distributed()
	}
	return !slices.ContainsFunc(l.Keys, func(key logical.Set) bool { return !key.Meets(columns) })
}

// WithEqual returns the locus given that column b always equals column a.
func (l Locus) WithEqual(a, b logical.ColumnID) Locus {
	for i, key := range l.Keys {
		if key.Has(a) && !key.Has(b) {
			l.Keys = slices.Clone(l.Keys)
			l.Keys[i] = key.Union(logical.SetOf(b))
		}
	}
	return l
}

// Renamed returns the locus of the same rows when only the columns from are
// kept, under the ids to.
func (l Locus) Renamed(from, to []logical.ColumnID) Locus {
	if l.Kind != Hashed {
		return l
	}
	renamed := Locus{Kind: Hashed, Keys: make([]logical.Set, len(l.Keys))}
	for k, key := range l.Keys {
		for i, id := range from {
			if key.Has(id) {
				renamed.Keys[k].Add(to[i])
			}
		}
		if renamed.Keys[k].Empty() {
			return Locus{Kind: Scattered}
		}
	}
	return renamed
}
