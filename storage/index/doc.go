// Package index finds the rows of a fragment that have given keys.
//
// Nothing is stored for an index, so none can be stale or damaged, and a write
// pays nothing for one. [Find] goes from the cheapest test to the dearest:
//
//  1. It skips a fragment whose bounds exclude the keys.
//  2. It searches a file that happens to be sorted by the key.
//  3. Otherwise it derives a hash index. The cache keeps a file's, behind a
//     Bloom filter, and a memtable's grows with it.
//
// An index only proposes positions. The fragment's deletes and a comparison of
// the keys themselves decide.
//
// This package is part of the engine's inside and has no stable API.
package index
