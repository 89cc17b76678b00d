package builtin

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/types/decimal"
)

func init() {
	register("Types",
		fn("pg_size_pretty", "A number of bytes in a suitable unit.", "pg_size_pretty(123456789::bigint)", "118 MB",
			kernel.F1("int8 -> text", func(n int64) string { return prettySize(decimal.New(n, 0)) }), kernel.F1("numeric -> text", prettySize)),
		fn("pg_size_bytes", "The inverse of pg_size_pretty.", "pg_size_bytes('1.5 kB')", "1536", kernel.F2("text -> int8", parseSize)),
	)
}

var sizeUnits = []string{"bytes", "kB", "MB", "GB", "TB", "PB"}

func prettySize(bytes number) string {
	size, unit := bytes, 0
	for ; size.Abs().Cmp(decimal.New(10<<10, 0)) >= 0 && unit < len(sizeUnits)-1; unit++ {
		size = bytes.DivTo(decimal.New(1<<(10*(unit+1)), 0), 0)
	}
	return fmt.Sprint(size, " ", sizeUnits[unit])
}

var sizeSyntax = regexp.MustCompile(`^\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*(\w*)\s*$`)

func parseSize(r *row, text string) int64 {
	if m := sizeSyntax.FindStringSubmatch(text); m != nil {
		n, err := decimal.Parse([]byte(m[1]))
		unit := slices.IndexFunc(sizeUnits, func(unit string) bool { return strings.EqualFold(unit, m[2]) })
		if err == nil && (unit >= 0 || m[2] == "" || strings.EqualFold(m[2], "B")) {
			return numberToInt(r, n.Mul(decimal.New(1<<(10*max(unit, 0)), 0)))
		}
	}
	panic(invalidParameter(`invalid size: "%s"`, text))
}
