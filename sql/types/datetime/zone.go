package datetime

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that named zones work on a machine without zone files

	"github.com/gpgo/gpgo/sql/pgerr"
)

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

// abbreviations are the zone abbreviations of input, in minutes east of Greenwich.
var abbreviations = map[string]int{
	"z": 0, "zulu": 0, "ut": 0, "utc": 0, "uct": 0, "gmt": 0, "wet": 0, "wetdst": 60,
	"bst": 60, "cet": 60, "cest": 120, "met": 60, "mest": 120, "mez": 60, "mesz": 120, "eet": 120, "eest": 180, "msk": 180, "msd": 240,
	"wat": 60, "sast": 120, "eat": 180, "ist": 120, "idt": 180, "pkt": 300, "npt": 345, "ict": 420, "hkt": 480, "sgt": 480, "myt": 480, "pht": 480,
	"jst": 540, "kst": 540, "awst": 480, "acst": 570, "acdt": 630, "aest": 600, "aedt": 660, "nzst": 720, "nzdt": 780,
	"nst": -210, "ndt": -150, "ast": -240, "adt": -180, "est": -300, "edt": -240, "cst": -360, "cdt": -300, "mst": -420, "mdt": -360,
	"pst": -480, "pdt": -420, "akst": -540, "akdt": -480, "hst": -600, "brt": -180, "brst": -120, "art": -180, "cot": -300, "pet": -300,
}

// Abbreviations returns the names that Abbreviation knows, in lower case and in order.
func Abbreviations() []string { return slices.Sorted(maps.Keys(abbreviations)) }

// IsDaylightAbbreviation reports whether one of Abbreviations names a summer time.
func IsDaylightAbbreviation(name string) bool {
	return strings.HasSuffix(name, "dt") || slices.Contains([]string{"wetdst", "bst", "cest", "mest", "mesz", "eest", "msd", "brst"}, name)
}

// Abbreviation finds a fixed zone by a name such as PST.
func Abbreviation(name string) (*time.Location, bool) {
	minutes, ok := abbreviations[strings.ToLower(name)]
	if !ok || minutes == 0 {
		return time.UTC, ok
	}
	return time.FixedZone(strings.ToUpper(name), minutes*60), true
}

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
	var p momentParser
	if name == "" || !strings.Contains("+-"+digits, name[:1]) {
		return FindZone(name)
	}
	if name[0] >= '0' || p.offset(name) != nil {
		return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid input syntax for type numeric time zone: "%s"`, name)
	}
	return p.zone, nil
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

// namedZones remembers the zones found in the database, by lower-case name.
var namedZones sync.Map

var posixSyntax = regexp.MustCompile(`^(<[^>]*>|[A-Z]*)([+-]?)(\d{1,3})(?::([0-5]\d))?(?::([0-5]\d))?((?:<[^>]+>|[A-Z]{3,})[-+\d:]*(?:,[-+JM\d./:]+){0,2})?$`)

// zoneList has the names in Go's lib/time/zoneinfo.zip, which package time can load but not list.
//
//go:embed zones.txt
var zoneList string

// ZoneNames returns the names of the zones in the IANA database.
var ZoneNames = sync.OnceValue(func() []string { return strings.Fields(zoneList) })

func namedZone(name string) (*time.Location, bool) {
	lower := strings.ToLower(name)
	if zone, ok := namedZones.Load(lower); ok {
		return zone.(*time.Location), true
	}
	if at := slices.IndexFunc(ZoneNames(), func(known string) bool { return strings.EqualFold(known, name) }); at >= 0 {
		if zone, err := time.LoadLocation(ZoneNames()[at]); err == nil {
			namedZones.Store(lower, zone)
			return zone, true
		}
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
	// Go reads such rules only from the footer of a zone file, so wrap them in an empty one.
	abbreviation := strings.Trim(m[1], "<>")
	const header = "TZif2\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"
	counts := strings.Repeat("\x00", 16) + "\x00\x00\x00\x01\x00\x00\x00\x01"
	block := header + counts + strings.Repeat("\x00", 7)
	zone, err := time.LoadLocationFromTZData(spec, []byte(block+block+"\n<"+abbreviation+">"+spec[len(m[1]):]+"\n"))
	if err != nil {
		return nil
	}
	return zone
}

func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
