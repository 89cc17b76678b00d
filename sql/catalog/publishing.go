package catalog

import (
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
)

// The options by which a table is published. They are kept among its Options.
const (
	publishOption   = "publish"
	locationOption  = "publish_location"
	everyOption     = "publish_every"
	retainForOption = "publish_retain_for"
)

// IsPublishOption reports whether an option's name, which may be followed by = and its value, is one of those.
func IsPublishOption(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	return name == publishOption || name == locationOption || name == everyOption || name == retainForOption
}

// The formats in which a table can be published.
const (
	Iceberg = "iceberg"
	Hudi    = "hudi"
)

// Publishing says how a table is kept in an open format outside the database.
type Publishing struct {
	// Format is empty if it is not.
	Format string
	// Location is an absolute path or a URL of S3, in its one spelling, without a last slash.
	Location string
	// A snapshot is published Every so often, and kept for RetainFor once it is superseded.
	Every, RetainFor time.Duration
}

// Publishing reads the table's options. Those of a table in a catalog have no error.
func (t *Table) Publishing() (p Publishing, err error) {
	p = Publishing{Every: time.Minute, RetainFor: 6 * time.Hour}
	for _, option := range t.Options {
		name, value, _ := strings.Cut(option, "=")
		isValid := true
		var detail string
		switch name {
		case publishOption:
			p.Format = strings.ToLower(value)
			isValid = p.Format == Iceberg || p.Format == Hudi
			detail = "It may be iceberg or hudi. RESET (publish) stops publishing."
		case locationOption:
			p.Location, isValid = publishLocation(value)
			detail = "It must be an absolute path, or have the form s3://BUCKET/FOLDER."
		case everyOption:
			p.Every, isValid = ParseDuration(value)
			isValid = isValid && p.Every >= time.Second
			detail = "It must be an interval of at least a second."
		case retainForOption:
			p.RetainFor, isValid = ParseDuration(value)
			detail = "It must be an interval that is not negative."
		}
		if !isValid {
			return Publishing{}, pgerr.New(pgerr.InvalidParameterValue, `invalid value for option "%s"`, name).Detail("%s", detail)
		}
	}
	if p.Format != "" && p.Location == "" {
		return Publishing{}, pgerr.New(pgerr.InvalidParameterValue, `option "%s" needs option "%s"`, publishOption, locationOption)
	}
	return p, nil
}

// IsPublished reports whether the table is kept outside the database too.
func (t *Table) IsPublished() bool { return t.Option(publishOption) != "" }

// Other engines take ? and # for the end of a URL's path.
var bucketFolder = regexp.MustCompile(`^s3://[^/@:?#]+(/[^?#]*)?$`)

func publishLocation(written string) (_ string, ok bool) {
	if bucketFolder.MatchString(written) {
		bucket, folder, _ := strings.Cut(strings.TrimPrefix(written, "s3://"), "/")
		return strings.TrimSuffix("s3://"+bucket+path.Clean("/"+folder), "/"), true
	}
	location := path.Clean(strings.TrimPrefix(written, "file://"))
	return location, path.IsAbs(location) && location != "/"
}

// ParseDuration reads an option that is an interval, and not negative. A month has 30 days.
func ParseDuration(value string) (_ time.Duration, ok bool) {
	const day, longest = 24 * time.Hour, 250 * 365 * 24 * time.Hour
	parsed, err := types.Interval.Parse(nil, []byte(value), types.DefaultFormat())
	if err != nil {
		return 0, false
	}
	span := datetime.DecodeInterval(parsed.Bytes)
	length := (30*float64(span.Months)+float64(span.Days))*float64(day) + float64(span.Micros)*float64(time.Microsecond)
	return time.Duration(min(length, float64(longest))), length >= 0
}

// PublishedTables returns the published tables of all databases, by their locations. Of several with one location, the oldest has it.
func PublishedTables(c *Catalog) map[string]*Table {
	tables := map[string]*Table{}
	for _, t := range All[*Table](c) {
		if !t.IsPublished() {
			continue
		}
		if p, _ := t.Publishing(); tables[p.Location] == nil {
			tables[p.Location] = t
		}
	}
	return tables
}
