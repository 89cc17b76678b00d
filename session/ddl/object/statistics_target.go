package object

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// StatisticsTarget reads the value of SET STATISTICS. It takes and returns nil for the default.
func StatisticsTarget[T int | int32](target *pg.Integer) *T {
	const highest = 10000
	switch {
	case target == nil || target.Ival == -1:
		return nil
	case target.Ival < 0:
		panic(pgerr.New(pgerr.InvalidParameterValue, "statistics target %d is too low", target.Ival))
	}
	return new(T(min(target.Ival, highest)))
}
