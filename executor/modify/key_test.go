package modify

import (
	"testing"

	"github.com/gpgo/gpgo/sql/catalog"
)

func TestUnknownReaderIsShownNothing(t *testing.T) {
	table := &catalog.Table{Columns: []catalog.Column{{ID: 1, Name: "a"}}}
	if mayRead(nil, table, []int{0}) {
		t.Error("an environment that knows no role may read")
	}
}
