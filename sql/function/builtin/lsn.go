package builtin

import (
	"math/big"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

func init() {
	register("Positions in a PostgreSQL's log",
		fn("- pg_wal_lsn_diff", "The bytes between two positions.", "'1/10'::pg_lsn - '0/FFFFFFFF'", "17",
			kernel.F2("pg_lsn, pg_lsn -> numeric", func(a, b int64) number {
				return decimal.FromBig(new(big.Int).Sub(big.NewInt(a), big.NewInt(b)), 0)
			}, infallible)),
	)
}
