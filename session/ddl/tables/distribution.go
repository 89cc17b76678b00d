package tables

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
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

// hashable returns the clause that distributes by those of some columns that can be hashed, or nil if none can.
func hashable(table *catalog.Table, columns []string) *parse.Distribution {
	var key []string
	for _, name := range columns {
		if canDistribute(table.ColumnNamed(name)) && !slices.Contains(key, name) {
			key = append(key, name)
		}
	}
	if key == nil {
		return nil
	}
	return &parse.Distribution{Columns: key}
}

func columnNames(table *catalog.Table, ids []catalog.ColumnID) []string {
	return sliceutil.Map(ids, func(id catalog.ColumnID) string { return table.Column(id).Name })
}

// distribution returns what the elements of a CREATE TABLE suggest, or nil: its primary key, else the
// columns that all its unique constraints share, else the distribution of the table that it is like.
func (elements *tableElements) distribution(table *catalog.Table, primaryKey []string) *parse.Distribution {
	var shared []string
	for _, c := range elements.constraints {
		switch key := parse.Strings(c.Keys); {
		case c.Contype != pg.ConstrType_CONSTR_UNIQUE:
		case shared == nil:
			shared = key
		default:
			shared = slices.DeleteFunc(shared, func(name string) bool { return !slices.Contains(key, name) })
		}
	}
	if byKey := cmp.Or(hashable(table, primaryKey), hashable(table, shared)); byKey != nil || elements.model == nil {
		return byKey
	}
	like := elements.model.Distribution
	return &parse.Distribution{Columns: columnNames(elements.model, like.Keys), Replicated: like.Kind == catalog.Replicated}
}

// queryDistribution returns the distribution that leaves a query's rows where they are made, or nil.
func queryDistribution(e *object.Env, table *catalog.Table, query *logical.Query) *parse.Distribution {
	if e.Settings.RandomByDefault || table.IsIncremental() {
		return nil
	}
	for _, key := range hashKeys(query.Root) {
		if logical.SetOf(key...).Within(logical.SetOf(query.Result...)) {
			return hashable(table, sliceutil.Map(key, func(id logical.ColumnID) string {
				return table.Columns[slices.Index(query.Result, id)].Name
			}))
		}
	}
	return nil
}

// hashKeys returns the lists of columns by which a node's rows would likely be spread, the likeliest first.
func hashKeys(node logical.Node) [][]logical.ColumnID {
	regrouped := func(input logical.Node, by []logical.ColumnID) (keys [][]logical.ColumnID) {
		for _, key := range hashKeys(input) {
			if logical.SetOf(key...).Within(logical.SetOf(by...)) {
				keys = append(keys, key)
			}
		}
		return append(keys, by)
	}
	switch n := node.(type) {
	case *logical.Scan:
		if n.Table.Distribution.Kind == catalog.Hashed {
			scanned := func(id catalog.ColumnID) logical.ColumnID { return n.Columns[slices.Index(n.Stored, id)] }
			return [][]logical.ColumnID{sliceutil.Map(n.Table.Distribution.Keys, scanned)}
		}
	case *logical.Filter, *logical.Compute, *logical.Expand, *logical.Sort:
		return hashKeys(*n.Inputs()[0])
	case *logical.Aggregate:
		return regrouped(n.Input, n.Keys)
	case *logical.Window:
		return regrouped(n.Input, n.PartitionBy)
	case *logical.Join:
		switch n.Kind {
		case logical.InnerJoin:
			return slices.Concat(hashKeys(n.Left), hashKeys(n.Right))
		case logical.LeftJoin:
			return hashKeys(n.Left)
		default:
		}
	}
	return nil
}

// defaultDistribution is for a table without a DISTRIBUTED clause: by its record key, else as suggested, else by its first column that can be hashed.
func defaultDistribution(e *object.Env, table *catalog.Table, suggested *parse.Distribution) *parse.Distribution {
	if table.Keyed != nil {
		suggested = hashable(table, columnNames(table, table.Keyed.RecordKey))
	} else if suggested == nil && e.Settings.RandomByDefault {
		return new(parse.Distribution)
	}
	for i := 0; suggested == nil && i < len(table.Columns); i++ {
		suggested = hashable(table, []string{table.Columns[i].Name})
	}
	return cmp.Or(suggested, new(parse.Distribution))
}

// checkHashClass refuses an operator class that could not hash a column. All that can place rows alike.
func checkHashClass(e *object.Env, name string, c *catalog.Column) {
	if isOfGreenplum5 := strings.HasPrefix(name, "cdbhash_"); name != "" && !isOfGreenplum5 {
		_, _, err := system.ChooseOperatorClass(e.Scope(), name, "hash", c.Type)
		pgerr.Check(err)
	}
}

// chooseDistribution applies the statement's DISTRIBUTED clause, or else the default. The suggestion may be nil.
func chooseDistribution(e *object.Env, table *catalog.Table, suggested *parse.Distribution) {
	d := e.Clauses.Distribution
	e.Clauses.Distribution = nil
	if d == nil {
		d = defaultDistribution(e, table, suggested)
	}
	table.Distribution = catalog.Distribution{Kind: catalog.Random}
	if d.Replicated {
		table.Distribution.Kind = catalog.Replicated
	}
	for i, name := range d.Columns {
		switch c := table.ColumnNamed(name); {
		case c == nil:
			panic(pgerr.New(pgerr.UndefinedColumn, `column "%s" named in DISTRIBUTED BY clause does not exist`, name).At(d.Location))
		case slices.Contains(table.Distribution.Keys, c.ID):
			panic(pgerr.New(pgerr.DuplicateColumn, "duplicate column in DISTRIBUTED BY clause").At(d.Location))
		case !canDistribute(c):
			panic(system.ErrNoOperatorClass(c.Type, "hash"))
		default:
			if d.Classes != nil {
				checkHashClass(e, d.Classes[i], c)
			}
			table.Distribution.Kind = catalog.Hashed
			table.Distribution.Keys = append(table.Distribution.Keys, c.ID)
		}
	}
}
