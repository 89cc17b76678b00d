//go:build !smallbatch

package vector

// BatchRows is the usual size of a batch: a few such columns fit the L1 and L2
// caches. It is a multiple of 64, the rows in a word of a mask.
const BatchRows = 2048
