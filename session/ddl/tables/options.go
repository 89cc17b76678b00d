package tables

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/indexes"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/partition"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// postgresOptions tune a storage that gpgo does not have. They are kept for dumps.
var postgresOptions = []string{"fillfactor", "toast_tuple_target", "parallel_workers", "user_catalog_table"}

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
		case option.Defnamespace == "toast" || name == "reorganize":
		case name == "orientation" && settings.Argument(option.Arg) == parse.RowOrientation:
			table.Options = append(object.WithoutOption(table.Options, name), "orientation=row")
		case slices.Contains(catalog.StorageOptions, name):
			table.Options = object.WithOption(table.Options, option)
		case name == "oids":
			if settings.IsOn(option) {
				panic(pgerr.New(pgerr.FeatureNotSupported, "tables declared WITH OIDS are not supported"))
			}
		case slices.Contains(postgresOptions, name) || strings.HasPrefix(name, "autovacuum_") || strings.HasPrefix(name, "vacuum_"):
			table.Options = object.WithOption(table.Options, option)
		case slices.Contains(partition.ClassicOptions, name) || catalog.IsPublishOption(name):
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
		checkInTree(e, table)
		e.Put(table)
	} else {
		redistribute(e, table)
	}
}

// redistribute moves the rows of a table that has a new distribution, and gives that to its partitions.
func redistribute(e *object.Env, table *catalog.Table) {
	tree := e.EditTree(table)
	if e.Only {
		tree = tree[:1]
	}
	for _, each := range tree[1:] {
		if each.TableKind != catalog.ForeignTable {
			each.Distribution.Kind = table.Distribution.Kind
			each.Distribution.Keys = catalog.MapColumns(table, each).All(table.Distribution.Keys)
		}
	}
	rewrite(e, tree, nil)
	for _, each := range e.Tree(table) {
		checkInTree(e, each)
	}
}

// SetAccessMethod is USING or SET ACCESS METHOD, and the default for an empty name. It changes only what the catalogs show.
func SetAccessMethod(e *object.Env, table *catalog.Table, name string) {
	name = cmp.Or(name, e.Settings.Get("default_table_access_method"))
	if !slices.Contains([]string{catalog.Heap, catalog.AORow, catalog.AOColumn}, name) {
		panic(indexes.ErrNoAccessMethod(name))
	}
	if table.DeclaredMethod() == name { // as pg_dump says again of a partitioned table
		return
	}
	if table.AccessMethod = name; name == catalog.Heap {
		table.AccessMethod = ""
	}
	for _, superseded := range []string{"appendonly", "appendoptimized", "orientation"} {
		table.Options = object.WithoutOption(table.Options, superseded)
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

// InheritedOptions returns those of a table's that a new partition takes after. A location is only one table's.
func InheritedOptions(table *catalog.Table) []string {
	return slices.DeleteFunc(slices.Clone(table.Options), catalog.IsPublishOption)
}
