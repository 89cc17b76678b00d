package jsonpath

import (
	"cmp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/types/template"
)

// moment is a date, a time or a timestamp, with or without a zone.
type moment struct {
	shape
	// date and clock are local, and offset is their seconds east of Greenwich.
	date, clock int64
	offset      int
}

// shape says which of the five types a moment has.
type shape struct{ hasDate, hasClock, hasZone bool }

// shapes has the result of each method that converts.
var shapes = map[string]shape{
	"date": {hasDate: true}, "time": {hasClock: true}, "time_tz": {hasClock: true, hasZone: true},
	"timestamp": {hasDate: true, hasClock: true}, "timestamp_tz": {hasDate: true, hasClock: true, hasZone: true},
}

func isTimeMethod(name string) bool { return name == "datetime" || shapes[name] != shape{} }

func (s shape) typeName() string {
	name := "time"
	switch {
	case !s.hasClock:
		return "date"
	case s.hasDate:
		name = "timestamp"
	}
	if s.hasZone {
		return name + " with time zone"
	}
	return name + " without time zone"
}

// sqlType is the short form of typeName.
func (s shape) sqlType() string {
	return strings.NewReplacer(" with time zone", "tz", " without time zone", "").Replace(s.typeName())
}

func (m moment) local() int64 { return datetime.Join(m.date, m.clock) }

func (m moment) utc() int64 { return m.local() - int64(m.offset)*datetime.Second }

func (m moment) item() Item {
	var iso []byte
	switch {
	case !m.hasClock:
		iso = datetime.AppendDate(nil, m.date, datetime.DateStyle{})
	case m.hasDate:
		iso = datetime.AppendISO8601(nil, m.local(), nil)
	default:
		iso = datetime.AppendTime(nil, m.clock)
	}
	if m.hasZone {
		iso = datetime.AppendISO8601Offset(iso, m.offset)
	}
	return Item{text(string(iso)).Doc, &m}
}

// SQLText is Text, except that a date or a time is as its SQL type prints it.
func (item Item) SQLText(s datetime.Settings) string {
	switch m := item.time; {
	case m == nil || !m.hasDate && !m.hasZone:
		return item.Text()
	case !m.hasDate:
		return string(datetime.AppendOffset(datetime.AppendTime(nil, m.clock), m.offset))
	case !m.hasClock:
		return string(datetime.AppendDate(nil, m.date, s.Style))
	case m.hasZone:
		return string(datetime.AppendTimestamp(nil, m.utc(), s.Zone, s.Style))
	default:
		return string(datetime.AppendTimestamp(nil, m.local(), nil, s.Style))
	}
}

func errMoment(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidArgumentForSQLJSONDatetimeFunction, format, args...)
}

func parseMoment(text string, by template.Time) (m moment, err error) {
	defer pgerr.Catch(&err)
	var zone *time.Location
	m.date, m.clock, zone = by.ParseStandard(text)
	switch m.hasDate, m.hasClock, m.hasZone = by.Parts(); {
	case !m.hasClock && (m.hasZone || !m.hasDate):
		return m, pgerr.New(pgerr.InvalidDatetimeFormat, "datetime format has no time, and a zone or no date")
	case !m.hasDate:
		m.date = 0
	case !datetime.ValidDate(m.date) || m.hasClock && !datetime.ValidTimestamp(m.local()):
		return m, datetime.OutOfRange(m.typeName())
	}
	if zone != nil {
		m.offset = int((m.local() - datetime.FromLocal(m.local(), zone)) / datetime.Second)
	}
	return m, nil
}

var isoTemplates = sync.OnceValue(func() []template.Time {
	templates := []template.Time{template.CompileTime("yyyy-mm-dd")}
	for _, date := range []string{"", "yyyy-mm-dd ", `yyyy-mm-dd"T"`} {
		for _, ending := range []string{".USTZ", "TZ", ".US", ""} {
			templates = append(templates, template.CompileTime(date+"HH24:MI:SS"+ending))
		}
	}
	return templates
})

// recognize reads ISO 8601 text of any shape.
func recognize(method, text string) moment {
	for _, by := range isoTemplates() {
		if m, err := parseMoment(text, by); err == nil {
			return m
		}
	}
	panic(errUnrecognized(method, text))
}

func errUnrecognized(method, text string) *pgerr.Error {
	return errMoment(`%s format is not recognized: "%s"`, method, text)
}

// toMoment applies .datetime(), which may have a template, or one of the shapes, which may have a precision.
func (e evaluator) toMoment(n *node, item Item) moment {
	if !item.isString() {
		panic(errMoment("jsonpath item method .%s() can only be applied to a string", n.text))
	}
	to, converts := shapes[n.text]
	if !converts && len(n.args) > 1 {
		m, err := parseMoment(item.Text(), template.CompileTime(doc(n.args[1].text).Text()))
		if err != nil {
			panic(pgerr.From(err))
		}
		return m
	}
	m := recognize(n.text, item.Text())
	if !converts {
		return m
	}
	if to.hasDate && !m.hasDate || !to.hasDate && (!m.hasClock || to.hasZone && m.hasDate && !m.hasZone) {
		panic(errUnrecognized(n.text, item.Text()))
	}
	if m = e.convert(m, to); len(n.args) > 1 {
		digits, err := strconv.ParseInt(n.args[1].text, 10, 32)
		if err != nil {
			panic(errMoment("time precision of jsonpath item method .%s() is out of range for type integer", n.text))
		}
		m.clock = datetime.Round(m.clock, int(min(digits, 6)))
	}
	return m
}

// convert casts a moment as SQL does.
func (e evaluator) convert(m moment, to shape) moment {
	if m.hasZone != to.hasZone && !e.UseZone {
		panic(pgerr.New(pgerr.FeatureNotSupported, "cannot convert value from %s to %s without time zone usage", m.sqlType(), to.sqlType()).
			Hint("Use *_tz() function for time zone support."))
	}
	switch {
	case m.hasZone && m.hasDate && m.shape != to:
		instant := m.utc()
		_, m.offset = datetime.Offset(e.Zone, instant)
		m.date, m.clock = datetime.Split(datetime.ToLocal(instant, e.Zone))
	case to.hasZone && !m.hasZone:
		if !m.hasDate {
			m.date, _ = datetime.Split(datetime.ToLocal(datetime.FromTime(e.Now), e.Zone))
		}
		m.offset = int((m.local() - datetime.FromLocal(m.local(), e.Zone)) / datetime.Second)
	}
	if m.shape = to; !to.hasDate {
		m.date = 0
	}
	if !to.hasClock {
		m.clock = 0
	}
	if !to.hasZone {
		m.offset = 0
	}
	return m
}

// compareMoments orders two that both have a date, or both lack one.
func (e evaluator) compareMoments(a, b moment) int {
	common := shape{hasDate: a.hasDate, hasClock: true, hasZone: a.hasZone || b.hasZone}
	a, b = e.convert(a, common), e.convert(b, common)
	if order := cmp.Compare(a.utc(), b.utc()); order != 0 || common.hasDate {
		return order
	}
	return cmp.Compare(b.offset, a.offset)
}
