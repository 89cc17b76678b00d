package executor_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// numbers is a source of 20 splits, which have the numbers from 1 to 2,000 in all of their columns.
type numbers struct {
	request logical.Request
	open    atomic.Int32
}

func (*numbers) Name() string { return "numbers" }

func (*numbers) Estimate() logical.SourceEstimate {
	return logical.SourceEstimate{Rows: 2000, Parallel: true}
}

func (s *numbers) Splits(_ context.Context, request logical.Request) (splits []logical.Split, _ error) {
	s.request = request
	for first := int64(1); first <= 2000; first += 100 {
		s.open.Add(1)
		splits = append(splits, &hundred{source: s, next: first, end: first + 100})
	}
	return splits, nil
}

type hundred struct {
	source    *numbers
	next, end int64
}

func (h *hundred) Next(context.Context) (*vector.Batch, error) {
	if h.next == h.end {
		return nil, nil
	}
	b := vector.NewBatch(len(h.source.request.Positions))
	b.Rows = 1
	for _, v := range b.Columns {
		v.Fill(types.Int8, types.IntValue(h.next), 1)
	}
	h.next++
	return b, nil
}

func (*hundred) Memory() int64 { return 0 }

func (h *hundred) Close() { h.source.open.Add(-1) }

func TestSegmentsShareASourcesSplits(t *testing.T) {
	db := newDatabase(t, 3)
	db.put(&catalog.View{Header: db.header("outside"), Columns: []catalog.Column{{ID: 1, Name: "a", Type: types.Int8}, {ID: 2, Name: "b", Type: types.Int8}}})
	for _, c := range []struct {
		sql, want           string
		columns, conditions int
		limit               int64
	}{
		{"select count(*), sum(b) from outside", "2000|2001000", 1, 0, 0},
		// The source ignores what it is told, and is never told what may fail.
		{"select count(*) from outside where a <= 10 and 100 / b > 20", "4", 2, 1, 0},
		{"select count(*) from (select from outside limit 5 offset 2) s", "5", 0, 0, 7},
		{"select count(*) from (select from outside where a > 1990 limit 5) s", "5", 1, 1, 0},
	} {
		source := &numbers{}
		o := db.expect(c.sql, config{source: source}, c.want)
		r := source.request
		if len(r.Positions) != c.columns || len(r.Conditions) != c.conditions || r.Limit != c.limit {
			t.Errorf("%s asked for %d columns, with %d conditions and the limit %d", c.sql, len(r.Positions), len(r.Conditions), r.Limit)
		}
		if source.open.Load() != 0 || !strings.Contains(o.explain(), "Gather Motion 3:1") {
			t.Errorf("%s left %d splits open, or ran in one place:\n%s", c.sql, source.open.Load(), o.explain())
		}
	}
}
