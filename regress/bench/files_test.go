package main

import (
	"flag"
	"fmt"
	"path/filepath"
	"syscall"
	"testing"
)

var python = flag.String("spark", "", "a Python with pyspark, with which to read the export too")

// sharedTypes has a column of each type that both engines have, in DuckDB's SQL.
const sharedTypes = `SELECT true AS a, -1::SMALLINT AS b, 2 AS c, 3::BIGINT AS d, 0.1::FLOAT AS e, 1e300::DOUBLE AS f, -1.5::DECIMAL(4, 2) AS g,
	-1234567890123456789012345678.5::DECIMAL(38, 10) AS h, 'é' AS i, '\x00\xFF'::BLOB AS j, DATE '1500-03-15' AS k, TIME '10:00:00.000001' AS l,
	TIMESTAMP '1969-02-03 04:05:06.7' AS m, TIMESTAMPTZ '2001-02-03 04:05:06+02' AS n, INTERVAL '1 month 2 days 3.5 seconds' AS o,
	UUID 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11' AS p, '{"a" : 1}'::JSON AS q, [1, NULL] AS r, ['x']::VARCHAR[] AS s
	UNION ALL BY NAME SELECT []::INTEGER[] AS r`

func TestParquetCrossesToAndFromDuckDB(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	r := &runner{options: options{binary: filepath.Join(dir, "gpgo")}}
	must(build(ctx, r.binary))
	db, err := openDuck(dir, "read_write")
	must(err)
	defer db.Close()
	r.gpgo, err = newServer(r.options, filepath.Join(dir, "data"))
	must(err)
	must(r.gpgo.start(ctx))
	defer r.gpgo.stop(syscall.SIGTERM)

	original, export := filepath.Join(dir, "shared.parquet"), filepath.Join(dir, "export")
	must(db.run(ctx, "COPY ("+sharedTypes+") TO "+quote(original)))
	_, err = r.command(ctx, "load", original)
	must(err)
	_, err = r.command(ctx, "export", export)
	must(err)
	for _, query := range []string{"SELECT column_name, column_type FROM (DESCRIBE FROM %s)", "SELECT t::VARCHAR FROM %s t ORDER BY a"} {
		want, err := db.answer(ctx, fmt.Sprintf(query, quote(original)))
		must(err)
		got, err := db.answer(ctx, fmt.Sprintf(query, quote(filepath.Join(export, "public/shared/*.parquet"))))
		must(err)
		_, err = compare(want, got, 0)
		must(err)
	}

	if *python != "" {
		const query = "SELECT b, c, d, f, g, h, i, hex(j), cast(k AS STRING), l, cast(m AS STRING), cast(n AS STRING), hex(o), hex(p), q, r[0], size(s) FROM shared WHERE a"
		const want = `-1|2|3|1e+300|-1.50|-1234567890123456789012345678.5000000000|é|00FF|1500-03-15|36000000001|1969-02-03 04:05:06.7|2001-02-03 02:05:06|` +
			`0100000002000000AC0D0000|A0EEBC999C0B4EF8BB6D6BB9BD380A11|{"a" : 1}|1|1`
		answers, err := spark(ctx, *python, export, []string{query})
		must(err)
		if got := showRow(answers[0][0]); got != want {
			t.Errorf("Spark read %s, want %s", got, want)
		}
	}
}
