package bind

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/syntax"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// keyFunction binds record_key(t) or partition_path(t), or returns nil if the call is neither.
func (b *binder) keyFunction(name catalog.QualifiedName, n *pg.FuncCall) logical.Expr {
	if !syntax.IsSystem(name) || name.Name != "record_key" && name.Name != "partition_path" || len(n.Args) != 1 || n.Args[0].GetColumnRef() == nil {
		return nil
	}
	_, it := b.ResolveColumn(n.Args[0].GetColumnRef())
	if it == nil {
		return nil
	}
	if it.KeyedTable() == nil {
		panic(errNotKeyed(it.Name).At(n.Location))
	}
	return b.KeyText(it, name.Name)
}

func errNotKeyed(name string) *pgerr.Error {
	return pgerr.New(pgerr.WrongObjectType, `"%s" is not a keyed table`, name).
		Hint("A table is keyed if it was created WITH (record_key = ...).")
}
