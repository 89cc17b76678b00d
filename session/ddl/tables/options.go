package tables

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
)

var (
	// postgresOptions tune a storage that gpgo does not have. They are kept for dumps.
	postgresOptions = []string{"fillfactor", "toast_tuple_target", "parallel_workers", "user_catalog_table"}
	// greenplumOptions do too, and are dropped.
	greenplumOptions = []string{
		"appendonly", "appendoptimized", "orientation", "compresstype", "compresslevel",
		"blocksize", "checksum", "reorganize", "analyze_hll_non_part_table",
	}
)

// setOptions applies WITH (...). An option that names a distribution stands for a DISTRIBUTED clause.
func setOptions(e *object.Env, table *catalog.Table, list []*pg.Node) {
	setKeyedOptions(e, table, list, false)
	for _, n := range list {
		option := n.GetDefElem()
		switch name := option.Defname; {
		case name == system.DistributedOption || name == system.DistributedByOption:
			if e.Clauses.Distribution != nil {
				panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location))
			}
			e.Clauses.Distribution = distributionOption(option)
		case option.Defnamespace == "toast" || slices.Contains(greenplumOptions, name):
		case name == "oids":
			if settings.IsOn(option) {
				panic(pgerr.New(pgerr.FeatureNotSupported, "tables declared WITH OIDS are not supported"))
			}
		case slices.Contains(postgresOptions, name) || strings.HasPrefix(name, "autovacuum_") || strings.HasPrefix(name, "vacuum_"):
			table.Options = object.WithOption(table.Options, option)
		case keyed.IsOption(name):
		case name == incrementalOption:
			setIncremental(e, table, settings.IsOn(option), option.Location)
		default:
			panic(object.ErrUnknownOption(name))
		}
	}
}

// AlterOptions is SET (...), or SET DISTRIBUTED. It puts the table, and moves its rows if their distribution changes.
func AlterOptions(e *object.Env, table *catalog.Table, list []*pg.Node) {
	old := table.Distribution
	setOptions(e, table, list)
	if e.Clauses.Distribution != nil {
		chooseDistribution(e, table, nil)
	}
	if old.Kind == table.Distribution.Kind && slices.Equal(old.Keys, table.Distribution.Keys) {
		e.Put(table)
	} else {
		rewrite(e, table, nil)
	}
}

// ResetOptions is RESET (...). The caller puts the table.
func ResetOptions(e *object.Env, table *catalog.Table, list []*pg.Node) {
	given := settings.Options(list)
	if given[incrementalOption] != nil && table.IsIncremental() {
		panic(pgerr.Unsupported("making a view stop being incremental"))
	}
	for name := range given {
		table.Options = object.WithoutOption(table.Options, name)
	}
	setKeyedOptions(e, table, list, true)
}
