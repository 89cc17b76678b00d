package system

import (
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/collate"
	"github.com/gpgo/gpgo/sql/types"
)

// floatDifference is the one built-in function that a range of users' can name as its subtype_diff.
var floatDifference = supportFunction{"float8mi", []types.T{types.Float8, types.Float8}, types.Float8}

func init() {
	definitionRows["pg_range"] = func(l *lister) {
		for _, t := range types.RangeTypes {
			l.add(rangeRow(t))
		}
		for _, t := range objects[*catalog.Type](l) {
			if t.Range == nil {
				continue
			}
			r := rangeRow(t.Def())
			if t.Range.CollatesC {
				r["rngcollation"] = collate.C.OID
			}
			if f := t.Range.Difference; f != nil {
				r["rngsubdiff"] = pick(f.Builtin == floatDifference.name, floatDifference.oid(), f.OID)
			}
			l.add(r)
		}
	}
}

func rangeRow(t types.T) row {
	return row{
		"rngtypid": t.OID, "rngsubtype": t.Subtype.OID, "rngmultitypid": t.Multirange.OID,
		"rngcollation": collationOf(t.Subtype), "rngsubopc": operatorClassOID("", "btree", t.Subtype),
	}
}
