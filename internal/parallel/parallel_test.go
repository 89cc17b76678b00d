package parallel

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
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

func TestRecordsComeInOrderUpToTheFirstFailure(t *testing.T) {
	const from, failing = 3, 40_000
	failure := errors.New("cannot be formatted")
	format := func(dst []byte, row int) ([]byte, error) {
		if row >= failing {
			return dst, failure
		}
		return strconv.AppendInt(dst, int64(row), 10), nil
	}
	next := from
	err := new(Records).Format(from, 2*failing, 5, format, func(record []byte) error {
		if string(record) != strconv.Itoa(next) {
			t.Fatalf("got record %s for row %d", record, next)
		}
		next++
		return nil
	})
	if !errors.Is(err, failure) || next != failing {
		t.Errorf("stopped at row %d with %v, want row %d", next, err, failing)
	}
}
