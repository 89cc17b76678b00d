package iceberg

import (
	"bytes"
	"errors"
	"io"
	"math/big"
	"time"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// The records of Avro files are decoded without a schema of gpgo's, since each version and writer has other fields.
type record map[string]any

func (r record) int(name string) int64 {
	switch n := r[name].(type) {
	case int32:
		return int64(n)
	case int64:
		return n
	}
	return 0
}

func (r record) text(name string) string {
	text, _ := r[name].(string)
	return text
}

func (r record) list(name string) []any {
	list, _ := r[name].([]any)
	return list
}

func (r record) bytes(name string) *[]byte {
	if value, ok := r[name].([]byte); ok {
		return &value
	}
	return nil
}

func asRecord(value any) record {
	r, _ := value.(map[string]any)
	return r
}

// readRecords shows start a file's header, and visit each record.
func readRecords(content []byte, start func(*ocf.Reader) error, visit func(record) error) error {
	r, err := ocf.NewReader(bytes.NewReader(content), ocf.WithSchemaOpts(avro.WithLaxNames(nil)))
	if err != nil {
		return damaged(err)
	}
	defer r.Close()
	if err := start(r); err != nil {
		return err
	}
	for {
		var decoded any
		err := r.Decode(&decoded)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damaged(err)
		}
		if err := visit(asRecord(decoded)); err != nil {
			return err
		}
	}
}

// fromAvro converts a partition's value.
func fromAvro(t Type, decoded any) (_ types.Value, ok bool) {
	s, isScalar := t.Scalar()
	if !isScalar {
		return types.Null, true
	}
	switch v := decoded.(type) {
	case nil:
		return types.Null, true
	case bool:
		return types.BoolValue(v), s.Is(types.Bool)
	case int32:
		return fromAvro(t, int64(v))
	case int64:
		value, ok := fromWord(s, v)
		return value, ok && s.Rep == types.RepInt
	case float32:
		return fromAvro(t, float64(v))
	case float64:
		return types.FloatValue(v), s.Rep == types.RepFloat
	case time.Duration:
		return fromAvro(t, v.Microseconds())
	case time.Time:
		if s.Is(types.Date) {
			return fromAvro(t, datetime.FloorDiv(v.Unix(), 86400))
		}
		return fromAvro(t, v.Round(time.Microsecond).UnixMicro())
	case *big.Rat:
		_, scale, _ := t.digits()
		value, err := s.Input(nil, []byte(v.FloatString(scale)), types.DefaultFormat())
		return value, err == nil
	case string:
		if s.Is(types.Bytea) {
			return types.TextValue(v), true
		}
		value, err := s.Input(nil, []byte(v), types.DefaultFormat())
		return value, err == nil && types.CheckUTF8([]byte(v)) == nil
	case [16]byte:
		return t.Decode(v[:])
	case []byte:
		return t.Decode(append([]byte{}, v...))
	}
	return types.Null, false
}
