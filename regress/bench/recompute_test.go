package main

import (
	"errors"
	"fmt"
	"testing"
)

// BenchmarkRecompute times DuckDB on the work of regress/incremental's
// BenchmarkInsertAndRead, which it does by running the query again.
func BenchmarkRecompute(b *testing.B) {
	db, err := openDuck(b.TempDir(), "read_write")
	if err != nil {
		b.Fatal(err)
	}
	rows := 0
	insert := func(n int) error {
		rows += n
		return db.run(b.Context(), fmt.Sprintf("insert into sales select g, g * 31 %% 1000, g * 7919 %% 1000003 from generate_series(%d, %d) s(g)", rows-n+1, rows))
	}
	err = errors.Join(
		db.run(b.Context(), "create table shops as select g id, 'shop ' || g as name from generate_series(0, 999) s(g)"),
		db.run(b.Context(), "create table sales (id bigint, shop int, amount int)"), insert(5_000_000))
	if err != nil {
		b.Fatal(err)
	}
	for _, view := range []struct{ name, query string }{
		{"aggregate", "select shop, count(*), sum(amount) from sales group by shop"},
		{"join", "select name, count(*), sum(amount) from sales join shops on shop = shops.id group by name"},
		{"top", "select * from (select shop, id, row_number() over (partition by shop order by amount desc, id) n from sales) s where n <= 1"},
	} {
		b.Run(view.name, func(b *testing.B) {
			for b.Loop() {
				if err := errors.Join(insert(100), db.run(b.Context(), view.query)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	if err := db.Close(); err != nil {
		b.Fatal(err)
	}
}
