package datetime

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"
)

// zoneArchive is release 2025c of the IANA time zone database, which is in the public domain.
// It is a copy of Go's lib/time/zoneinfo.zip; copy that again to update it. Package time
// would prefer the host's files to its own, and answers would then differ between hosts.
//
//go:embed zoneinfo.zip
var zoneArchive string

// zoneDatabase has, by lower-case name, a function that returns each zone.
var zoneDatabase = sync.OnceValue(func() map[string]func() *time.Location {
	archive, err := zip.NewReader(strings.NewReader(zoneArchive), int64(len(zoneArchive)))
	if err != nil {
		panic(err)
	}
	zones := map[string]func() *time.Location{}
	for _, file := range archive.File {
		zones[strings.ToLower(file.Name)] = sync.OnceValue(func() *time.Location { return loadZone(archive, file.Name) })
	}
	return zones
})

func loadZone(archive fs.FS, name string) *time.Location {
	if name == time.UTC.String() {
		return time.UTC // for which there are short cuts
	}
	data, err := fs.ReadFile(archive, name)
	if err != nil {
		panic(err)
	}
	zone, err := time.LoadLocationFromTZData(name, data)
	if err != nil {
		panic(err)
	}
	return zone
}

// Zones returns all the zones of the database, ordered by name.
func Zones() (zones []*time.Location) {
	for _, load := range zoneDatabase() {
		zones = append(zones, load())
	}
	slices.SortFunc(zones, func(a, b *time.Location) int { return strings.Compare(a.String(), b.String()) })
	return zones
}
