package template

import (
	"cmp"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

func (p *timeParser) checkRange(valid bool) {
	if !valid {
		panic(pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, p.text))
	}
}

func (p *timeParser) clock() int64 {
	v := p.values
	hour, micros := v["HH"], 1000*v["MS"]+v["US"]
	if p.twelveHour {
		if hour < 1 || hour > 12 {
			panic(malformed(`hour "%d" is invalid for the 12-hour clock`, hour).Hint("Use the 24-hour clock, or give an hour between 1 and 12."))
		}
		hour = hour%12 + 12*v["pm"]
	}
	seconds := (hour*60+v["MI"])*60 + v["SS"] + v["SSSS"]
	p.checkRange(min(hour, v["MI"], v["SS"], micros, seconds) >= 0 && seconds < 86400 && max(v["MI"], v["SS"]) < 60 && micros < datetime.Second)
	return datetime.Round(int64(seconds*datetime.Second+micros), p.secondDigits)
}

// year returns the astronomical year, which is 1 BC unless the text gives one.
func (p *timeParser) year() int {
	year, century := p.values["year"], p.values["CC"]
	if century != 0 && (year == 0 || p.yearDigits <= 2) {
		within := 1
		if year != 0 {
			within = (year+99)%100 + 1
		} else if (century < 0) != (p.values["bc"] != 0) {
			within = 100
		}
		year = ((max(century, -century)-1)*100 + within) * cmp.Compare(century, 0)
	}
	if p.values["bc"] != 0 {
		year = -year
	}
	return datetime.AstronomicalYear(year)
}

func (p *timeParser) date() int64 {
	v, year := p.values, p.year()
	month, day, dayOfYear := v["MM"], v["DD"], v["DDD"]
	switch {
	case v["J"] != 0:
		return int64(v["J"] - datetime.JulianEpoch)
	case p.iso && v["WW"] != 0:
		return datetime.ISOWeekStart(year, v["WW"]) + int64(max(v["ID"], 1)-1)
	case p.iso && dayOfYear != 0:
		return datetime.ISOWeekStart(year, 1) + int64(dayOfYear-1)
	case v["WW"] != 0:
		dayOfYear = (v["WW"]-1)*7 + 1
	case v["W"] != 0:
		day = (v["W"]-1)*7 + 1
	}
	if dayOfYear != 0 && (month <= 1 || day <= 1) {
		if v["year"] == 0 && v["CC"] == 0 {
			panic(malformed("cannot calculate day of year without year information"))
		}
		p.checkRange(dayOfYear > 0 && dayOfYear <= 337+datetime.DaysIn(year, 2))
		return datetime.DateOf(year, 1, dayOfYear)
	}
	p.checkRange(min(month, day) >= 0 && month <= 12 && day <= datetime.DaysIn(year, max(month, 1)))
	return datetime.DateOf(year, max(month, 1), max(day, 1))
}
