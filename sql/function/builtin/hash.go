package builtin

import (
	"github.com/gpgo/gpgo/internal/jenkins"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

func init() {
	register("Bytes and encodings",
		fn("hashtext", "PostgreSQL's 32-bit hash of text, as for the key of an advisory lock.", "hashtext('the quick brown fox')", "-716906088",
			kernel.F1("text -> int4", func(text []byte) int64 { return int64(int32(jenkins.Hash(text, 0))) }, infallible)),
		fn("hashtextextended", "Its 64-bit form, with a seed.", "hashtextextended('twelve bytes', 7)", "5524862673995121598",
			kernel.F2("text, int8 -> int8", jenkins.Hash, infallible)),
	)
}
