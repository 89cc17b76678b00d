package keyed

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// pattern is a format for times, in the notation of Java and so of Hudi.
type pattern []patternPart

type patternPart struct {
	field   int // a place in patternLetters, or -1
	width   int
	literal string
}

const patternLetters = "yMdHmsS"

var patternFields = []string{"yyyy", "yy", "MM", "M", "dd", "d", "HH", "H", "mm", "m", "ss", "s", "SSS"}

func parsePattern(format string) (p pattern, _ error) {
	for rest := format; rest != ""; {
		c := rest[0]
		run := rest[:len(rest)-len(strings.TrimLeft(rest, rest[:1]))]
		quoted, after, closed := strings.Cut(rest[1:], "'")
		switch {
		case slices.Contains(patternFields, run):
			p = append(p, patternPart{field: strings.IndexByte(patternLetters, c), width: len(run)})
			rest = rest[len(run):]
		case c == '\'' && closed:
			p = append(p, patternPart{field: -1, literal: cmp.Or(quoted, "'")})
			rest = after
		case c == '\'' || 'a' <= c|0x20 && c|0x20 <= 'z':
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid partition_format "%s"`, format).
				Detail(`"%s" is not one of %s, or text in single quotes.`, run, strings.Join(patternFields, ", "))
		default:
			p = append(p, patternPart{field: -1, literal: rest[:1]})
			rest = rest[1:]
		}
	}
	return p, nil
}

// append prints a date or a timestamp, in UTC.
func (p pattern) append(dst []byte, t types.T, v types.Value) []byte {
	date, clock, infinite := v.Word, int64(0), datetime.IsInfDate(v.Word)
	if !t.Underlying().Is(types.Date) {
		date, clock = datetime.Split(v.Word)
		infinite = datetime.IsInf(v.Word)
	}
	if infinite {
		return t.Print(dst, v, storedFormat)
	}
	year, month, day := datetime.Civil(date)
	millis := clock / 1000
	fields := [len(patternLetters)]int64{
		int64(year), int64(month), int64(day),
		millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60, millis % 1000,
	}
	for _, part := range p {
		switch {
		case part.field < 0:
			dst = append(dst, part.literal...)
		case part.field == 0 && part.width == 2:
			dst = datetime.AppendPadded(dst, fields[0]%100, 2)
		default:
			dst = datetime.AppendPadded(dst, fields[part.field], part.width)
		}
	}
	return dst
}
