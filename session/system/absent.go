package system

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

// These describe what gpgo lacks.
func init() {
	// Clients ask these about every relation, although gpgo has no object of their kinds.
	for _, name := range []string{
		"pg_get_partkeydef", "pg_get_partition_constraintdef",
	} {
		define(name, "NULL, as gpgo has nothing of this kind.", kernel.F1("oid, bool = false -> text", func(int64) maybeText { return maybeText{} }, kernel.Stable))
	}
	define("pg_tablespace_location", "Empty, as there is only the data directory.", kernel.F1("oid -> text", func(int64) string { return "" }, kernel.Stable))
	define("pg_relation_is_publishable", "Whether a relation is a permanent table, although gpgo has no publications.",
		about("regclass -> bool", func(_ *kernel.Row, env Env, o catalog.Object) kernel.Maybe[bool] {
			table, ok := o.(*catalog.Table)
			temporary := env.Scope().IsTemporary(o) || env.Scope().IsOfOtherSession(o)
			return kernel.If(ok && table.TableKind == catalog.OrdinaryTable && !table.Unlogged && !temporary, relationKind(o) != 0)
		}))
	ancestors := kernel.F1("regclass -> regclass", func(int64) kernel.Set { return kernel.SetOf(nil) }, kernel.Stable)
	ancestors.ResultName = "relid"
	define("pg_partition_ancestors", "No rows, as gpgo has no partitions.", ancestors)

	define("pg_partition_root", "NULL, as gpgo has no partitions.", kernel.F1("regclass -> regclass", func(int64) kernel.Maybe[int64] { return kernel.Maybe[int64]{} }, kernel.Stable))
	define("pg_partition_tree", "No rows, as gpgo has no partitions.",
		kernel.F1("regclass -> relid regclass, parentrelid regclass, isleaf bool, level int4", func(int64) kernel.Set { return kernel.SetOf(nil) }, kernel.Stable))
	define("pg_stat_get_numscans", "NULL, as gpgo does not count scans.", kernel.F1("oid -> int8", func(int64) kernel.Maybe[int64] { return kernel.Maybe[int64]{} }, kernel.Stable))
	for _, name := range []string{"pg_is_in_recovery", "pg_is_wal_replay_paused"} {
		define(name, "False, as gpgo has no standbys.", fact("bool", func(Env) bool { return false }))
	}
}
