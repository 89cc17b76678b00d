// Package parquet reads other programs' Parquet files as batches, and writes
// batches as files that those programs read. It is the one mapping between their
// types and gpgo's, and knows no catalog or network. The files of gpgo's own
// tables have another, in storage/datafile, which is the data format.
//
// A [Reader] gives every column a type: a list of scalars is an array, and
// anything more deeply nested is JSON.
//
// A [Writer] rounds and drops nothing. A first pass shows each [Output] its
// values, and a column that Parquet's types cannot hold is written as text.
//
// This package is part of the engine's inside and has no stable API.
package parquet

import (
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// Parquet counts time from 1970, and gpgo from 2000. These are the former in the latter's terms.
const (
	unixEpochMicros = datetime.UnixEpoch * datetime.Second
	unixEpochDays   = unixEpochMicros / datetime.Day
)

// textFormat prints the same in every session.
var textFormat = types.DefaultFormat()
