package system

import (
	"testing"

	"github.com/gpgo/gpgo/sql/catalog"
)

// Tables can hold these OIDs, so they are part of the data format. Listing the functions also proves that no two share one.
func TestBuiltinOIDsStay(t *testing.T) {
	for oid, name := range map[catalog.OID]string{1896656079: "now", 1660888452: "abs"} {
		if f := builtins().byOID[oid]; f.Function == nil || f.Name != name {
			t.Errorf("OID %d no longer means %s", oid, name)
		}
	}
}
