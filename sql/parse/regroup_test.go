package parse

import (
	"math/rand/v2"
	"testing"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/internal/exprgen"
)

// Print must keep every tree. Deparse, which printed format 1, does not, and
// Doubts must find each text in which it changed one.
func TestRandomTrees(t *testing.T) {
	g := exprgen.Generator{Rand: rand.New(rand.NewPCG(1, 1)), Subqueries: true}
	changed := 0
	for i := range 3000 {
		sql := "SELECT " + g.Expr("BBBBITS"[i%7], 2+i%2)
		tree, err := pg.Parse(sql)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		if _, err := Print(tree.Stmts[0].Stmt); err != nil {
			t.Errorf("%s: %#v", sql, err)
		}
		stored, err := pg.Deparse(tree)
		if err != nil {
			t.Fatalf("%s: %v", sql, err)
		}
		read, err := One(stored)
		if err != nil || Equal(read.Node, tree.Stmts[0].Stmt) {
			continue // format 1 refused it, or stored it rightly
		}
		changed++
		if doubts, err := Doubts(read); err != nil || len(doubts) == 0 {
			t.Errorf("no doubt (%v) about\n%s\nwhich was written\n%s", err, stored, sql)
		}
	}
	if changed < 100 {
		t.Errorf("Deparse changed only %d trees", changed)
	}
}

func TestTextsBeyondDoubt(t *testing.T) {
	for _, sql := range []string{
		"SELECT (a + b) * c, a IS NULL, a > 0 AND (b < 0 OR NOT c), a IS NULL OR b = 1",
		"SELECT a LIKE 'x' AND b LIKE c || '%', a AND b IS TRUE, a + b IN (1, 2), a = b::int",
		"SELECT a AT TIME ZONE 'UTC' > b, a AND (b OR c) IS TRUE, a AND f(b IS NULL)",
	} {
		s, err := One(sql)
		if err != nil {
			t.Fatal(err)
		}
		if doubts, err := Doubts(s); err != nil || len(doubts) > 0 {
			t.Errorf("%s: %d doubts, %v", sql, len(doubts), err)
		}
	}
}
