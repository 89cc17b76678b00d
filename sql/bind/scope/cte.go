package scope

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// CTE is an item of WITH.
type CTE struct {
	Syntax *pg.CommonTableExpr
	Level  *Level
	// Plan is set once the query is bound. Until then, columns are those of the work table, if any.
	Plan    *logical.CTE
	Columns []Column
	Started bool
	// WorkScan is the query's reference to itself.
	WorkScan   *logical.WorkScan
	WorkScanAt int32
}

// Rename returns a query's columns under the names that the WITH item lists.
func (c *CTE) Rename(columns []Column) []Column {
	names := parse.Strings(c.Syntax.Aliascolnames)
	if len(names) > len(columns) {
		panic(pgerr.New(pgerr.InvalidColumnReference, `WITH query "%s" has %d columns available but %d columns specified`,
			c.Syntax.Ctename, len(columns), len(names)).At(c.Syntax.Location))
	}
	columns = slices.Clone(columns)
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// FindCTE returns the innermost WITH item of a name, or nil.
func (s *State) FindCTE(name string) *CTE {
	for l := s.Level; l != nil; l = l.Parent {
		for _, c := range l.CTEs {
			if c.Syntax.Ctename == name {
				return c
			}
		}
	}
	return nil
}
