package system

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func init() {
	define("satisfies_hash_partition", "Whether some keys belong to the hash partition of a table that has a modulus and a remainder.",
		kernel.F1("oid, int4, int4, any... -> bool", satisfiesHashPartition, kernel.CalledOnNull, kernel.Stable))
}

func satisfiesHashPartition(r *kernel.Row) bool {
	const firstKey = 3
	if r.IsNull(0) || r.IsNull(1) || r.IsNull(2) {
		return false
	}
	invalid := func(format string, args ...any) *pgerr.Error {
		return pgerr.New(pgerr.InvalidParameterValue, format, args...)
	}
	table := envOf(r.Call).Scope().Catalog.Table(catalog.OID(r.Int(0)))
	modulus, remainder := r.Int(1), r.Int(2)
	switch {
	case modulus <= 0:
		panic(invalid("modulus for hash partition must be an integer value greater than zero"))
	case remainder < 0:
		panic(invalid("remainder for hash partition must be an integer value greater than or equal to zero"))
	case remainder >= modulus:
		panic(invalid("remainder for hash partition must be less than modulus"))
	case table == nil:
		panic(pgerr.New(pgerr.UndefinedTable, "relation with OID %d does not exist", r.Int(0)))
	case !table.IsPartitioned() || table.Partitioning.Strategy != catalog.ByHash:
		panic(invalid(`"%s" is not a hash partitioned table`, table.Name))
	}
	keyTypes := table.Partitioning.KeyTypes(table)
	if given := len(r.Args) - firstKey; given != len(keyTypes) {
		panic(invalid("number of partitioning columns (%d) does not match number of partition keys provided (%d)", len(keyTypes), given))
	}
	var sum uint64
	for k, t := range keyTypes {
		given := r.Args[firstKey+k]
		areStrings := given.Underlying().Is(types.Text) && t.Underlying().Is(types.Varchar)
		if !given.Underlying().Is(t.Underlying()) && !areStrings {
			panic(invalid(`column %d of the partition key has type %s, but supplied value is of type %s`, k+1, t, given))
		}
		if !r.IsNull(firstKey + k) {
			sum = partition.Combine(sum, t, r.Value(firstKey+k))
		}
	}
	return sum%uint64(modulus) == uint64(remainder)
}
