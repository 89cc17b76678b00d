package builtin

import "github.com/gpgo/gpgo/sql/function/kernel"

func init() {
	const over = " OVER (ORDER BY x) FROM (VALUES (1), (1), (5)) t(x)"
	shifted := window("anyelement -> anyelement", "anyelement, int4 -> anyelement", "anycompatible, int4, anycompatible -> anycompatible")
	register("Window functions",
		fn("row_number", "The row's number in its partition.", "row_number()"+over, "1; 2; 3", window("-> int8")...),
		fn("rank", "The row number of the first peer.", "rank()"+over, "1; 1; 3", window("-> int8")...),
		fn("dense_rank", "The number of the row's group of peers.", "dense_rank()"+over, "1; 1; 2", window("-> int8")...),
		fn("percent_rank", "(rank - 1) / (rows - 1).", "percent_rank()"+over, "0; 0; 1", window("-> float8")...),
		fn("cume_dist", "The share of rows up to the last peer.", "cume_dist()"+over, "0.6666666666666666; 0.6666666666666666; 1", window("-> float8")...),
		fn("ntile", "The row's bucket when the partition is cut into equal ones.", "ntile(2)"+over, "1; 1; 2", window("int4 -> int4")...),
		fn("lag", "The value some rows before, or a default.", "lag(x, 1, 0)"+over, "0; 1; 1", shifted...),
		fn("lead", "The value some rows after, or a default.", "lead(x, 1, 0)"+over, "1; 5; 0", shifted...),
		fn("first_value", "The value at the frame's first row.", "first_value(x)"+over, "1; 1; 1", window("anyelement -> anyelement")...),
		fn("last_value", "The value at the frame's last row.", "last_value(x)"+over, "1; 1; 5", window("anyelement -> anyelement")...),
		fn("nth_value", "The value at the frame's n-th row.", "nth_value(x, 2)"+over, "1; 1; 1", window("anyelement, int4 -> anyelement")...),
	)
}

func window(signatures ...string) (overloads []overload) {
	for _, signature := range signatures {
		o := kernel.Declare(signature, calledOnNull)
		o.Window = true
		overloads = append(overloads, o)
	}
	return overloads
}
