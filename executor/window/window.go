// Package window computes window calls over whole partitions that are in memory
// and in order. Every step works on all rows at once, however small the partitions.
//
// This package is part of the engine's inside and has no stable API.
package window

import (
	"math"
	"slices"

	"github.com/gpgo/gpgo/internal/parallel"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// BytesPerRow is the memory that computing needs besides the rows and the results.
const BytesPerRow = 64

// span is the rows in [from, to).
type span struct{ from, to int32 }

func (s span) len() int32 { return max(s.to-s.from, 0) }

// runs divides rows into consecutive spans.
type runs struct {
	// of has each row's run, and starts each run's first row, then the row count.
	of, starts []int32
}

func (r *runs) set(isFirst []bool) {
	of := vector.Resize(r.of, len(isFirst))
	starts := vector.Resize(r.starts, len(isFirst)+1)
	count := 0
	for i, first := range isFirst {
		starts[count] = int32(i)
		count += vector.Bit(first)
		of[i] = int32(count - 1)
	}
	r.of = of
	r.starts = append(starts[:count], int32(len(isFirst)))
}

func (r *runs) around(row int) span { return span{r.starts[r.of[row]], r.starts[r.of[row]+1]} }

// Computer computes the calls of one Window node. It belongs to one goroutine.
type Computer struct {
	context *eval.Context
	node    *logical.Window
	input   logical.Set
	calls   []*call
	// orderColumn is the position of the first ordering column, for RANGE offsets.
	orderColumn int
	orderType   types.T

	rows              *vector.Batch
	excerpt           Excerpt
	tooFar            bool
	partitions, peers runs
	frames            []span
	picks             []int32
	candidates        candidates
	ranges            []function.Range
	notNull           vector.RowMask
}

type call struct {
	logical.WindowCall
	result types.T
	args   []*eval.Expr
	filter *eval.Expr
	// offsets are those of the frame's start and end, where it has them.
	offsets [2]*eval.Expr
	values  []*vector.Vector
	out     vector.Vector
	// accumulator and byFrame serve an aggregate that takes whole frames.
	accumulator function.Accumulator
	byFrame     vector.Vector
	// pieces has an unbounded aggregate's state for each piece of a large partition.
	pieces vector.Vector
}

// New returns a Computer for batches that hold the given columns.
func New(context *eval.Context, n *logical.Window, input []logical.ColumnID, columns *logical.Columns) *Computer {
	c := &Computer{context: context, node: n, input: logical.SetOf(input...)}
	if len(n.OrderBy) > 0 {
		c.orderColumn = slices.Index(input, n.OrderBy[0].Column)
		c.orderType = columns.Type(n.OrderBy[0].Column)
	}
	for _, spec := range n.Calls {
		// Without an order, all rows of a partition are peers.
		if frame := &spec.Frame; len(n.OrderBy) == 0 && frame.Unit == logical.Range {
			frame.Start.Kind = logical.UnboundedPreceding
			frame.End.Kind = logical.UnboundedFollowing
		}
		compiled := &call{WindowCall: spec, result: columns.Type(spec.Column), args: eval.CompileAll(context, spec.Args, input)}
		if spec.Filter != nil {
			compiled.filter = eval.Compile(context, spec.Filter, input)
		}
		for i, offset := range []logical.Expr{spec.Frame.Start.Offset, spec.Frame.End.Offset} {
			if offset != nil {
				compiled.offsets[i] = eval.Compile(context, offset, input)
			}
		}
		c.calls = append(c.calls, compiled)
	}
	return c
}

// Compute returns a vector for each call, valid until the next use. The flags
// mark the first row of each partition, and of each group of peers.
func (c *Computer) Compute(rows *vector.Batch, startsPartition, startsPeers []bool, excerpt Excerpt) (results []*vector.Vector, err error) {
	c.rows, c.excerpt = rows, excerpt
	c.tooFar = false
	c.partitions.set(startsPartition)
	c.peers.set(startsPeers)
	for _, call := range c.calls {
		if call.Fn.Aggregate != nil {
			err = c.aggregate(call)
		} else {
			err = c.function(call)
		}
		if err == nil && c.tooFar {
			err = ErrTooFar
		}
		if err != nil {
			return nil, err
		}
		results = append(results, &call.out)
	}
	return results, nil
}

func (c *call) evalArgs(b *vector.Batch, rows []int32) error {
	c.values = c.values[:0]
	for _, arg := range c.args {
		v, err := arg.EvalRows(b, rows)
		if err != nil {
			return err
		}
		c.values = append(c.values, v)
	}
	return nil
}

func (c *Computer) function(call *call) error {
	switch name := call.Fn.Name; name {
	case "lag", "lead":
		return c.shift(call, name == "lag")
	case "first_value", "last_value", "nth_value":
		return c.pickFromFrame(call)
	case "ntile":
		return c.ntile(call)
	}
	rank, ok := rankings[call.Fn.Name]
	if !ok {
		return pgerr.Unsupported("window function %s", call.Fn.Name)
	}
	if call.Fn.Name != "row_number" && call.Fn.Name != "dense_rank" {
		for i := c.excerpt.From; i < c.excerpt.To; i++ {
			c.requireInside(i, int64(c.peers.around(i).from), int64(c.peers.around(i).to))
		}
	}
	call.out.Reset(vector.Word, c.rows.Rows)
	parallel.Ranges(c.rows.Rows, func(from, to int) {
		for i := from; i < to; i++ {
			call.out.Words[i] = rank(c, i)
		}
	})
	return nil
}

// place returns where a position stands in a row's partition, counting from zero.
func (c *Computer) place(row int, position int32) int64 {
	return int64(position-c.partitions.around(row).from) + c.excerpt.RowsBefore
}

func (c *Computer) partitionRows(row int) int64 {
	return c.place(row, c.partitions.around(row).to) + c.excerpt.RowsAfter
}

func share(part, whole int64) int64 { return int64(math.Float64bits(float64(part) / float64(whole))) }

// rankings return a row's result as a word.
var rankings = map[string]func(c *Computer, row int) int64{
	"row_number": func(c *Computer, row int) int64 { return c.place(row, int32(row)) + 1 },
	"rank":       func(c *Computer, row int) int64 { return c.place(row, c.peers.around(row).from) + 1 },
	"dense_rank": func(c *Computer, row int) int64 {
		return int64(c.peers.of[row]-c.peers.of[c.partitions.around(row).from]) + c.excerpt.GroupsBefore + 1
	},
	"percent_rank": func(c *Computer, row int) int64 {
		return share(c.place(row, c.peers.around(row).from), max(c.partitionRows(row)-1, 1))
	},
	"cume_dist": func(c *Computer, row int) int64 {
		return share(c.place(row, c.peers.around(row).to), c.partitionRows(row))
	},
}

func (c *Computer) ntile(call *call) error {
	counts, err := call.args[0].EvalRows(c.rows, c.partitions.starts[:len(c.partitions.starts)-1])
	if err != nil {
		return err
	}
	call.out.Reset(vector.Word, c.rows.Rows)
	for i := range call.out.Words {
		partition := int(c.partitions.of[i])
		if counts.IsNull(partition) {
			call.out.SetNull(i)
			continue
		}
		tiles := counts.Words[partition]
		if tiles <= 0 {
			return pgerr.New(pgerr.InvalidArgumentForNtileFunction, "argument of ntile must be greater than zero")
		}
		// The first tiles take one more row each, until the remainder is used up.
		position, rows := c.place(i, int32(i)), c.partitionRows(i)
		size, larger := rows/tiles, rows%tiles
		if position < larger*(size+1) {
			call.out.Words[i] = position/(size+1) + 1
		} else {
			call.out.Words[i] = (position-larger)/size + 1
		}
	}
	return nil
}
