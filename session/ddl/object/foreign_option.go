package object

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// ChangeOptions applies the OPTIONS clause of a foreign table, a server or a user mapping. No error shows a value.
func ChangeOptions(list catalog.Options, changes []*pg.Node) catalog.Options {
	for _, n := range changes {
		change := n.GetDefElem()
		option := catalog.Option{Name: change.Defname, Value: change.Arg.GetString_().GetSval()}
		at := list.Index(option.Name)
		isNew := change.Defaction != pg.DefElemAction_DEFELEM_SET && change.Defaction != pg.DefElemAction_DEFELEM_DROP
		switch {
		case isNew && at >= 0:
			panic(pgerr.New(pgerr.DuplicateObject, `option "%s" provided more than once`, option.Name))
		case isNew:
			list = append(list, option)
		case at < 0:
			panic(pgerr.New(pgerr.UndefinedObject, `option "%s" not found`, option.Name))
		case change.Defaction == pg.DefElemAction_DEFELEM_SET:
			list[at] = option
		default:
			list = slices.Delete(list, at, at+1)
		}
	}
	return list
}
