package keyed

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
)

// QueryKind is which function in FROM reads a keyed table's past.
type QueryKind uint8

// The kinds of query, with their arguments and outputs.
const (
	Timeline    QueryKind = iota // (): instant, action and three counts of rows
	Files                        // (): name, partition, bytes, rows and live rows
	AsOf                         // (moment): Columns
	LatestState                  // (begin [, end]): Columns
	CDC                          // (begin [, end]): op, instant, Columns before, Columns after
)

// Query is one such call. A moment is the text of an instant, or a timestamptz.
type Query struct {
	Kind    QueryKind
	Table   *catalog.Table
	Columns []catalog.ColumnID
}

// Past is the part of a running statement's function.Env that answers a Query.
type Past interface {
	PastRows(*function.Call, *Query) function.RowGenerator
}
