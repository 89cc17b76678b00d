package psql

import (
	"bufio"
	"strings"
	"testing"
)

// If a sorted query counted as unordered, no regression file would check its order.
func TestOnlyAnOrderAtTheTopCounts(t *testing.T) {
	for sql, unordered := range map[string]bool{
		"SELECT a FROM t;":                                  true,
		"SELECT a FROM t ORDER BY a;":                       false,
		"(select 1) union (select 2)\norder\nby 1;":         false,
		"SELECT rank() OVER (ORDER BY a) FROM t;":           true,
		"WITH s AS (SELECT a FROM t ORDER BY a) TABLE s;":   true,
		`SELECT 'order by', "order" /* order by */ FROM t;`: true,
		"EXPLAIN SELECT a FROM t;":                          false,
	} {
		s := scanner{in: bufio.NewReader(strings.NewReader(sql))}
		if c, err := s.next(); err != nil || c.SQL != sql || c.Unordered != unordered {
			t.Errorf("%s: got %+v, %v", sql, c, err)
		}
	}
}
