package load

import (
	"errors"
	"fmt"
	"io"
	"math/big"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/gpgo/gpgo/sql/types"
)

// insertRows yields the values of one INSERT.
type insertRows struct {
	*dump
	table     *table
	target    []*column
	lists     [][]ast.ExprNode
	statement string
	offset    int // in statement, of the latest row
	record    record
}

func (*insertRows) columns() []sourceColumn { return nil }

func (r *insertRows) next() (*record, error) {
	if len(r.lists) == 0 {
		return nil, io.EOF
	}
	values := r.lists[0]
	if r.lists, r.record.fields = r.lists[1:], r.record.fields[:0]; len(values) != len(r.target) {
		return nil, fmt.Errorf("line %d: a row has %d values for %d columns", r.record.line, len(values), len(r.target))
	}
	if offset := values[0].OriginTextPosition(); offset > r.offset && offset <= len(r.statement) {
		r.record.line, r.offset = r.record.line+strings.Count(r.statement[r.offset:offset], "\n"), offset
	}
	for i, e := range values {
		f, err := literal(e)
		c := r.target[i]
		if err != nil {
			return nil, fmt.Errorf("line %d, column %q: %w", r.record.line, c.name, err)
		}
		r.record.fields = append(r.record.fields, asColumn(f, c.t.Def == types.Bytea.Def, c.isBits))
	}
	return &r.record, nil
}

// literal returns a constant's text, or its bytes if it is a string or is written in bits.
func literal(e ast.ExprNode) (field, error) {
	if signed, ok := e.(*ast.UnaryOperationExpr); ok && signed.Op == opcode.Minus {
		f, err := literal(signed.V)
		f.text = append([]byte("-"), f.text...)
		return f, err
	}
	constant, ok := e.(ast.ValueExpr)
	if !ok {
		return field{}, errors.New("cannot load a value that is not a constant")
	}
	switch v := constant.GetValue().(type) {
	case nil:
		return field{}, nil
	case string:
		return field{[]byte(v), exact}, nil
	case []byte:
		return field{v, exact}, nil
	case driver.BinaryLiteral:
		return field{v, exact}, nil
	default:
		return field{fmt.Append(nil, v), jsonValue}, nil
	}
}

// asColumn writes a constant's bytes as a bytea, or as the number of a BIT column.
func asColumn(f field, isBytea, isBits bool) field {
	switch {
	case f.kind == absent:
		return f
	case isBytea:
		return field{types.Bytea.Print(nil, types.Value{Bytes: f.text}, format), exact}
	case isBits && f.kind == exact:
		return field{[]byte(new(big.Int).SetBytes(f.text).String()), exact}
	}
	return field{f.text, exact}
}
