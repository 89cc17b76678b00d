package format1

import (
	"strings"
	"testing"

	"github.com/gpgo/gpgo/regress/frozen"
)

// The frozen directory must behave as one that this code has just written by the same script.
func TestFrozenDirectory(t *testing.T) {
	fresh := t.TempDir()
	frozen.Write(t, fresh, partitionsAsChecks.Replace(frozen.Script(t, "write.sql")))
	asFormat1(t, fresh) // since an old function stays unbound
	exercise := frozen.Exercise{Catalog: frozen.Script(t, "catalog.sql"), History: frozen.Script(t, "history.sql"), Change: frozen.Script(t, "change.sql")}
	exercise.Compare(t, frozen.Copy(t), fresh)
}

// partitionsAsChecks spells out what PARTITION BY meant in format 1: one table with a check.
var partitionsAsChecks = strings.NewReplacer(
	`day date) distributed by (id)
    partition by range (day) (start (date '2024-01-01') end (date '2024-03-01') every (interval '1 month'))`,
	`day date, constraint partition_bounds check ((day >= date '2024-01-01' and day < date '2024-03-01') is true)) distributed by (id)`)

// A release that planned these views otherwise would build each again inside its next writer's commit.
func TestFrozenViewsAreNotRebuilt(t *testing.T) {
	dir := frozen.Copy(t)
	const builds = "select string_agg(oid::regclass || ' ' || builds, ', ' order by oid) from gpgo_incremental_views"
	before := answer(t, dir, "", builds)
	if after := answer(t, dir, frozen.Script(t, "change.sql"), builds); after != before {
		t.Errorf("the views had been built so often:\n%s\nand after more writes:\n%s", before, after)
	}
}
