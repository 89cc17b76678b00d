// Package index finds the rows of a fragment that have given keys, or keys in a range.
//
// A file has an index file for each key, which lists the rows' encoded keys in order.
// One that is missing or damaged is derived again from the rows. A memtable has a hash
// index, and sorted runs if it is asked for a range. Both grow with it.
//
// [Find] goes from the cheapest test to the dearest: the file's bounds, its Bloom filter,
// and one block of its index. A [Scan] merges the indexes of many fragments in order.
//
// An index only proposes positions. The fragment's deletes decide, and the rows
// themselves wherever a key was too long to be kept whole.
//
// This package is part of the engine's inside and has no stable API.
package index
