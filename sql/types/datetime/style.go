package datetime

import (
	"slices"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// Settings are what a session's input and output of dates depend on.
type Settings struct {
	Zone  *time.Location
	Style DateStyle
	Now   time.Time
}

// DateStyle is the setting of that name. The zero value is "ISO, MDY".
type DateStyle struct {
	output outputStyle
	order  fieldOrder
}

type (
	outputStyle uint8
	fieldOrder  uint8
)

const (
	styleISO outputStyle = iota
	stylePostgres
	styleSQL
	styleGerman
)

const (
	orderMDY fieldOrder = iota
	orderDMY
	orderYMD
)

func (s DateStyle) String() string {
	return [...]string{"ISO", "Postgres", "SQL", "German"}[s.output] + ", " + [...]string{"MDY", "DMY", "YMD"}[s.order]
}

var (
	outputStyles = map[string]outputStyle{"iso": styleISO, "postgres": stylePostgres, "sql": styleSQL, "german": styleGerman}
	fieldOrders  = map[string]fieldOrder{
		"mdy": orderMDY, "us": orderMDY, "noneuro": orderMDY, "noneuropean": orderMDY,
		"dmy": orderDMY, "euro": orderDMY, "european": orderDMY, "ymd": orderYMD,
	}
)

// With returns s changed by a value of the setting, which may name only one half.
func (s DateStyle) With(value string) (DateStyle, error) {
	var hasOutput, hasOrder bool
	invalid := pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "DateStyle": "%s"`, value)
	for word := range strings.SplitSeq(strings.ToLower(value), ",") {
		word = strings.Trim(word, ` "`)
		output, isOutput := outputStyles[word]
		order, isOrder := fieldOrders[word]
		switch {
		case isOutput && hasOutput && output != s.output, isOrder && hasOrder && order != s.order:
			return s, invalid.Detail(`Conflicting "DateStyle" specifications.`)
		case isOutput:
			s.output, hasOutput = output, true
			if output == styleGerman && !hasOrder {
				s.order = orderDMY
			}
		case isOrder:
			s.order, hasOrder = order, true
		case word == "default":
			s = DateStyle{}
		default:
			return s, invalid.Detail(`Unrecognized key word: "%s".`, word)
		}
	}
	return s, nil
}

// IntervalStyle is the setting of that name. The zero value is "postgres".
type IntervalStyle uint8

const (
	intervalPostgres IntervalStyle = iota
	intervalVerbose
	intervalSQL
	intervalISO
)

var intervalStyles = []string{"postgres", "postgres_verbose", "sql_standard", "iso_8601"}

func (s IntervalStyle) String() string { return intervalStyles[s] }

// ParseIntervalStyle reads a value of the setting.
func ParseIntervalStyle(value string) (IntervalStyle, error) {
	i := slices.Index(intervalStyles, strings.ToLower(value))
	if i < 0 {
		return 0, pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "IntervalStyle": "%s"`, value).
			Hint("Available values: %s.", strings.Join(intervalStyles, ", "))
	}
	return IntervalStyle(i), nil
}
