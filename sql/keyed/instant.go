package keyed

import (
	"sort"
	"strings"
	"time"
)

// Instant names a commit to a keyed table, by milliseconds since 1970.
type Instant int64

const instantLayout = "20060102150405.000"

// String returns the instant's 17 digits.
func (i Instant) String() string {
	return strings.Replace(time.UnixMilli(int64(i)).UTC().Format(instantLayout), ".", "", 1)
}

// ParseInstant reads 17 digits. Those that are no time at all, such as 17 zeros
// or nines, still order before or after every instant.
func ParseInstant(text string) (_ Instant, ok bool) {
	if len(text) != len(instantLayout)-1 || strings.Trim(text, "0123456789") != "" {
		return 0, false
	}
	// The greatest instant whose text is not above this one.
	const endOfYear9999 = 253402300800000
	return Instant(sort.Search(endOfYear9999-1, func(i int) bool { return Instant(i+1).String() > text })), true
}
