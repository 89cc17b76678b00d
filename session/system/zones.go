package system

import (
	"strings"

	"github.com/gpgo/gpgo/sql/types/datetime"
)

func init() {
	liveRows["pg_timezone_names"] = func(l *lister) {
		for _, zone := range datetime.Zones() {
			now := l.Format().Now.In(zone)
			abbreviation, offset := now.Zone()
			l.add(row{"name": zone.String(), "abbrev": abbreviation, "utc_offset": offsetInterval(offset), "is_dst": now.IsDST()})
		}
	}
	liveRows["pg_timezone_abbrevs"] = func(l *lister) {
		for _, name := range datetime.Abbreviations() {
			zone, _ := datetime.Abbreviation(name)
			_, offset := datetime.Offset(zone, datetime.FromTime(l.Format().Now))
			l.add(row{"abbrev": strings.ToUpper(name), "utc_offset": offsetInterval(offset), "is_dst": datetime.IsDaylightAbbreviation(name)})
		}
	}
}

// offsetInterval returns the bytes of an interval of so many seconds.
func offsetInterval(seconds int) string {
	return string(datetime.Interval{Micros: int64(seconds) * datetime.Second}.Append(nil))
}
