package types

import "encoding/json"

// MarshalJSON stores a type as its OID and modifier.
func (t T) MarshalJSON() ([]byte, error) {
	if t.Def == nil {
		return []byte("null"), nil
	}
	return json.Marshal([2]int64{int64(t.OID), int64(t.Mod)})
}

// UnmarshalJSON yields a definition with only its OID, which the catalog replaces.
func (t *T) UnmarshalJSON(data []byte) error {
	var stored *[2]int64
	if err := json.Unmarshal(data, &stored); err != nil || stored == nil {
		return err
	}
	*t = T{&Def{OID: OID(stored[0])}, int32(stored[1])}
	return nil
}
