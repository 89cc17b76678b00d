package copyio

import (
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/decimal"
	"github.com/gpgo/gpgo/sql/vector"
)

// convertColumn makes v the values of one column. A field that has none is NULL, and is reported.
func (c *chunk) convertColumn(v *vector.Vector, column int, reject func(row int, field []byte, err error)) {
	s := c.source
	t := s.columns[column].Type.Underlying()
	v.Reset(vector.KindOf(t), len(c.rowLines))
	for row := range v.Words {
		if v.Words[row] = c.fields[row*len(s.columns)+column]; v.Words[row] == nullField {
			v.SetNull(row)
		}
	}
	if !s.options.Binary && (c.keepText(v, t) || c.parseScaled(v, t)) {
		return
	}
	input := t.Input
	if s.options.Binary {
		input = binaryInput(t)
	} else if t.Mod == types.NoMod {
		input = t.Parse
	}
	if c.scratch == nil {
		c.scratch = make([]byte, 0, 256)
	}
	if v.Kind == vector.Scaled {
		v.Kind = vector.Bytes
	}
	for row := range v.Words {
		if v.IsNull(row) {
			continue
		}
		field := c.field(c.fields[row*len(s.columns)+column])
		switch value, err := input(c.scratch, field, s.format); {
		case err != nil:
			v.SetNull(row)
			reject(row, field, err)
		case v.Kind == vector.Bytes:
			v.SetBytes(row, value.Bytes)
		default:
			v.Words[row] = value.Word
		}
	}
}

func binaryInput(t types.T) func(buf, field []byte, f *types.Format) (types.Value, error) {
	if t.Mod == types.NoMod || t.Modifier == nil {
		return t.Decode
	}
	fitted := make([]byte, 0, 64)
	return func(buf, field []byte, f *types.Format) (types.Value, error) {
		v, err := t.Decode(buf, field, f)
		if err != nil {
			return v, err
		}
		return t.Modifier.Fit(fitted, v, t.Mod, false)
	}
}

// keepText leaves strings where they lie in the chunk, if all surely fit their type.
func (c *chunk) keepText(v *vector.Vector, t types.T) bool {
	const modHeader = 4
	if !t.Is(types.Text) && !t.Is(types.Varchar) {
		return false
	}
	if t.Mod != types.NoMod {
		for _, ref := range v.Words {
			if ref&vector.MaxBytes > int64(t.Mod-modHeader) {
				return false
			}
		}
	}
	v.Borrow(c.data)
	return true
}

// parseScaled reads numerics straight into words, if all are plain and can share a scale.
func (c *chunk) parseScaled(v *vector.Vector, t types.T) bool {
	if v.Kind != vector.Scaled {
		return false
	}
	precision, scale, declared := t.Precision()
	if !declared {
		precision, scale = decimal.MaxWordDigits, -1
	} else if scale < 0 {
		return false
	}
	limit := decimal.Pow10[min(precision, decimal.MaxWordDigits)]
	for row, ref := range v.Words {
		if v.IsNull(row) {
			continue
		}
		coef, written, ok := decimal.ParseScaled(c.field(ref))
		if scale < 0 {
			scale = written
		}
		if ok && written != scale {
			coef, ok = decimal.Rescale(coef, written, scale)
			ok = ok && declared
		}
		if !ok || max(coef, -coef) >= limit {
			return false
		}
		v.Words[row] = coef
	}
	v.Scale = max(scale, 0)
	return true
}
