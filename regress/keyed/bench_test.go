package keyed

import (
	"fmt"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

const changedRows = 10_000

type bench struct {
	*testing.B
	conn *pgx.Conn
}

func connect(b *testing.B, url string) bench {
	if url == "" {
		url = rig.Start(b, gpgo.Config{})
	}
	return bench{b, rig.Connect(b, url)}
}

func (b bench) exec(format string, args ...any) {
	_, err := b.conn.Exec(b.Context(), fmt.Sprintf(format, args...))
	rig.Must(b, err)
}

func (b bench) load(rows int, definition string) {
	b.exec("drop table if exists trips; create table trips (id bigint, version int, note text %s", definition)
	b.exec("insert into trips select g, 0, 'trip ' || g %% 1000 from generate_series(1, %d) g", rows)
}

// upsert writes a newer version of rows that lie all over the table.
func (b bench) upsert(tableRows, rows, version int, conflict string) {
	b.exec("insert into trips select 1 + (g * 7919::bigint * 131 + %d) %% %d, %[1]d, 'changed' from generate_series(1, %[3]d) g %s", version, tableRows, rows, conflict)
}

const keyedTable = ") with (record_key = 'id', ordering_field = 'version')"

// With GPGO_TEST_POSTGRES set, it also times ON CONFLICT there.
func BenchmarkUpsert(b *testing.B) {
	run := func(name, url string, rows int, definition, conflict string) {
		b.Run(fmt.Sprint(name, "/", rows), func(b *testing.B) {
			c := connect(b, url)
			c.load(rows, definition)
			c.upsert(rows, changedRows, 1, conflict)
			for version := 2; b.Loop(); version++ {
				c.upsert(rows, changedRows, version, conflict)
			}
			c.exec("drop table trips")
		})
	}
	run("gpgo", "", 1e6, keyedTable, "")
	run("gpgo", "", 1e7, keyedTable, "")
	if url := os.Getenv("GPGO_TEST_POSTGRES"); url != "" {
		run("PostgreSQL", url, 1e7, ", primary key (id))",
			"on conflict (id) do update set version = excluded.version, note = excluded.note where excluded.version >= trips.version")
	}
}

func BenchmarkChanges(b *testing.B) {
	for _, size := range []struct{ table, change int }{{1e6, 100}, {1e6, changedRows}, {1e7, 100}, {1e7, changedRows}} {
		b.Run(fmt.Sprint(size.change, "_of_", size.table), func(b *testing.B) {
			c := connect(b, "")
			c.load(size.table, keyedTable)
			c.upsert(size.table, size.change, 1, "")
			for b.Loop() {
				c.exec("select max(note) from table_changes('trips', 'latest_state', (select min(instant) from table_timeline('trips')))")
			}
		})
	}
}

func BenchmarkVirtualKeys(b *testing.B) {
	for _, stored := range []bool{true, false} {
		b.Run(fmt.Sprint("populate_meta_fields=", stored), func(b *testing.B) {
			c, bytes := connect(b, ""), 0.0
			for b.Loop() {
				c.load(1e6, fmt.Sprintf(") with (record_key = 'id', populate_meta_fields = %t)", stored))
			}
			rig.Must(b, c.conn.QueryRow(b.Context(), "select pg_relation_size('trips')").Scan(&bytes))
			b.ReportMetric(bytes/1e6, "bytes/row")
		})
	}
}
