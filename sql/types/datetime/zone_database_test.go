package datetime

import (
	"archive/zip"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestZonesOfTheHostAreNotRead(t *testing.T) {
	archive, err := zip.NewReader(strings.NewReader(zoneArchive), int64(len(zoneArchive)))
	if err != nil {
		t.Fatal(err)
	}
	host := t.TempDir()
	wrong, err := fs.ReadFile(archive, "America/Lima")
	if err = errors.Join(err, os.Mkdir(filepath.Join(host, "Asia"), 0o700), os.WriteFile(filepath.Join(host, "Asia", "Tokyo"), wrong, 0o600)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ZONEINFO", host)

	found, err := FindZone("asia/tokyo")
	if err != nil {
		t.Fatal(err)
	}
	zones := Zones()
	listed := zones[slices.IndexFunc(zones, func(zone *time.Location) bool { return zone.String() == "Asia/Tokyo" })]
	for _, zone := range []*time.Location{found, listed} {
		if abbreviation, seconds := Offset(zone, 0); abbreviation != "JST" || seconds != 9*3600 {
			t.Errorf("Tokyo is at %s, %d seconds east", abbreviation, seconds)
		}
	}
}
