package tables

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// distributionOption reads the option that stands for a DISTRIBUTED clause in dumps.
func distributionOption(option *pg.DefElem) *parse.Distribution {
	d := &parse.Distribution{Location: option.Location}
	value := settings.Argument(option.Arg)
	var ok bool
	if option.Defname == system.DistributedOption {
		d.Replicated = value == "replicated"
		ok = d.Replicated || value == "randomly"
	} else {
		d.Columns, ok = parse.SplitNames(value, ',')
	}
	if !ok || value == "" {
		panic(pgerr.New(pgerr.InvalidParameterValue, `invalid value for option "%s": %s`, option.Defname, value))
	}
	return d
}

func canDistribute(c *catalog.Column) bool { return c != nil && !c.Type.Underlying().Incomparable }

// defaultKey returns the record key or the primary key, or else the first column that can be hashed.
func defaultKey(table *catalog.Table, primaryKey []string) (key []string) {
	if table.Keyed != nil {
		primaryKey = nil
		for _, id := range table.Keyed.RecordKey {
			primaryKey = append(primaryKey, table.Column(id).Name)
		}
	}
	for _, name := range primaryKey {
		if canDistribute(table.ColumnNamed(name)) && !slices.Contains(key, name) {
			key = append(key, name)
		}
	}
	for i := 0; key == nil && i < len(table.Columns); i++ {
		if canDistribute(&table.Columns[i]) {
			key = []string{table.Columns[i].Name}
		}
	}
	return key
}

// chooseDistribution applies the statement's DISTRIBUTED clause, or else the default key.
func chooseDistribution(e *object.Env, table *catalog.Table, primaryKey []string) {
	d := e.Clauses.Distribution
	e.Clauses.Distribution = nil
	if d == nil {
		d = new(parse.Distribution)
		if primaryKey != nil || table.Keyed != nil || !e.Settings.RandomByDefault {
			d.Columns = defaultKey(table, primaryKey)
		}
	}
	table.Distribution = catalog.Distribution{Kind: catalog.Random}
	if d.Replicated {
		table.Distribution.Kind = catalog.Replicated
	}
	for _, name := range d.Columns {
		switch c := table.ColumnNamed(name); {
		case c == nil:
			panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" named in DISTRIBUTED BY clause does not exist`, name).At(d.Location))
		case slices.Contains(table.Distribution.Keys, c.ID):
			panic(pgerr.New(pgerr.DuplicateColumn, "duplicate column in DISTRIBUTED BY clause").At(d.Location))
		case !canDistribute(c):
			panic(system.ErrNoOperatorClass(c.Type, "hash"))
		default:
			table.Distribution.Kind = catalog.Hashed
			table.Distribution.Keys = append(table.Distribution.Keys, c.ID)
		}
	}
}
