package datetime

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

const durationNumber = `(-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)`

var (
	designated  = regexp.MustCompile(`^` + durationNumber + `([A-Z])`)
	packedDate  = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d(?:\.\d*)?)$`)
	packedClock = regexp.MustCompile(`^(\d\d)(\d\d)(\d\d(?:\.\d*)?)$`)
	dashedDate  = regexp.MustCompile(`^` + durationNumber + `(?:-` + durationNumber + `(?:-` + durationNumber + `)?)?$`)
	colonClock  = regexp.MustCompile(`^` + durationNumber + `(?::` + durationNumber + `(?::` + durationNumber + `)?)?$`)
)

// parseDuration reads ISO 8601's P1Y2M3DT4H5M6S, P0001-02-03T04:05:06 or P00010203T040506.
func parseDuration(text string) (Interval, error) {
	text, ok := strings.CutPrefix(text, "P")
	if !ok || text == "" {
		return Interval{}, errSyntax
	}
	var sum intervalSum
	date, clock, _ := strings.Cut(text, "T")
	if !sum.addDuration(date, "YMDW", []Unit{Years, Months, Days, Weeks}, packedDate, dashedDate) ||
		!sum.addDuration(clock, "HMS", []Unit{Hours, Minutes, Seconds}, packedClock, colonClock) {
		return Interval{}, errSyntax
	}
	return sum.interval()
}

func (s *intervalSum) addDuration(text, designators string, units []Unit, positional ...*regexp.Regexp) bool {
	addNumber := func(number string, unit Unit) {
		f, _ := strconv.ParseFloat(number, 64)
		whole, fraction := math.Modf(f)
		if s.overflow = s.overflow || math.Abs(f) > 1e15; !s.overflow {
			s.add(int64(whole), fraction, unit)
		}
	}
	for _, form := range positional {
		if m := form.FindStringSubmatch(text); m != nil {
			for i, number := range m[1:] {
				addNumber(number, units[i])
			}
			return true
		}
	}
	for text != "" {
		m := designated.FindStringSubmatch(text)
		if m == nil || !strings.Contains(designators, m[2]) {
			return false
		}
		addNumber(m[1], units[strings.Index(designators, m[2])])
		text = text[len(m[0]):]
	}
	return true
}
