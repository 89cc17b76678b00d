package tables

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// SetColumnOptions is a column's SET (...) or RESET (...), which take Greenplum's encoding too.
func SetColumnOptions(column *catalog.Column, list []*pg.Node, reset bool) {
	for _, n := range list {
		option := n.GetDefElem()
		kept := &column.Tuning.Options
		if slices.Contains(parse.EncodingOptions, option.Defname) {
			kept = &column.Encoding
		} else if !reset && option.Defname != "n_distinct" && option.Defname != "n_distinct_inherited" {
			panic(pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, option.Defname))
		}
		if reset {
			*kept = object.WithoutOption(slices.Clone(*kept), option.Defname)
		} else {
			*kept = object.WithOption(slices.Clone(*kept), option)
		}
	}
}

// TuneColumn is SET STATISTICS, STORAGE or COMPRESSION.
func TuneColumn(column *catalog.Column, cmd *pg.AlterTableCmd) {
	switch cmd.Subtype {
	case pg.AlterTableType_AT_SetStorage:
		setStorage(column, cmd.Def.GetString_().Sval)
	case pg.AlterTableType_AT_SetCompression:
		setCompression(column, cmd.Def.GetString_().Sval)
	default:
		column.Tuning.StatisticsTarget = object.StatisticsTarget[int32](cmd.Def.GetInteger())
	}
}

var (
	storageLetters     = map[string]byte{"": 0, "default": 0, "plain": 'p', "external": 'e', "extended": 'x', "main": 'm'}
	compressionLetters = map[string]byte{"": 0, "default": 0, "pglz": 'p', "lz4": 'l'}
)

func setStorage(column *catalog.Column, name string) {
	letter, known := storageLetters[strings.ToLower(name)]
	switch {
	case !known:
		panic(pgerr.New(pgerr.InvalidParameterValue, `invalid storage type "%s"`, name))
	case letter != 0 && letter != 'p' && column.Type.Len > 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "column data type %s can only have storage PLAIN", column.Type.Plain()))
	}
	column.Tuning.Storage = letter
}

func setCompression(column *catalog.Column, name string) {
	letter, known := compressionLetters[name]
	switch {
	case !known:
		panic(pgerr.New(pgerr.InvalidParameterValue, `invalid compression method "%s"`, name))
	case letter != 0 && column.Type.Len > 0:
		panic(pgerr.New(pgerr.FeatureNotSupported, "column data type %s does not support compression", column.Type.Plain()))
	}
	column.Tuning.Compression = letter
}
