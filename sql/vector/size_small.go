//go:build smallbatch

package vector

// BatchRows is tiny under this tag, so that small tests cross batch boundaries.
const BatchRows = 64
