package incremental

import (
	"fmt"
	"os"
	"testing"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/regress/rig"
)

var benchViews = []struct{ name, query string }{
	{"aggregate", "select shop, count(*), sum(amount) from sales group by shop"},
	{"join", "select name, count(*), sum(amount) from sales join shops on shop = shops.id group by name"},
	{"top", "select * from (select shop, id, row_number() over (partition by shop order by amount desc, id) n from sales) s where n <= 1"},
}

// BenchmarkInsertAndRead inserts 100 rows and reads a view of 1,000. With
// GPGO_TEST_POSTGRES set, it also times that with a REFRESH there.
func BenchmarkInsertAndRead(b *testing.B) {
	for _, view := range benchViews {
		for _, rows := range []int{100_000, 5_000_000} {
			b.Run(fmt.Sprint(view.name, "/gpgo/", rows), func(b *testing.B) {
				insertAndRead(b, rig.Start(b, gpgo.Config{}), rows, "create incremental materialized view v as "+view.query, "")
			})
		}
		if url := os.Getenv("GPGO_TEST_POSTGRES"); url != "" {
			b.Run(view.name+"/PostgreSQL/5000000", func(b *testing.B) {
				insertAndRead(b, url, 5_000_000, "create materialized view v as "+view.query, "refresh materialized view v")
			})
		}
	}
}

func insertAndRead(b *testing.B, url string, rows int, create, refresh string) {
	conn := rig.Connect(b, url)
	exec := func(statements ...string) {
		for _, sql := range statements {
			_, err := conn.Exec(b.Context(), sql)
			rig.Must(b, err)
		}
	}
	insert := func(after, n int) string {
		return fmt.Sprintf("insert into sales select g, g * 31 %% 1000, g * 7919 %% 1000003 from generate_series(%d::bigint, %d) g", after+1, after+n)
	}
	exec("create table shops as select g id, 'shop ' || g as name from generate_series(0, 999) g",
		"create table sales (id bigint, shop int, amount int)", insert(0, rows), create)
	for ; b.Loop(); rows += 100 {
		exec(insert(rows, 100), refresh, "select * from v")
	}
	exec("drop table sales, shops cascade")
}
