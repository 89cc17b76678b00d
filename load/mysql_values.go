package load

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"unicode/utf8"

	"github.com/pingcap/tidb/pkg/parser/ast"
	"github.com/pingcap/tidb/pkg/parser/opcode"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/gpgo/gpgo/sql/field"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// encodeInsert gives an encoder the rows of an INSERT that starts on some line.
func encodeInsert(e *encoder, lists [][]ast.ExprNode, statement string, line int64) error {
	rows := &field.Rows{Columns: make([]field.Column, len(e.columns))}
	counted := 0 // the offset in the statement up to which lines are
	for row, values := range lists {
		if len(values) != len(e.columns) {
			return fmt.Errorf("line %d: a row has %d values for %d columns", line, len(values), len(e.columns))
		}
		if offset := values[0].OriginTextPosition(); offset > counted && offset <= len(statement) {
			line += int64(strings.Count(statement[counted:offset], "\n"))
			counted = offset
		}
		rows.Lines = append(rows.Lines, line)
		for i, value := range values {
			c, err := literal(value)
			if err != nil {
				return fmt.Errorf("line %d, column %q: %w", line, e.columns[i].name, err)
			}
			ref := int64(field.Null)
			if !c.null {
				text := c.textFor(e.columns[i].t.Is(types.Bytea), e.columns[i].isBits)
				ref = rows.Data.Add(text)
				if err := checkText(text); err != nil {
					e.reject(row, i, err)
				}
			}
			e.refs[i] = append(e.refs[i], ref)
			rows.Columns[i].Refs = e.refs[i]
		}
	}
	e.encode(rows)
	return nil
}

func checkText(text []byte) error {
	if !utf8.Valid(text) {
		return pgerr.New(pgerr.CharacterNotInRepertoire, "it has bytes that do not fit the encoding; name the right one with --encoding")
	}
	return types.CheckUTF8(text)
}

// constant is a number's text, or the bytes of a string or of what is written in bits.
type constant struct {
	text           []byte
	null, isNumber bool
}

func literal(e ast.ExprNode) (constant, error) {
	if signed, ok := e.(*ast.UnaryOperationExpr); ok && signed.Op == opcode.Minus {
		c, err := literal(signed.V)
		c.text = append([]byte("-"), c.text...)
		return c, err
	}
	value, ok := e.(ast.ValueExpr)
	if !ok {
		return constant{}, errors.New("cannot load a value that is not a constant")
	}
	switch v := value.GetValue().(type) {
	case nil:
		return constant{null: true}, nil
	case string:
		return constant{text: []byte(v)}, nil
	case []byte:
		return constant{text: v}, nil
	case driver.BinaryLiteral:
		return constant{text: v}, nil
	default:
		return constant{text: fmt.Append(nil, v), isNumber: true}, nil
	}
}

// textFor writes a constant's bytes as a bytea, or as the number of a BIT column.
func (c constant) textFor(isBytea, isBits bool) []byte {
	switch {
	case isBytea:
		return types.Bytea.Print(nil, types.Value{Bytes: c.text}, format)
	case isBits && !c.isNumber:
		return []byte(new(big.Int).SetBytes(c.text).String())
	}
	return c.text
}
