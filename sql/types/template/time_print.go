package template

import (
	"fmt"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

var timeKeywords = strings.Fields(`FM FX TM TH SP A.D. A.M. AD AM B.C. BC CC DAY DDD DD DY D FF1 FF2 FF3 FF4 FF5 FF6 HH24 HH12 HH IDDD ID IW IYYY IYY IY I J
	MI MM MONTH MON MS OF P.M. PM Q RM SSSSS SSSS SS TZH TZM TZ US WW W Y,YYY YYYY YYY YY Y`)

// Time is a template for dates, times and intervals.
type Time []timeNode

type timeNode struct {
	node
	unpadded bool   // by FM or TM
	ordinal  string // TH as written
}

// CompileTime reads a template.
func CompileTime(template string) (t Time) {
	unpadded := false
	for _, n := range split(template, timeKeywords) {
		switch {
		case n.keyword == "FM" || n.keyword == "TM":
			unpadded = true
			continue
		case n.keyword == "TH" && len(t) > 0 && t[len(t)-1].keyword != "":
			t[len(t)-1].ordinal = n.text
			continue
		case n.keyword == "SP" && len(t) > 0 && t[len(t)-1].keyword != "": // which PostgreSQL accepts and ignores
			continue
		case n.keyword == "TH" || n.keyword == "SP":
			n.keyword = ""
		}
		t, unpadded = append(t, timeNode{node: n, unpadded: unpadded}), false
	}
	return t
}

// fields are a timestamp's or an interval's.
type fields struct {
	year, month, day int
	date, clock      int64
	zone             string
	offset           int
	isInterval       bool
}

// AppendTimestamp appends a finite timestamp, which has no time zone if zone is nil.
func (t Time) AppendTimestamp(dst []byte, ts int64, zone *time.Location) []byte {
	var f fields
	if zone != nil {
		f.zone, f.offset = datetime.Offset(zone, ts)
	}
	f.date, f.clock = datetime.Split(ts + int64(f.offset)*datetime.Second)
	f.year, f.month, f.day = datetime.Civil(f.date)
	return t.append(dst, &f)
}

// AppendInterval appends a finite interval.
func (t Time) AppendInterval(dst []byte, v datetime.Interval) []byte {
	return t.append(dst, &fields{year: int(v.Months / 12), month: int(v.Months % 12), day: int(v.Days), clock: v.Micros, isInterval: true})
}

func (t Time) append(dst []byte, f *fields) []byte {
	for _, n := range t {
		number, width, isNumber := f.number(n.keyword)
		if !isNumber {
			dst = append(dst, f.word(n)...)
			continue
		}
		if n.unpadded && !strings.Contains("MS US FF1 FF2 FF3 FF4 FF5 FF6", n.keyword) {
			width = 0
		}
		if number < 0 {
			if dst = append(dst, '-'); n.keyword[0] == 'D' { // whose width includes the sign
				width--
			}
		}
		dst = datetime.AppendPadded(dst, int64(max(number, -number)), width)
		if n.keyword == "Y,YYY" {
			dst = fmt.Appendf(dst, ",%03d", f.shownYear(f.year)%1000)
		}
		if n.ordinal != "" {
			dst = append(dst, inCaseOf(n.ordinal, ordinalSuffix(string(dst[max(len(dst)-2, 0):])))...)
		}
	}
	return dst
}

func (f *fields) shownYear(year int) int {
	if f.isInterval {
		return year
	}
	return datetime.EraYear(year)
}

func (f *fields) needsDate() {
	if f.isInterval {
		panic(pgerr.New(pgerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
			Hint("Intervals are not tied to specific calendar dates."))
	}
}

func (f *fields) dayOfYear() int {
	if f.isInterval {
		return (12*f.year+f.month)*30 + f.day
	}
	return int(f.date - datetime.DateOf(f.year, 1, 0))
}

func pow10(n int) int { return []int{1, 10, 100, 1e3, 1e4, 1e5, 1e6}[n] }

func (f *fields) number(keyword string) (n, width int, ok bool) {
	clock := int(f.clock)
	switch keyword {
	case "HH", "HH12":
		if n = clock / datetime.Hour % 12; n == 0 {
			n = 12
		}
		return n, 2, true
	case "HH24":
		return clock / datetime.Hour, 2, true
	case "MI":
		return clock / datetime.Minute % 60, 2, true
	case "SS":
		return clock / datetime.Second % 60, 2, true
	case "SSSS", "SSSSS":
		return clock / datetime.Second, 0, true
	case "MS", "US", "FF1", "FF2", "FF3", "FF4", "FF5", "FF6":
		width = fractionDigits(keyword)
		return clock % datetime.Second / pow10(6-width), width, true
	case "MM":
		return f.month, 2, true
	case "DD":
		return f.day, 2, true
	case "DDD":
		return f.dayOfYear(), 3, true
	case "WW":
		return (f.dayOfYear()-1)/7 + 1, 2, true
	case "W":
		return (f.day-1)/7 + 1, 0, true
	case "Q":
		return (f.month-1)/3 + 1, 0, f.month != 0
	case "CC":
		if f.isInterval {
			return f.year / 100, 2, true
		} else if f.year <= 0 {
			return f.year/100 - 1, 2, true
		}
		return (f.year-1)/100 + 1, 2, true
	case "Y,YYY":
		return f.shownYear(f.year) / 1000, 0, true
	case "YYYY", "YYY", "YY", "Y":
		return lastDigits(f.shownYear(f.year), len(keyword)), len(keyword), true
	case "D", "ID", "IDDD", "IW", "IYYY", "IYY", "IY", "I", "J":
		f.needsDate()
		return f.weekNumber(keyword)
	}
	return 0, 0, false
}

func fractionDigits(keyword string) int {
	switch keyword {
	case "MS":
		return 3
	case "US":
		return 6
	}
	return int(keyword[2] - '0')
}

func lastDigits(year, digits int) int {
	if digits == 4 {
		return year
	}
	return year % pow10(digits)
}

func (f *fields) weekNumber(keyword string) (n, width int, ok bool) {
	year, week := datetime.ISOWeek(f.date)
	switch keyword {
	case "D":
		return datetime.Weekday(f.date) + 1, 0, true
	case "ID":
		return datetime.Weekday(f.date-1) + 1, 0, true
	case "IDDD":
		return int(f.date-datetime.ISOWeekStart(year, 1)) + 1, 3, true
	case "IW":
		return week, 2, true
	case "J":
		return int(f.date + datetime.JulianEpoch), 0, true
	}
	return lastDigits(datetime.EraYear(year), len(keyword)), len(keyword), true
}

func (f *fields) word(n timeNode) string {
	padded := func(word string, width int) string {
		if n.unpadded {
			width = 0
		}
		return fmt.Sprintf("%-*s", width, inCaseOf(n.text, word))
	}
	either := func(first, second string, isSecond bool) string {
		if isSecond {
			first = second
		}
		return inCaseOf(n.text, dottedAs(n.keyword, first))
	}
	switch n.keyword {
	case "":
		return n.text
	case "FX", "Q":
		return ""
	case "AM", "PM", "A.M.", "P.M.":
		return either("a.m.", "p.m.", f.clock%datetime.Day >= 12*datetime.Hour)
	case "RM":
		if f.month == 0 && f.year == 0 {
			return ""
		}
		month := f.month
		if month < 0 || month == 0 && f.year < 0 { // an interval that counts back from December
			month += 13
		}
		return padded(roman((month+11)%12+1), 4)
	}
	f.needsDate()
	minutes := max(f.offset, -f.offset) / 60
	switch n.keyword {
	case "MONTH":
		return padded(time.Month(f.month).String(), 9)
	case "MON":
		return padded(time.Month(f.month).String()[:3], 0)
	case "DAY":
		return padded(time.Weekday(datetime.Weekday(f.date)).String(), 9)
	case "DY":
		return padded(time.Weekday(datetime.Weekday(f.date)).String()[:3], 0)
	case "TZ":
		return inCaseOf(n.text, f.zone)
	case "TZH":
		return string(datetime.AppendOffset(nil, f.offset)[:3])
	case "TZM":
		return fmt.Sprintf("%02d", minutes%60)
	case "OF":
		text := string(datetime.AppendOffset(nil, f.offset/60*60))
		if n.unpadded && text[1] == '0' {
			return text[:1] + text[2:]
		}
		return text
	}
	return either("a.d.", "b.c.", f.year <= 0)
}

// dottedAs removes an abbreviation's periods unless the keyword has some.
func dottedAs(keyword, abbreviation string) string {
	if strings.Contains(keyword, ".") {
		return abbreviation
	}
	return strings.ReplaceAll(abbreviation, ".", "")
}
