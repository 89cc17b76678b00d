package datetime

import "github.com/gpgo/gpgo/sql/pgerr"

// ParseDate reads a date.
func ParseDate(text []byte, s Settings) (int64, error) {
	if date, ok := ParseISODate(text); ok {
		return date, nil
	}
	m, err := parseMoment(string(text), "date", s, false)
	switch {
	case err != nil:
		return 0, err
	case m.infinity != 0:
		return DateOfTimestamp(m.infinity), nil
	case !ValidDate(m.date):
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `date out of range: "%s"`, text)
	}
	return m.date, nil
}

// ParseTimestamp reads a timestamp, with or without time zone.
func ParseTimestamp(text []byte, zoned bool, s Settings) (int64, error) {
	local, offset, hasOffset := cutISOOffset(text)
	ts, ok := ParseISOTimestamp(local)
	zone, typeName := s.Zone, "timestamp"
	if zoned {
		typeName = "timestamp with time zone"
	}
	if !ok {
		m, err := parseMoment(string(text), typeName, s, false)
		if err != nil || m.infinity != 0 {
			return m.infinity, err
		}
		ts, zone = Join(m.date, m.clock), m.zone
	}
	if zoned && ok && hasOffset {
		ts -= offset
	} else if zoned {
		ts = FromLocal(ts, zone)
	}
	if !ValidTimestamp(ts) {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp out of range: "%s"`, text)
	}
	return ts, nil
}

// ParseTime reads a time of day and its offset, as a value of the named type.
func ParseTime(text []byte, typeName string, s Settings) (ZonedTime, error) {
	m, err := parseMoment(string(text), typeName, s, true)
	if err != nil {
		return ZonedTime{}, err
	}
	local := Join(m.date, m.clock)
	return ZonedTime{m.clock, int((local - FromLocal(local, m.zone)) / Second)}, nil
}
