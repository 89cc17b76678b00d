package indexes

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/ddl/object"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// chooseOperators gives the keys of an exclusion constraint's index their operators.
func chooseOperators(e *object.Env, table *catalog.Table, index *catalog.Index, names []*pg.Node) {
	switch method := index.Method; {
	case method == "gin" || method == "brin" || method == "bitmap":
		panic(pgerr.New(pgerr.FeatureNotSupported, `access method "%s" does not support exclusion constraints`, method))
	case len(names) > 1 && (method == "hash" || method == "spgist"):
		panic(pgerr.New(pgerr.FeatureNotSupported, `access method "%s" does not support multicolumn indexes`, method))
	}
	for i, name := range names {
		key := &index.Keys[i]
		key.Operator = object.Qualify(name.GetList().Items).Name
		CheckOperator(e, index, key.Operator, system.KeyType(e, table, *key))
	}
}

// CheckOperator fails unless an exclusion constraint's index can compare values of type t by an operator.
func CheckOperator(e *object.Env, index *catalog.Index, operator string, t types.T) {
	if operator == "%" {
		panic(pgerr.Unsupported("an exclusion constraint on similarity").Detail("It would depend on each session's threshold."))
	}
	result := pgerr.Must(bind.OperatorResult(e, operator, t))
	signature := fmt.Sprintf("%s(%s,%[2]s)", operator, t.Underlying().Plain())
	isEquality := operator == "=" || operator == "<>"
	switch byOrder := index.Method == "" || index.Method == "hash"; {
	case !result.Is(types.Bool) || !isEquality && !slices.Contains([]string{"&&", "-|-", "~="}, operator):
		panic(pgerr.New(pgerr.WrongObjectType, "operator %s is not commutative", signature).
			Detail("Only commutative operators can be used in exclusion constraints."))
	case byOrder && operator != "=" || isEquality && t.Underlying().Incomparable:
		panic(pgerr.New(pgerr.WrongObjectType, `operator %s is not a member of an operator family of access method "%s"`, signature, cmp.Or(index.Method, "btree")).
			Detail("The exclusion operator must be related to the index operator class for the constraint."))
	}
}
