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
	if loads := scan(t, c, &fresh, 80); loads > 0 {
		t.Errorf("the third pass loaded %d of 80 values", loads)
	}
}

func TestASweepSparesValuesInUse(t *testing.T) {
	c, old := filled(t)
	scan(t, c, new(Source), 1)
	missed := c.misses.Load()
	scan(t, c, old, 40)
	c.sweep(missed, c.entries.MaxCost())
	if used, all := scan(t, c, old, 40), scan(t, c, old, 90); used != 0 || all != 50 {
		t.Errorf("it took %d of the 40 values in use, and %d of the 50 others", used, all)
	}
}
