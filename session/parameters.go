package session

import (
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// declaredTypes returns the types that a Parse message gives its parameters.
func declaredTypes(c *catalog.Catalog, database catalog.OID, oids []uint32) ([]types.T, error) {
	declared := make([]types.T, len(oids))
	for i, oid := range oids {
		if oid == 0 {
			declared[i] = types.Unknown
			continue
		}
		t, ok := c.Within(database).Type(types.OID(oid))
		if !ok || t.Parse == nil {
			return nil, pgerr.Unsupported("a parameter of the type with OID %d", oid)
		}
		declared[i] = t
	}
	return declared, nil
}

// bindPortal returns a portal with the arguments and the result formats of a Bind message.
func bindPortal(f *frame.Frame, prepared *Prepared, params [][]byte, paramFormats, resultFormats []int16) (*portal, error) {
	values, err := readParams(f, prepared.Params, params, paramFormats)
	if err != nil {
		return nil, err
	}
	description := RowDescription{Fields: prepared.Fields}
	if prepared.ReturnsRows {
		description.Binary, err = binaryFormats(resultFormats, len(prepared.Fields), "result")
		if err != nil {
			return nil, err
		}
	}
	args := frame.Arguments{Types: prepared.Params, Values: values}
	return &portal{prepared: prepared, args: args, description: description}, nil
}

func readParams(f *frame.Frame, paramTypes []types.T, params [][]byte, formatCodes []int16) ([]types.Value, error) {
	binary, err := binaryFormats(formatCodes, len(params), "parameter")
	if err != nil || len(params) == 0 {
		return nil, err
	}
	format := f.Format()
	values := make([]types.Value, len(params))
	for i, data := range params {
		value, err := readParam(paramTypes[i], data, binary != nil && binary[i], format)
		if err != nil {
			return nil, pgerr.From(err).Where("portal parameter $%d", i+1)
		}
		values[i] = value.Clone() // the next message overwrites data
	}
	return values, nil
}

func readParam(t types.T, data []byte, binary bool, format *types.Format) (types.Value, error) {
	if data == nil {
		return types.Null, nil
	}
	if binary {
		return t.Decode(nil, data, format)
	}
	text, err := format.ClientText(data)
	if err != nil {
		return types.Null, err
	}
	return t.Parse(nil, text, format)
}

// The protocol's format codes.
const (
	textFormat   = 0
	binaryFormat = 1
)

// binaryFormats says which of n values are binary. The protocol's list may have one code for all, or none if all are text.
func binaryFormats(codes []int16, n int, what string) ([]bool, error) {
	if len(codes) == 0 {
		return nil, nil
	}
	if len(codes) != 1 && len(codes) != n {
		return nil, pgerr.New(pgerr.ProtocolViolation, "bind message has %d %s formats but needs %d", len(codes), what, n)
	}
	binary := make([]bool, n)
	for i := range binary {
		code := codes[i%len(codes)]
		if code != textFormat && code != binaryFormat {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
		binary[i] = code == binaryFormat
	}
	return binary, nil
}
