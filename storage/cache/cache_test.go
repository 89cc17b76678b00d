package cache

import (
	"runtime"
	"testing"
)

type megabyte struct{}

func (megabyte) Size() int64 { return 1 << 20 }

// scan reads a source's first values, and counts those that it had to load.
func scan(t *testing.T, c *Cache, source *Source, values int32) (loads int) {
	for i := range values {
		_, err := Get(c, source, Key{Number: i}, func() (megabyte, error) { loads++; return megabyte{}, nil })
		if err != nil {
			t.Fatal(err)
		}
	}
	return loads
}

// filled returns a cache for 100 values, and a source with 90 of them that have been used often.
func filled(t *testing.T) (*Cache, *Source) {
	c, err := New(101 << 20)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	old := new(Source)
	for range 100 {
		scan(t, c, old, 90)
		runtime.Gosched() // ristretto counts uses in a goroutine of its own
	}
	return c, old
}

func TestANewWorkingSetReplacesAnIdleOne(t *testing.T) {
	c, _ := filled(t)
	var fresh Source
	scan(t, c, &fresh, 80)
	scan(t, c, &fresh, 80)
	// ristretto may have replaced a few of the first pass's values by later ones, or by those of the second.
	if loads := scan(t, c, &fresh, 80); loads > 8 {
		t.Errorf("the third pass loaded %d of 80 values", loads)
	}
}

func TestValuesInUseOutlastRepeatedLargeScans(t *testing.T) {
	c, hot := filled(t)
	var large Source
	loads := 0
	for range 3 {
		scan(t, c, &large, 300)
		loads += scan(t, c, hot, 90)
	}
	// What a sweep would take is all of them; ristretto's counts are lossy, and may cost some.
	if loads > 135 {
		t.Errorf("%d of 270 uses were misses", loads)
	}
}
