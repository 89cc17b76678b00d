package gpgo_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/jackc/pgx/v5"

	"github.com/gpgo/gpgo"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A server on a temporary directory, as a test would use.
func ExampleStart() {
	server, err := gpgo.Start(gpgo.Config{})
	check(err)
	defer server.Close()

	ctx := context.Background()
	conn, err := pgx.Connect(ctx, server.URL())
	check(err)
	defer conn.Close(ctx)

	var sum int64
	check(conn.QueryRow(ctx, "select sum(g) from generate_series(1, $1::int) g", 100).Scan(&sum))
	fmt.Println(sum)
	// Output: 5050
}

// A data directory outlives its server, and may be opened with another number of segments.
func ExampleStart_directory() {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer os.RemoveAll(dir)

	run := func(segments int, sql string) {
		server, err := gpgo.Start(gpgo.Config{Dir: dir, Segments: segments})
		check(err)
		defer server.Close()

		ctx := context.Background()
		conn, err := pgx.Connect(ctx, server.URL())
		check(err)
		defer conn.Close(ctx)

		tag, err := conn.Exec(ctx, sql)
		check(err)
		fmt.Println(tag)
	}
	run(2, "create table t as select generate_series(1, 1000) as id distributed by (id)")
	run(4, "select distinct gp_segment_id from t")
	// Output:
	// SELECT 1000
	// SELECT 4
}
