package parallel

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestRangesCoverEachRowOnce(t *testing.T) {
	for _, rows := range []int{0, 1, Grain, 5*Grain + 1} {
		visits := make([]int, rows)
		Ranges(rows, func(from, to int) {
			for i := from; i < to; i++ {
				visits[i]++
			}
		})
		if i := slices.IndexFunc(visits, func(n int) bool { return n != 1 }); i >= 0 {
			t.Errorf("of %d rows, row %d was visited %d times", rows, i, visits[i])
		}
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if r := fmt.Sprint(recover()); !strings.HasPrefix(r, "a bug") {
			t.Errorf("recovered %q", r)
		}
	}()
	For(8, 8*Grain, func(int) { panic("a bug") })
}
