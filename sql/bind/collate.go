package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// byteCollations are the names under which text sorts as gpgo sorts it.
var byteCollations = []string{"default", "C", "POSIX", "ucs_basic", "pg_c_utf8", "C.utf8", "C.UTF-8"}

// CheckCollation refuses a collation that does not sort by bytes.
func CheckCollation(name []*pg.Node, location int32) error {
	if last := name[len(name)-1].GetString_().Sval; !slices.Contains(byteCollations, last) {
		return pgerr.Unsupported(`collation "%s"`, last).Detail("Text sorts by bytes, as under the C collation.").At(location)
	}
	return nil
}

func (b *binder) collate(n *pg.CollateClause) logical.Expr {
	e := b.Expr(n.Arg)
	t := e.Type().Underlying()
	if t.IsArray() {
		t = t.Element()
	}
	if t.Category != types.CategoryString && !t.Is(types.Unknown) {
		panic(pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", e.Type().Plain()).At(n.Location))
	}
	return pgerr.MustAt(e, CheckCollation(n.Collname, n.Location))(n.Location)
}
