package types

import (
	"encoding/binary"
	"fmt"
	"sync"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// A function that returns record may give a row of another shape at each call. Such a value
// has type Record itself, and starts with the number of its shape. It is never stored.

// maxShapes bounds the shapes, which last as long as the process.
const maxShapes = 1 << 16

var shapes struct {
	sync.RWMutex
	all     []T
	numbers map[string]int
}

// Shapeless returns a row of type t as a value of type Record.
func Shapeless(t T, row Value) (Value, error) {
	if row.Null || t.Fields == nil {
		return row, nil
	}
	key := string(appendShape(nil, t))
	shapes.Lock()
	defer shapes.Unlock()
	number, known := shapes.numbers[key]
	if !known {
		number = len(shapes.all)
		if number == maxShapes {
			return Null, pgerr.New(pgerr.ProgramLimitExceeded, "functions have returned records of more than %d shapes", maxShapes)
		}
		if shapes.numbers == nil {
			shapes.numbers = map[string]int{}
		}
		shapes.numbers[key] = number
		shapes.all = append(shapes.all, t)
	}
	shapes.all[number] = t // an enum in it may have gained a label
	return Value{Bytes: append(binary.AppendUvarint(nil, uint64(number)), row.Bytes...)}, nil
}

func appendShape(key []byte, t T) []byte {
	key = fmt.Append(key, t.OID, t.Mod, "(")
	for _, f := range t.Fields {
		key = appendShape(fmt.Appendf(key, "%q", f.Name), f.Type)
	}
	return append(key, ')')
}

// Shaped undoes Shapeless, for a value that is not NULL.
func Shaped(record Value) (T, Value) {
	number, size := binary.Uvarint(record.Bytes)
	shapes.RLock()
	defer shapes.RUnlock()
	return shapes.all[number], Value{Bytes: record.Bytes[size:]}
}

func shapelessCodec() Codec {
	refuse := func(_, _ []byte, _ *Format) (Value, error) {
		return Null, pgerr.New(pgerr.FeatureNotSupported, "input of anonymous composite types is not implemented")
	}
	return Codec{
		Parse:  refuse,
		Decode: refuse,
		Print: func(dst []byte, record Value, f *Format) []byte {
			t, row := Shaped(record)
			return t.Print(dst, row, f)
		},
		Encode: func(dst []byte, record Value, f *Format) []byte {
			t, row := Shaped(record)
			return t.Encode(dst, row, f)
		},
	}
}
