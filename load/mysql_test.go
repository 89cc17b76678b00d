package load_test

import (
	_ "embed"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/load"
)

//go:embed testdata/shop.mysql
var shop string

func TestMySQLDump(t *testing.T) {
	withServer(t, func(f fixture) {
		o := load.Options{Format: "mysqldump"}
		if _, err := f.load(shop, o); err == nil || !strings.Contains(err.Error(), `line 21, column "due"`) {
			t.Errorf("a zero date gave %v", err)
		}
		o.RejectLimit = 1
		for _, cut := range []string{"'O\\'Neil", "DELIMITER ;;"} {
			if _, err := f.load(shop[:strings.Index(shop, cut)+1], o); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("a dump cut at %s gave %v", cut, err)
			}
		}
		f.expect("after failures", "SELECT to_regclass('orders') IS NULL", "t")

		s, err := f.load(shop, o)
		const skipped = "ON UPDATE of orders.placed; constraint or index words of users; trigger stamp; view names"
		if got := strings.Join(s.Skipped, "; "); err != nil || s.Rows != 3 || s.Rejected != 1 || got != skipped {
			t.Fatalf("%+v, %v", s, err)
		}
		f.expect("users", "SELECT * FROM users ORDER BY id", "1|O'Neil;\n\\ \"x\"|\\x00ffc327|9|a|-100:00:01|1e-07\n18446744073709551615||\\xcafe|3|b||-2.5")
		f.expect("orders", "SELECT * FROM orders",
			"4|18446744073709551615|-123456789012345678901234567890123456789012345678901234567890.25|2025-03-14 10:00:00+00|2025-04-01")
		f.expect("defaults", `INSERT INTO orders ("user") VALUES (1) RETURNING id, total, placed = now(), pg_typeof(id)`, "40|0.00|t|bigint")
		f.expect("the foreign key", "DELETE FROM users; SELECT count(*) FROM orders", "0")
	})
}

func TestMySQLDumpInANSIStyle(t *testing.T) {
	withServer(t, func(f fixture) {
		const dump = `CREATE TABLE "Order" ("id" int, "hidden" int DEFAULT '7' /*!80023 INVISIBLE */); INSERT INTO "Order" ("id", "hidden") VALUES (1,2);`
		if _, err := f.load(dump, load.Options{Format: "mysqldump"}); err != nil {
			t.Fatal(err)
		}
		f.expect("rows", `SELECT * FROM "order"`, "1|2")
	})
}

func TestWhatTheParserDoesNotKnow(t *testing.T) {
	withServer(t, func(f fixture) {
		dump := strings.ReplaceAll(`
CREATE SEQUENCE ~s~ start with 1 ENGINE=InnoDB;
DO SETVAL(~s~, 1, 0);
CREATE TABLE ~t~ (
  ~id~ int NOT NULL,
  ~u~ uuid DEFAULT NULL,
  ~w~ varchar(20) CHARACTER SET utf16 COLLATE utf16_general_ci DEFAULT 'it''s COLLATE x',
  ~point~ point NOT NULL /*!80003 SRID 4326 */,
  ~twice~ int GENERATED ALWAYS AS (~id~ * 2) STORED NOT NULL,
  ~parent~ int INVISIBLE DEFAULT NULL,
  SPATIAL KEY ~place~ (~point~),
  CONSTRAINT ~loose~ FOREIGN KEY (~parent~) REFERENCES ~t~ (~parent~),
  CONSTRAINT ~lost~ FOREIGN KEY (~id~) REFERENCES ~elsewhere~ (~id~)
) ENGINE=Aria DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_uca1400_ai_ci COMMENT='places' WITH SYSTEM VERSIONING;
INSERT INTO ~t~ (~id~, ~u~, ~point~) VALUES (1,'3d695ef0-00a1-11f2-b24c-02fc00000001',0x0001);
ALTER TABLE ~t~ MODIFY ~id~ int NOT NULL AUTO_INCREMENT, AUTO_INCREMENT=7;`, "~", "`")
		if s, err := f.load(dump, load.Options{Format: "mysqldump"}); err != nil || len(s.Skipped) != 6 {
			t.Fatalf("%q, %v", s.Skipped, err)
		}
		f.expect("rows", `INSERT INTO t (point) VALUES (''); SELECT id, pg_typeof(u), w, point FROM t ORDER BY id`,
			`1|uuid|it's COLLATE x|\x0001`+"\n"+`7|uuid|it's COLLATE x|\x`)
		f.expect("the comment", "SELECT obj_description('t'::regclass, 'pg_class')", "places")
	})
}
