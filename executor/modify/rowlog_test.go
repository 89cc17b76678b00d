package modify

import (
	"fmt"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/spill"
)

func TestEventsSpillAndAreReadWhileOthersCome(t *testing.T) {
	const events, limit = 30_000, 256 << 10
	dir, err := spill.OpenDir(vfs.NewMem(), "spill")
	if err != nil {
		t.Fatal(err)
	}
	budget := memory.NewBudget(limit)
	rows := NewRowLog(budget, dir)
	log := eventLog{reader: rows.Reader()}
	expect := func(place int) {
		e, err := log.at(place)
		if err != nil || e.firing != place%3 || !e.row.Old.Null || string(e.row.New.Bytes) != fmt.Sprint("row ", place) {
			t.Fatalf("event %d is %+v, %v", place, e, err)
		}
	}
	for i := range events {
		if err := log.add(event{i % 3, TriggerRow{Old: types.Null, New: types.TextValue(fmt.Sprint("row ", i))}}); err != nil {
			t.Fatal(err)
		}
		expect(i / 2)
	}
	for i := range events {
		expect(i)
	}
	if rows.file == nil || budget.Used() == 0 || budget.Peak() > limit {
		t.Errorf("the log has reserved %d bytes, and its file is %v", budget.Used(), rows.file)
	}
	if err := rows.Close(); err != nil || budget.Used() != 0 {
		t.Errorf("closing left %d bytes: %v", budget.Used(), err)
	}
}
