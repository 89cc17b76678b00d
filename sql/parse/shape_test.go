package parse

import "testing"

func shapeOf(t *testing.T, sql string) Shape {
	t.Helper()
	s, err := One(sql)
	if err != nil {
		t.Fatal(err)
	}
	return ShapeOf(s)
}

func TestShapesLoseTheirConstants(t *testing.T) {
	for sql, want := range map[string]string{
		"select 1, -2.5e-3, a-4, 'it''s', e'\\'x', $t$ $$ $t$, x'1f'": "select $1, $2, a-$3, $4, $5, $6, $7",
		`select "1", t1.c2 from t1 where a = $2 and b = 3`:            `select "1", t1.c2 from t1 where a = $2 and b = $3`,
		"select 1::numeric(4, 2), 2 order by 2 desc, 1 limit 5":       "select $1::numeric(4, 2), $2 order by 2 desc, 1 limit $3",
		"select /* ' /* ' */ ' */ 'a'\n'b' -- '\n, 3":                 "select /* ' /* ' */ ' */ $1 -- '\n, $2",
		"select a from t order by 'secret' = a, 'other' = a":          "select a from t order by $1 = a, $2 = a",
		"alter role r password 'secret'":                              "alter role r password $1",
		"do $$ begin end $$":                                          "do $$ begin end $$",
	} {
		if got := shapeOf(t, sql).Text; got != want {
			t.Errorf("%s\nbecame %s\nand not %s", sql, got, want)
		}
	}
}

func TestShapesTellStatementsApart(t *testing.T) {
	id := shapeOf(t, "select a, b from t where a = 1 order by 1").ID
	for sql, isSame := range map[string]bool{
		"SELECT a,b /* again */ FROM T WHERE a = -7 ORDER BY 1": true,
		"select a, b from t where a = 1 order by 2":             false,
		"select a, b from t where a > 1 order by 1":             false,
		`select a, b from "T" where a = 1 order by 1`:           false,
	} {
		if (shapeOf(t, sql).ID == id) != isSame {
			t.Errorf("%s: being the same should be %v", sql, isSame)
		}
	}
}
