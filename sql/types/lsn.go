package types

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// PgLSN is the type of an LSN. Its word has the top bit flipped, so that it orders as the unsigned number does.
var PgLSN = define(3220, 3221, Def{Name: "pg_lsn", Category: CategoryUser, Len: 8, Codec: Codec{
	Parse: func(_, text []byte, _ *Format) (Value, error) {
		lsn, err := ParseLSN(string(text))
		return lsn.Value(), err
	},
	Print: func(dst []byte, v Value, _ *Format) []byte { return append(dst, LSNOf(v.Word).String()...) },
	Decode: func(_, wire []byte, _ *Format) (_ Value, err error) {
		defer pgerr.Catch(&err)
		r := wireReader(wire)
		return LSN(binary.BigEndian.Uint64(r.take(8))).Value(), checkLength(r, 0)
	},
	Encode: func(dst []byte, v Value, _ *Format) []byte {
		return binary.BigEndian.AppendUint64(dst, uint64(LSNOf(v.Word)))
	},
}})

// LSN is a place in a PostgreSQL's write-ahead log. Zero is none.
type LSN uint64

// LSNOf returns the LSN in a word of type pg_lsn.
func LSNOf(word int64) LSN { return LSN(word ^ math.MinInt64) }

// Value returns it as a pg_lsn.
func (lsn LSN) Value() Value { return IntValue(int64(lsn) ^ math.MinInt64) }

func (lsn LSN) String() string { return fmt.Sprintf("%X/%X", uint32(lsn>>32), uint32(lsn)) }

// ParseLSN reads what String writes.
func ParseLSN(text string) (LSN, error) {
	before, after, _ := strings.Cut(text, "/")
	high, highErr := strconv.ParseUint(before, 16, 32)
	low, lowErr := strconv.ParseUint(after, 16, 32)
	if highErr != nil || lowErr != nil || max(len(before), len(after)) > 8 {
		return 0, invalidSyntax("pg_lsn", []byte(text))
	}
	return LSN(high<<32 | low), nil
}
