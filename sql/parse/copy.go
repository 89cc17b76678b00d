package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// liftCopyOptions takes out the options that Greenplum adds to COPY's older syntax, and returns them in the newer one, or nil.
func (l *lifter) liftCopyOptions() *pg.List {
	r := &externalReader{tokenReader: l.readerAt(0)}
	depth, pastTable := 0, false
	for r.next < len(l.tokens) {
		start := r.next
		switch {
		case r.take("("):
			depth++
		case r.take(")"):
			depth--
		case depth > 0:
			r.next++
		case !pastTable:
			pastTable = l.is(start, "from") || l.is(start, "to")
			r.next++
		case r.take("where"):
			r.next = len(l.tokens)
		case r.take("fill", "missing", "fields"):
			r.add("fill_missing_fields", "true")
			l.replace(start, r.next, "")
		case r.take("newline"):
			r.take("as")
			r.add("newline", r.literal())
			l.replace(start, r.next, "")
		case r.take("on", "segment"):
			panic(pgerr.Unsupported("COPY ON SEGMENT").Hint("All segments share the work of a plain COPY.").At(l.tokens[start].Start))
		default:
			r.next++
		}
	}
	if r.options == nil {
		return nil
	}
	return &pg.List{Items: r.options}
}
