// Package parquet reads other programs' Parquet files as batches, and writes
// batches as files that those programs read. It is the one mapping between their
// types and gpgo's, and knows no catalog or network. The files of gpgo's own
// tables have another, in storage/datafile, which is the data format.
//
// A [File] gives every column a type: a list of scalars is an array, and anything
// more deeply nested is JSON. A [Reader] decodes pages straight into vectors. It trusts no
// size in the file, holds a page of each column at a time, and yields only values that their type can hold.
//
// A [Writer] rounds and drops nothing. A first pass can show each [Output] its
// values, and a column that Parquet's types cannot hold is then written as text.
//
// parquet-go supplies the metadata's structures, Thrift and bit packing, and other libraries the
// compressions. Pages are decoded and encoded here, for three reasons. The library's reader refuses files
// that are in common use: Hadoop's LZ4, a key without a value in the metadata, a page of only NULLs. It allocates
// and recurses as far as a file asks, so a few bytes could end the server. And its writer takes up to 144 ns for a
// value, several times what DuckDB needs for all of a COPY.
//
// This package is part of the engine's inside and has no stable API.
package parquet

import (
	"fmt"
	"runtime"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

const magic = "PAR1"

// Parquet counts time from 1970, and gpgo from 2000. These are the former in the latter's terms.
const (
	unixEpochMicros = datetime.UnixEpoch * datetime.Second
	unixEpochDays   = unixEpochMicros / datetime.Day
)

// textFormat prints the same in every session.
var textFormat = types.DefaultFormat()

// malformed panics with the error for a file that breaks the format.
func malformed(format string, args ...any) {
	panic(codec.Damaged(fmt.Errorf(format, args...)))
}

// check panics with an error of the file or of reading it.
func check(err error) {
	if err != nil {
		panic(pgerr.From(codec.Damaged(err)))
	}
}

// catch turns those panics into *err. The decoders leave many bounds to the runtime's checks, so it takes its panics too.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *pgerr.Error:
		*err = r
	case runtime.Error:
		*err = codec.Damaged(fmt.Errorf("a page does not hold what it should (%w)", r))
	default:
		panic(r)
	}
}
