package files

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// optionsOf has the options that each format takes, besides filename and hive_partitioning.
var optionsOf = map[tabular.Format][]string{
	tabular.Delimited: {"delimiter", "escape", "header", "header_line", "null_string", "encoding", "decimal_separator", "date_order", "sample_size"},
	tabular.JSON:      {"header", "encoding", "date_order", "sample_size"},
	tabular.Workbook:  {"sheet", "header", "header_line", "null_string", "decimal_separator", "date_order", "sample_size"},
}

// reservedOptions has the name in SQL of the flags whose own names cannot be those of arguments.
var reservedOptions = map[string]string{"null": "null_string", "decimal": "decimal_separator"}

func checkOptionNames(call bind.FileCall) error {
	known := slices.Concat(optionsOf[functionFormats[call.Function]], []string{"hive_partitioning", "filename"})
	if tableFormats[call.Function] != nil {
		known = []string{"snapshot", "as_of", "filename"}
	}
	for _, name := range slices.Sorted(maps.Keys(call.Options)) {
		if !slices.Contains(known, name) {
			return pgerr.New(pgerr.InvalidParameterValue, `%s has no option "%s"`, call.Function, name).Hint("Its options are %s.", strings.Join(known, ", "))
		}
	}
	return nil
}

// spellOption is an infer.Speller.
func spellOption(flag, value string) string {
	name := strings.ReplaceAll(flag, "-", "_")
	if other, isReserved := reservedOptions[name]; isReserved {
		name = other
	}
	_, notNumber := strconv.Atoi(value)
	switch {
	case value == "":
		return "the option " + name
	case name == "header":
		value = strconv.FormatBool(value == "yes")
	case notNumber != nil:
		value = parse.QuoteLiteral(value)
	}
	return name + " => " + value
}

func setOption(o *dataset.Options, name, value string) {
	require := func(ok bool, what string) {
		if !ok {
			panic(pgerr.New(pgerr.InvalidParameterValue, "option %s must be %s", name, what))
		}
	}
	isOn, isBool := settings.ParseBool(value)
	number, notNumber := strconv.Atoi(value)
	switch name {
	case "delimiter":
		value = strings.ReplaceAll(value, `\t`, "\t")
		require(len(value) == 1 && !strings.ContainsAny(value, "\"\r\n "), "one ASCII character, and not a quote, a space or a line end")
		o.Delimiter = value[0]
	case "escape":
		require(value == `"` || value == `\`, "a double quote or a backslash")
		o.Escape = value[0]
	case "header":
		require(isBool, "true or false")
		o.Header = "no"
		if isOn {
			o.Header = "yes"
		}
	case "header_line":
		require(notNumber == nil && number > 0, "a positive number")
		o.HeaderLine = number
	case "sample_size":
		require(notNumber == nil && (number > 0 || number == -1), "a number of rows, or -1 for all")
		o.SampleRows = int64(max(number, 0))
	case "decimal_separator":
		require(value == "." || value == ",", "'.' or ','")
		o.Decimal = value
	case "date_order":
		o.DateOrder = strings.ToLower(value)
		require(o.DateOrder == "dmy" || o.DateOrder == "mdy", "'dmy' or 'mdy'")
	case "hive_partitioning":
		require(isBool, "true or false")
		o.NoHive = !isOn
	case "null_string":
		o.Null = value
	case "encoding":
		o.Encoding = value
	case "sheet":
		o.Sheet = value
	}
}
