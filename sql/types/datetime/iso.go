package datetime

import "bytes"

const isoDateLen = len("2006-01-02")

// twoDigits returns a number past 9999 unless both bytes are digits.
func twoDigits(text []byte) int {
	tens, ones := text[0]-'0', text[1]-'0'
	if tens > 9 || ones > 9 {
		return 10000
	}
	return int(tens)*10 + int(ones)
}

// isoDate is the quick way for the form that nearly all input has.
func isoDate(text []byte) (date int64, ok bool) {
	if len(text) < isoDateLen || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	year, month, day := twoDigits(text)*100+twoDigits(text[2:]), twoDigits(text[5:]), twoDigits(text[8:])
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > DaysIn(year, month) {
		return 0, false
	}
	return DateOf(year, month, day), true
}

// cutISOOffset takes Z, +hh or +hh:mm off the end of a timestamp that has seconds.
func cutISOOffset(text []byte) (local []byte, offset int64, found bool) {
	const shortest, maxHours = len("2006-01-02 15:04:05"), 15
	at := bytes.IndexAny(text[min(shortest, len(text)):], "Z+-") + shortest
	if at < shortest {
		return text, 0, false
	}
	zone, minutes := text[at:], 0
	if len(zone) == len("+hh:mm") && zone[3] == ':' {
		zone, minutes = zone[:3], twoDigits(zone[4:])
	}
	switch {
	case string(zone) == "Z":
		return text[:at], 0, true
	case len(zone) != len("+hh") || zone[0] == 'Z' || twoDigits(zone[1:]) > maxHours || minutes >= 60:
		return text, 0, false
	}
	if offset = int64(twoDigits(zone[1:])*60+minutes) * 60 * Second; zone[0] == '-' {
		offset = -offset
	}
	return text[:at], offset, true
}

// ParseISODate reads a date that is written as 2006-01-02.
func ParseISODate(text []byte) (date int64, ok bool) {
	date, ok = isoDate(text)
	return date, ok && len(text) == isoDateLen
}

// ParseISOTimestamp reads such a date, and perhaps a time with seconds and no zone.
func ParseISOTimestamp(text []byte) (ts int64, ok bool) {
	date, ok := isoDate(text)
	if !ok || len(text) == isoDateLen {
		return date * Day, ok
	}
	text = text[isoDateLen:]
	if len(text) < 9 || len(text) > 16 || text[0] != ' ' && text[0] != 'T' || text[3] != ':' || text[6] != ':' {
		return 0, false
	}
	hour, minute, second := twoDigits(text[1:]), twoDigits(text[4:]), twoDigits(text[7:])
	ts = date*Day + int64((hour*60+minute)*60+second)*Second
	if len(text) > 9 {
		ok = text[9] == '.' && len(text) > 10
		unit := int64(Second)
		for _, c := range text[10:] {
			unit /= 10
			ts, ok = ts+int64(c-'0')*unit, ok && c-'0' <= 9
		}
	}
	return ts, ok && hour < 24 && minute < 60 && second < 60
}
