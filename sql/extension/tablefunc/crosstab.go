package tablefunc

import (
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func errCrosstabResult() *pgerr.Error {
	return pgerr.New(pgerr.DatatypeMismatch, "invalid crosstab return type")
}

func errCrosstabSource() *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, "invalid crosstab source data query")
}

// pivot makes one row of each run of the first argument's rows that have the same first column.
// place puts a source row, which is the nth of its run, into that.
func (c *call) pivot(check func([]types.T), place func(row, source []types.Value, nth int)) {
	var row []types.Value
	nth := 0
	c.query(string(c.args[0].Bytes), check, func(source []types.Value) {
		if row != nil && !row[0].Identical(source[0]) {
			c.emit(row)
			row = nil
		}
		if row == nil {
			nth = 0
			row = slices.Repeat([]types.Value{types.Null}, len(c.Result.Fields))
			copy(row, source[:len(source)-2]) // its name, and any extra columns
		}
		place(row, source, nth)
		nth++
	})
	if row != nil {
		c.emit(row)
	}
}

func pivotInOrder(c *call) {
	fields := c.Result.Fields
	check := func(source []types.T) {
		switch {
		case len(source) != 3:
			panic(errCrosstabSource().Detail("The query must return 3 columns: row_name, category, and value."))
		case len(fields) < 2:
			panic(errCrosstabResult().Detail("Return row must have at least two columns."))
		case differ(fields[0].Type, source[0]):
			panic(errCrosstabResult().Detail("Source row_name datatype %s does not match return row_name datatype %s.", source[0], fields[0].Type))
		}
		for i, field := range fields[1:] {
			if differ(field.Type, source[2]) {
				panic(errCrosstabResult().Detail("Source value datatype %s does not match return value datatype %s in column %d.", source[2], field.Type, i+2))
			}
		}
	}
	c.pivot(check, func(row, source []types.Value, nth int) {
		if nth+1 < len(row) {
			row[nth+1] = source[2]
		}
	})
}

func pivotByCategory(c *call) {
	places := c.categories()
	check := func(source []types.T) {
		switch needed := len(source) - 2 + len(places); {
		case len(places) == 0:
			panic(pgerr.New(pgerr.CardinalityViolation, "crosstab categories query must return at least one row"))
		case len(source) < 3:
			panic(errCrosstabSource().Detail("The query must return at least 3 columns: row_name, category, and value."))
		case len(c.Result.Fields) != needed:
			panic(errCrosstabResult().Detail("Return row must have %d columns, not %d.", needed, len(c.Result.Fields)))
		}
	}
	c.pivot(check, func(row, source []types.Value, _ int) {
		leading := len(source) - 2
		if place, listed := places[string(source[leading].Bytes)]; listed && !source[leading].Null {
			row[leading+place] = source[leading+1]
		}
	})
}

// categories returns the place of each value that the second argument's query yields.
func (c *call) categories() map[string]int {
	places := map[string]int{}
	check := func(columns []types.T) {
		if len(columns) != 1 {
			panic(pgerr.New(pgerr.InvalidParameterValue, "invalid crosstab categories query").Detail("The query must return one column."))
		}
	}
	c.query(string(c.args[1].Bytes), check, func(row []types.Value) {
		switch _, repeated := places[string(row[0].Bytes)]; {
		case row[0].Null:
			panic(pgerr.New(pgerr.NullValueNotAllowed, "crosstab category value must not be null"))
		case repeated:
			panic(pgerr.New(pgerr.DuplicateObject, "duplicate category name"))
		case len(places) > len(c.Result.Fields):
			panic(errCrosstabResult().Detail("Return row has fewer columns than there are categories."))
		}
		places[string(row[0].Bytes)] = len(places)
	})
	return places
}
