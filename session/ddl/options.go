package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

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
		"appendonly", "appendoptimized", "orientation", "compresstype", "compresslevel", "blocksize", "checksum", "reorganize", "analyze_hll_non_part_table",
	}
)

// setOptions applies WITH (...). An option that names a distribution stands for a DISTRIBUTED clause.
func (e *Env) setOptions(table *catalog.Table, list []*pg.Node) {
	e.setKeyedOptions(table, list, false)
	for _, n := range list {
		option := n.GetDefElem()
		switch name := option.Defname; {
		case name == system.DistributedOption || name == system.DistributedByOption:
			if e.clauses.Distribution != nil {
				panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location))
			}
			e.clauses.Distribution = distributionOption(option)
		case option.Defnamespace == "toast" || slices.Contains(greenplumOptions, name):
		case name == "oids":
			if settings.IsOn(option) {
				panic(pgerr.New(pgerr.FeatureNotSupported, "tables declared WITH OIDS are not supported"))
			}
		case slices.Contains(postgresOptions, name) || strings.HasPrefix(name, "autovacuum_") || strings.HasPrefix(name, "vacuum_"):
			table.Options = withOption(table.Options, option)
		case keyed.IsOption(name):
		case name == incrementalOption:
			e.setIncremental(table, settings.IsOn(option), option.Location)
		default:
			panic(errUnknownOption(name))
		}
	}
}

func errUnknownOption(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, name)
}

// withOption sets an option in a list of name=value.
func withOption(list []string, option *pg.DefElem) []string {
	return append(withoutOption(list, option.Defname), option.Defname+"="+settings.Argument(option.Arg))
}

func withoutOption(list []string, name string) []string {
	return slices.DeleteFunc(list, func(option string) bool { return strings.HasPrefix(option, name+"=") })
}

// alterOptions is SET (...).
func (e *Env) alterOptions(o catalog.Object, list []*pg.Node) {
	switch o := o.(type) {
	case *catalog.View:
		setViewOptions(o, list)
		e.checkUpdatable(o)
	case *catalog.Index:
		setIndexOptions(o, list)
	case *catalog.Table:
		old := o.Distribution
		e.setOptions(o, list)
		if e.clauses.Distribution != nil {
			e.chooseDistribution(o, nil)
		}
		if old.Kind != o.Distribution.Kind || !slices.Equal(old.Keys, o.Distribution.Keys) {
			e.rewrite(o, nil)
			return
		}
	}
	e.put(o)
}

// resetOptions is RESET (...).
func (e *Env) resetOptions(o catalog.Object, list []*pg.Node) {
	given := settings.Options(list)
	switch o := o.(type) {
	case *catalog.View:
		if given["security_invoker"] != nil {
			o.Invoker = false
		}
		if given["security_barrier"] != nil {
			o.Barrier = false
		}
		if given["check_option"] != nil {
			o.CheckOption = ""
		}
	case *catalog.Index:
		for name := range given {
			o.Options = withoutOption(o.Options, name)
		}
	case *catalog.Table:
		if given[incrementalOption] != nil && o.IsIncremental() {
			panic(pgerr.Unsupported("making a view stop being incremental"))
		}
		for name := range given {
			o.Options = withoutOption(o.Options, name)
		}
		e.setKeyedOptions(o, list, true)
	}
	e.put(o)
}
