package optimizer

// Costs are about the nanoseconds that a row takes.
const (
	costColumn = 0.7 // to read or copy one column
	costExpr   = 1
	costMove   = 3 // to pass a motion, besides its columns
	costSort   = 3 // for each doubling of the rows
	costGroup  = 8
	costBuild  = 12
	costProbe  = 4
	// costMiss is added to a probe of a table with more than cachedRows rows.
	costMiss   = 12
	cachedRows = 200_000
	// costPair is for testing one pair in a join without keys.
	costPair = 2
	// costLookup is for one key of an index, and costFetch for each row that it finds.
	costLookup = 1000
	costFetch  = 400
	// costMerge is added for a row that is found in order.
	costMerge = 60
	// costRange is for each row of a table that has a range read from it, since each file has its own index.
	costRange = 0.03
	// costFilters is for each row of a table that a join seeks one key in, since each file has its own filter.
	costFilters = 0.002
	// filteredScanShare is about what is left of a scan's cost once a hash join's runtime filter drops most rows.
	filteredScanShare = 0.25
	// costRowByRow is for a batch of one row.
	costRowByRow = 200
	// costGang is for the goroutines and queues of a slice, however few its rows.
	costGang = 20_000
	// broadcastFactor weighs a broadcast row against a redistributed one. It does not
	// grow with the segments, which share one table, but one goroutine indexes it.
	broadcastFactor = 3
)

func moveCost(rows float64, columns int) float64 {
	return rows * (costMove + 2*costColumn*float64(columns))
}
