package ddl

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/parse"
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

// setOptions applies WITH (...). An option that names a policy stands for a DISTRIBUTED clause.
func (e *Env) setOptions(table *catalog.Table, list []*pg.Node) {
	e.setKeyedOptions(table, list, false)
	for _, n := range list {
		option := n.GetDefElem()
		switch name, value := option.Defname, settings.Argument(option.Arg); {
		case name == system.DistributedOption || name == system.DistributedByOption:
			if e.distribution != nil {
				panic(pgerr.New(pgerr.SyntaxError, "conflicting or redundant options").At(option.Location))
			}
			columns, ok := parse.SplitNames(value, ',')
			if e.distribution = (&parse.Distribution{Columns: columns, Location: option.Location}); name == system.DistributedOption {
				e.distribution.Columns, e.distribution.Replicated, ok = nil, value == "replicated", value == "replicated" || value == "randomly"
			}
			if !ok || value == "" {
				panic(pgerr.New(pgerr.InvalidParameterValue, `invalid value for option "%s": %s`, name, value))
			}
		case option.Defnamespace == "toast" || slices.Contains(greenplumOptions, name):
		case name == "oids":
			if isOn(option) {
				panic(pgerr.New(pgerr.FeatureNotSupported, "tables declared WITH OIDS are not supported"))
			}
		case slices.Contains(postgresOptions, name) || strings.HasPrefix(name, "autovacuum_") || strings.HasPrefix(name, "vacuum_"):
			resetOption(table, name)
			table.Options = append(table.Options, name+"="+value)
		case keyed.IsOption(name):
		case name == parse.IncrementalOption:
			e.setIncremental(table, option)
		default:
			panic(pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, name))
		}
	}
}

func resetOption(table *catalog.Table, name string) {
	if name == parse.IncrementalOption && table.Incremental {
		panic(pgerr.Unsupported("making a view stop being incremental"))
	}
	table.Options = slices.DeleteFunc(table.Options, func(option string) bool { return strings.HasPrefix(option, name+"=") })
}

func canDistribute(c *catalog.Column) bool { return c != nil && !c.Type.Underlying().Incomparable }

// choosePolicy applies the statement's DISTRIBUTED clause. Without one the key
// is the record key or the primary key, or else the first column that can be hashed.
func (e *Env) choosePolicy(table *catalog.Table, primaryKey []string) {
	d := e.distribution
	e.distribution = nil
	if d == nil {
		d = &parse.Distribution{}
		if table.Keyed != nil {
			primaryKey = nil
			for _, id := range table.Keyed.RecordKey {
				primaryKey = append(primaryKey, table.Column(id).Name)
			}
		}
		for _, name := range primaryKey {
			if canDistribute(table.ColumnNamed(name)) && !slices.Contains(d.Columns, name) {
				d.Columns = append(d.Columns, name)
			}
		}
		for i := 0; d.Columns == nil && i < len(table.Columns); i++ {
			if canDistribute(&table.Columns[i]) {
				d.Columns = []string{table.Columns[i].Name}
			}
		}
	}
	table.Policy = catalog.Policy{Kind: catalog.Random}
	if d.Replicated {
		table.Policy.Kind = catalog.Replicated
	}
	for _, name := range d.Columns {
		switch c := table.ColumnNamed(name); {
		case c == nil:
			panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" named in DISTRIBUTED BY clause does not exist`, name).At(d.Location))
		case slices.Contains(table.Policy.Keys, c.ID):
			panic(pgerr.New(pgerr.DuplicateColumn, "duplicate column in DISTRIBUTED BY clause").At(d.Location))
		case !canDistribute(c):
			panic(errNoOperatorClass(c.Type, "hash"))
		default:
			table.Policy.Kind, table.Policy.Keys = catalog.Hashed, append(table.Policy.Keys, c.ID)
		}
	}
}
