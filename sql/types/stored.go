package types

import (
	"encoding/json"
	"fmt"

	"github.com/gpgo/gpgo/sql/collate"
)

// MarshalJSON stores a type as its OID and modifier, and then its collation unless that is the declared one.
func (t T) MarshalJSON() ([]byte, error) {
	if t.Def == nil {
		return []byte("null"), nil
	}
	stored := []int64{int64(t.OID), int64(t.Mod)}
	if t.declared != nil {
		stored = append(stored, int64(t.CollationOID()))
	}
	return json.Marshal(stored)
}

// UnmarshalJSON yields a definition with only OIDs, which the catalog replaces by means of Relinked.
func (t *T) UnmarshalJSON(data []byte) error {
	var stored []int64
	if err := json.Unmarshal(data, &stored); err != nil || stored == nil {
		return err
	}
	if len(stored) != 2 && len(stored) != 3 {
		return fmt.Errorf("%s is no type", data)
	}
	*t = T{&Def{OID: OID(stored[0])}, int32(stored[1])}
	if len(stored) == 3 {
		t.declared = t.Def
		if stored[2] != 0 {
			t.Collating.Collation = &collate.Collation{OID: uint32(stored[2])}
		}
	}
	return nil
}

// Relinked returns t with the present definitions of its type and of its collation.
func (t T) Relinked(declared *Def, collation *collate.Collation) T {
	relinked := T{declared, t.Mod}
	if t.declared == nil {
		return relinked
	}
	return relinked.Collated(Collating{Collation: collation})
}
