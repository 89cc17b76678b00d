package system

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function/kernel"
)

// These describe what gpgo lacks.
func init() {
	define("pg_tablespace_location", "Empty, as there is only the data directory.", kernel.F1("oid -> text", func(int64) string { return "" }, kernel.Stable))
	define("pg_relation_is_publishable", "Whether a relation is a permanent table, although gpgo has no publications.",
		about("regclass -> bool", func(_ *kernel.Row, env Env, o catalog.Object) kernel.Maybe[bool] {
			table, ok := o.(*catalog.Table)
			temporary := env.Scope().IsTemporary(o) || env.Scope().IsOfOtherSession(o)
			return kernel.If(ok && table.Kind() == catalog.KindTable && !table.Unlogged && !temporary, relationKind(o) != 0)
		}))
	for _, name := range []string{"pg_is_in_recovery", "pg_is_wal_replay_paused"} {
		define(name, "False, as gpgo has no standbys.", fact("bool", func(Env) bool { return false }))
	}
}
