// Package trail finds the nth item of a sequence whose items differ in length, as those of an array or
// of JSON do. A loop over the items by number would otherwise parse all the earlier ones at each step.
//
// A Trail is given the bytes anew at each call, and checks them against those that it has parsed, which
// is far quicker than parsing. So it is right for any bytes, and its user need not know when they change.
//
// This package is part of the engine's inside and has no stable API.
package trail

import "bytes"

// Near is the number of items that are sooner parsed than remembered.
const Near = 64

// Trail remembers where the items of the last sequence start. The zero Trail is ready to use.
type Trail struct {
	parsed []byte
	// ends has the length of the first item, of the first two, and so on.
	ends []int
}

// Skip returns a sequence from item n on, or nil if it has fewer before that. length returns that
// of the first item in some bytes, or 0 if they have none. It must look at no byte past the item.
func (t *Trail) Skip(sequence []byte, n int, length func(rest []byte) int) []byte {
	known := min(n, len(t.ends))
	start := 0
	if known > 0 {
		start = t.ends[known-1]
	}
	if !bytes.HasPrefix(sequence, t.parsed[:start]) {
		known = 0
		start = 0
	}
	if known == n {
		return sequence[start:]
	}
	t.ends = t.ends[:known]
	end := start
	for len(t.ends) < n {
		size := length(sequence[end:])
		if size == 0 {
			break
		}
		end += size
		t.ends = append(t.ends, end)
	}
	t.parsed = append(t.parsed[:start], sequence[start:end]...)
	if len(t.ends) < n {
		return nil
	}
	return sequence[end:]
}
