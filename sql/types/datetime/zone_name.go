package datetime

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// FindZone finds a zone by abbreviation, name or POSIX specification, as AT TIME ZONE does.
func FindZone(name string) (*time.Location, error) {
	if zone, ok := Abbreviation(name); ok {
		return zone, nil
	}
	if zone, ok := namedZone(name); ok {
		return zone, nil
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

// FindZoneOrOffset is FindZone, except that a signed number counts eastward, as in input.
func FindZoneOrOffset(name string) (*time.Location, error) {
	if name == "" || !strings.Contains("+-"+digits, name[:1]) {
		return FindZone(name)
	}
	zone, err := parseOffset(name)
	if name[0] >= '0' || err != nil {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name)
	}
	return zone, nil
}

// ParseZone reads a value of the setting TimeZone: a name, a POSIX specification,
// hours east of Greenwich, or INTERVAL 'text'. The zone's String is what SHOW prints.
func ParseZone(value string) (*time.Location, error) {
	if hours, err := strconv.ParseFloat(value, 64); err == nil && hours > -168 && hours < 168 {
		return settingZone(int(hours * 3600)), nil
	}
	if text, ok := strings.CutPrefix(strings.ToLower(value), "interval"); ok {
		v, err := ParseInterval(strings.Trim(text, " '"), AllFields, intervalPostgres)
		if err == nil && v.Months == 0 && v.Days == 0 && max(v.Micros, -v.Micros) < 168*Hour {
			return settingZone(int(v.Micros / Second)), nil
		}
	}
	if zone, ok := namedZone(value); ok {
		return zone, nil
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "TimeZone": "%s"`, value)
}

func settingZone(seconds int) *time.Location {
	east, west := AppendOffset(nil, seconds), AppendOffset(nil, -seconds)
	if seconds == 0 {
		west[0] = '-'
	}
	return posixZone(fmt.Sprintf("<%s>%s", east, west))
}

var posixSyntax = regexp.MustCompile(`^(<[^>]*>|[A-Z]*)([+-]?)(\d{1,3})(?::([0-5]\d))?(?::([0-5]\d))?((?:<[^>]+>|[A-Z]{3,})[-+\d:]*(?:,[-+JM\d./:]+){0,2})?$`)

func namedZone(name string) (*time.Location, bool) {
	if load := zoneDatabase()[strings.ToLower(name)]; load != nil {
		return load(), true
	}
	zone := posixZone(strings.ToUpper(name))
	return zone, zone != nil
}

// posixZone makes a zone from a specification such as CET-1CEST, whose offset is westward.
func posixZone(spec string) *time.Location {
	m := posixSyntax.FindStringSubmatch(spec)
	if m == nil || atoi(m[3]) > 167 {
		return nil
	}
	return newZone(spec, "<"+strings.Trim(m[1], "<>")+">"+spec[len(m[1]):], period{})
}

// period is an offset east of Greenwich, in seconds, and when it took effect.
type period struct {
	start  time.Time
	offset int32
}

// newZone returns a zone that goes through some periods and then follows a POSIX rule.
// Go makes zones only from files, so it writes one as RFC 8536 describes.
func newZone(name, rule string, periods ...period) *time.Location {
	header := func(file []byte, changes, offsets int) []byte {
		file = append(append(file, "TZif2"...), make([]byte, 27)...)
		for _, count := range []int{changes, offsets, min(offsets, 1)} {
			file = binary.BigEndian.AppendUint32(file, uint32(count))
		}
		return file
	}
	file := header(header(nil, 0, 0), len(periods)-1, len(periods))
	for _, p := range periods[1:] {
		file = binary.BigEndian.AppendUint64(file, uint64(p.start.Unix()))
	}
	for i := range periods[1:] {
		file = append(file, byte(i+1))
	}
	for _, p := range periods {
		file = append(binary.BigEndian.AppendUint32(file, uint32(p.offset)), 0, 0)
	}
	zone, _ := time.LoadLocationFromTZData(name, append(file, "\x00\n"+rule+"\n"...))
	return zone
}
