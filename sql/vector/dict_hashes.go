package vector

import "github.com/zeebo/xxh3"

// DictHashes has the XXH3 hash of each entry of a dictionary, once enough rows have
// come with it to pay for them.
type DictHashes struct {
	dict     *Vector
	rowsSeen int
	hashes   []uint64
}

// Of counts some more rows, and returns the hashes by code, or nil. The dictionary may be nil.
func (d *DictHashes) Of(dict *Vector, rows int) []uint64 {
	if dict != d.dict {
		d.dict = dict
		d.rowsSeen = 0
		d.hashes = d.hashes[:0]
	}
	d.rowsSeen += rows
	if dict == nil || 4*d.rowsSeen < dict.Len() {
		return nil
	}
	for code := len(d.hashes); code < dict.Len(); code++ {
		d.hashes = append(d.hashes, xxh3.Hash(dict.Bytes(code)))
	}
	return d.hashes
}
