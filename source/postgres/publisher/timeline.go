package publisher

import (
	"context"
	"strconv"
	"strings"

	"github.com/jackc/pglogrepl"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
)

// IsStandby needs a connection for queries.
func (c *Conn) IsStandby(ctx context.Context) (bool, error) {
	return QueryJSON[bool](ctx, c, "SELECT to_json(pg_is_in_recovery())")
}

// Timeline returns the source's, and reports whether its history has all that an earlier one had up to a position.
// That is taken for granted in another cluster, since pg_upgrade makes one and keeps the slots.
func (s *Source) Timeline(ctx context.Context, earlier catalog.SourceTimeline, position types.LSN) (_ catalog.SourceTimeline, continues bool, _ error) {
	c, err := s.ConnectForReplication(ctx)
	if err != nil {
		return earlier, false, err
	}
	defer c.Close()
	system, err := pglogrepl.IdentifySystem(ctx, c.conn)
	if err != nil {
		return earlier, false, remote(ctx, err)
	}
	now := catalog.SourceTimeline{System: system.SystemID, Number: system.Timeline}
	switch {
	case now.System != earlier.System, now.Number == earlier.Number:
		return now, true, nil
	case now.Number < earlier.Number:
		return now, false, nil
	}
	history, err := pglogrepl.TimelineHistory(ctx, c.conn, now.Number)
	return now, position <= branchPoint(string(history.Content), earlier.Number), remote(ctx, err)
}

// branchPoint returns where a history, which has a line for each ancestor, leaves a timeline. It is zero if that is no ancestor.
func branchPoint(history string, timeline int32) types.LSN {
	for line := range strings.Lines(history) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] == strconv.Itoa(int(timeline)) {
			position, _ := types.ParseLSN(words[1]) // or nothing is known to be shared
			return position
		}
	}
	return 0
}
