package datetime

import "time"

// Offset returns a zone's seconds east of Greenwich, and its abbreviation, at an instant.
func Offset(zone *time.Location, ts int64) (abbreviation string, seconds int) {
	if zone == time.UTC {
		return "UTC", 0
	}
	return ToTime(ts).In(zone).Zone()
}

// ToLocal returns the time on a zone's clocks at an instant.
func ToLocal(ts int64, zone *time.Location) int64 {
	if zone == time.UTC || IsInf(ts) {
		return ts
	}
	_, offset := Offset(zone, ts)
	return ts + int64(offset)*Second
}

// FromLocal is the inverse of ToLocal. A time that the clocks skipped takes the
// offset before the change, and one that they showed twice the offset after it.
func FromLocal(local int64, zone *time.Location) int64 {
	if zone == time.UTC || IsInf(local) {
		return local
	}
	earlier := ToTime(local - Day).In(zone)
	_, offset := earlier.Zone()
	if _, change := earlier.ZoneBounds(); !change.IsZero() {
		if _, after := change.Zone(); FloorDiv(local, Second)+UnixEpoch-int64(after) >= change.Unix() {
			offset = after
		}
	}
	return local - int64(offset)*Second
}
