package bind

import (
	"math"
	"strconv"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/bind/build"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

func (b *binder) literal(n *pg.A_Const) logical.Expr {
	switch v := n.Val.(type) {
	case *pg.A_Const_Ival:
		return build.Int4(int64(v.Ival.Ival))
	case *pg.A_Const_Boolval:
		return &logical.Const{Value: types.BoolValue(v.Boolval.Boolval), T: types.Bool}
	case *pg.A_Const_Sval:
		return &logical.Const{Value: types.TextValue(v.Sval.Sval), T: types.Unknown}
	case *pg.A_Const_Fval:
		digits, base := v.Fval.Fval, 0
		if !strings.ContainsAny(digits, "xXoObB") {
			digits, base = strings.ReplaceAll(digits, "_", ""), 10
		}
		if i, err := strconv.ParseInt(digits, base, 64); err == nil {
			if math.MinInt32 <= i && i <= math.MaxInt32 {
				return build.Int4(i)
			}
			return logical.Int8(i)
		}
		return &logical.Const{Value: pgerr.MustAt(types.Numeric.Parse(nil, []byte(digits), b.Env.Format()))(n.Location), T: types.Numeric}
	case *pg.A_Const_Bsval:
		return &logical.Const{Value: pgerr.MustAt(types.Bit.Parse(nil, []byte(v.Bsval.Bsval), nil))(n.Location), T: types.Bit}
	}
	return logical.Null(types.Unknown)
}
