package file

import (
	"context"
	"slices"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Dataset is the rows of some files that have been surveyed, or will be when the planner first asks.
type Dataset struct {
	Title string
	// Survey must return the same each time.
	Survey func() (*dataset.Layout, []dataset.Input, error)
	// Columns has the dataset's column for each of the source's.
	Columns []int
	Format  *types.Format
	Memory  *memory.Budget
	// InOrder has one goroutine read all files.
	InOrder bool
}

// Up to these sizes one goroutine reads the files, and so keeps the order of their rows.
const (
	smallBytes = 4 << 20
	smallRows  = 100_000
)

// Name implements logical.RowSource.
func (d *Dataset) Name() string { return d.Title }

// Estimate implements logical.RowSource. It leaves an error for Splits.
func (d *Dataset) Estimate() logical.SourceEstimate {
	layout, inputs, err := d.Survey()
	if err != nil {
		return logical.SourceEstimate{}
	}
	var rows float64
	var bytes int64
	for i, f := range layout.Files {
		rows += f.Rows
		bytes += inputs[i].Size
	}
	return logical.SourceEstimate{
		Rows:     max(rows, 1),
		Parallel: !d.InOrder && (bytes > smallBytes || rows > smallRows),
		Column: func(position int) logical.ColumnEstimate {
			if column := d.Columns[position]; column >= 0 {
				return layout.Stats(column)
			}
			return logical.ColumnEstimate{Min: types.Null, Max: types.Null}
		},
	}
}

// Splits implements logical.RowSource.
func (d *Dataset) Splits(ctx context.Context, request logical.Request) ([]logical.Split, error) {
	layout, inputs, err := d.Survey()
	if err != nil {
		return nil, err
	}
	columns := sliceutil.Map(request.Positions, func(position int) int { return d.Columns[position] })
	readers := readersFor(request)
	headroom := NewHeadroom(ctx, d.Memory)
	start := func(ctx context.Context, i int) (pass, error) {
		f, in := layout.Files[i], inputs[i]
		if f.Format == "" || !request.MayMatch(func(at int) (logical.Bounds, bool) { return layout.Bounds(f, in.Name, columns[at]) }) {
			return nil, nil
		}
		for _, condition := range request.Conditions {
			if at, value, ok := equality(condition, request.Columns); ok && layout.Excludes(f, columns[at], value) {
				return nil, nil
			}
		}
		reading, err := layout.Read(ctx, f, in, headroom.Reserve)
		if err != nil {
			return nil, err
		}
		return &datasetPass{reading, columns, d.Format, request, readAheadFor(in, request.Memory/int64(readers))}, nil
	}
	return (&passes{start: start, files: len(inputs), end: headroom.Release}).newSplits(readers), nil
}

// equality matches column = constant, for a type whose equal values have equal bytes. It returns the column's place and the constant.
func equality(condition logical.Expr, columns []logical.ColumnID) (at int, _ types.Value, ok bool) {
	compare, ok := condition.(*logical.Compare)
	if !ok || compare.Op != function.Equal {
		return 0, types.Null, false
	}
	for _, sides := range [][2]logical.Expr{{compare.Left, compare.Right}, {compare.Right, compare.Left}} {
		column, isColumn := sides[0].(*logical.Column)
		constant, isConstant := sides[1].(*logical.Const)
		if isColumn && isConstant && vector.IsOwnKey(column.Type()) {
			at = slices.Index(columns, column.ID)
			return at, constant.Value, at >= 0
		}
	}
	return 0, types.Null, false
}

// readAheadFor is large for a remote file, each of whose reads is a request. A local one's pages should stay in the processor's cache.
func readAheadFor(in dataset.Input, memory int64) int {
	if objstore.Scheme(in.Name) == "" {
		return 0
	}
	return int(min(memory/2, 16<<20))
}

type datasetPass struct {
	reading   *dataset.Reading
	columns   []int
	format    *types.Format
	request   logical.Request
	readAhead int
}

func (p *datasetPass) newCursor() cursor {
	c := p.reading.NewCursor(p.columns, p.format, p.readAhead)
	c.MayMatch = p.request.MayMatch
	return c
}

func (p *datasetPass) close() { p.reading.Close() }
