package main

import "context"

// names has five million, of two or three words that are made of syllables, some with accents. Nearly all differ.
const names = `CREATE TABLE syllables AS SELECT string_to_array(
		'an ber cha del er fi gar hol in jo ka lin mar né ol pe qui ros sö ta ul van wil xa yo zü ette son ñe ström mann ić', ' ' COLLATE "en-x-icu") s;
	CREATE TABLE names AS SELECT (initcap(s[1 + h % 32] || s[1 + h / 32 % 32] || s[1 + h / 1024 % 32]) || ', ' ||
		initcap(s[1 + h / 32768 % 32] || s[1 + h / 1048576 % 32]) || CASE WHEN i % 3 = 0 THEN ' ' || initcap(s[1 + i % 31]) ELSE '' END) AS name
	FROM syllables, (SELECT i, i::bigint * 2654435761 % 33554393 AS h FROM generate_series(1, 5000000) i) numbers;
	ANALYZE names`

// The OFFSET spares the client the rows, and not the server the sort.
var collationWorks = []routineWork{{
	name: "sorting five million names", bound: 0.5, setup: names,
	reset:     "SELECT",
	statement: "SET work_mem = '1GB'; SELECT name FROM names ORDER BY name OFFSET 4999999",
}}

// measureCollation compares a sort under en-x-icu with that of a PostgreSQL that has ICU.
func measureCollation(ctx context.Context, o options, bin string) (*report, error) {
	return measureWorks(ctx, o, bin, "Collations", collationWorks)
}
