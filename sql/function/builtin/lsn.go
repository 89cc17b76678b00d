package builtin

import (
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

func init() {
	register("Positions in a PostgreSQL's log",
		fn("- pg_wal_lsn_diff", "The bytes between two positions.", "'1/10'::pg_lsn - '0/FFFFFFFF'", "17",
			kernel.F2("pg_lsn, pg_lsn -> numeric", func(a, b int64) number { return lsnOffset(a).Sub(lsnOffset(b)) }, infallible)),
		fn("+", "The position some bytes later.", "'0/FFFFFFFF'::pg_lsn + 17", "1/10",
			kernel.F2("pg_lsn, numeric -> pg_lsn", advanceLSN),
			kernel.F2("numeric, pg_lsn -> pg_lsn", func(bytes number, lsn int64) value { return advanceLSN(lsn, bytes) })),
		fn("-", "The position some bytes earlier.", "'1/10'::pg_lsn - 17", "0/FFFFFFFF",
			kernel.F2("pg_lsn, numeric -> pg_lsn", func(lsn int64, bytes number) value { return advanceLSN(lsn, bytes.Neg()) })),
	)
}

func lsnOffset(word int64) number { return decimal.FromInt128(0, uint64(types.LSNOf(word)), 0) }

func advanceLSN(word int64, bytes number) value {
	if !bytes.IsFinite() {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot move a pg_lsn by %s", bytes))
	}
	high, low, fits := lsnOffset(word).Add(bytes).Round(0).Int128(64)
	if !fits || high != 0 {
		panic(invalidParameter("pg_lsn out of range"))
	}
	return types.LSN(low).Value()
}
