package frame

import (
	"cmp"
	"context"
	"errors"

	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// shortText is the length up to which a running statement's trees are not counted, like its batches.
const shortText = 2 << 10

// IsLong reports whether a statement's trees are worth counting even while it only runs.
func (st *Statement) IsLong() bool { return st.End-st.Start > shortText }

// ReserveText reserves the memory for parsing, planning and running a client's text,
// in place of what its message has. The caller releases it.
func (b *Backend) ReserveText(ctx context.Context, sql string) (*memory.Reservation, error) {
	if len(sql) <= shortText {
		return nil, nil
	}
	reservation := cmp.Or(b.Message, &memory.Reservation{Budget: b.Account.Budget()})
	return reservation, reserveText(ctx, reservation, sql)
}

func reserveText(ctx context.Context, reservation *memory.Reservation, sql string) error {
	if len(sql) <= shortText {
		return nil
	}
	bytes := parse.MemoryFor(sql)
	err := reservation.Require(ctx, bytes)
	if errors.Is(err, memory.ErrExhausted) {
		return pgerr.NoMemoryFor(bytes, "the text of a statement").
			Hint("Send long lists by COPY or as an array, or start the server with a higher --memory-limit.")
	}
	return err
}

// keptBytes is what a statement's trees and plan take once the parser's own memory is freed.
// Its source may be a whole script, whose other statements are not kept.
func (st *Statement) keptBytes() int64 {
	const fixed = 2 << 10
	return fixed + parse.MemoryFor(st.Text())/2
}

// Keep reserves the memory of a statement that outlasts its command, until Drop.
// It is paid for once, however many prepared statements and cursors share it.
func (b *Backend) Keep(ctx context.Context, st *Statement) error {
	bytes := st.keptBytes()
	// One session may not take all that is for keeping.
	if b.keptBytes+bytes > b.Server.Pool.Limit()/8*3 {
		return errTooMuchKept(bytes)
	}
	// It pays first, so that no other keeper has to wait with it.
	err := b.Account.Keep(ctx, bytes)
	if errors.Is(err, memory.ErrExhausted) {
		return errTooMuchKept(bytes)
	}
	if err != nil {
		return err
	}
	b.keptBytes += bytes
	if st.keepers.Add(1) > 1 {
		b.Server.Pool.Drop(bytes)
	}
	return nil
}

// Drop undoes Keep.
func (b *Backend) Drop(st *Statement) {
	bytes := st.keptBytes()
	b.keptBytes -= bytes
	if st.keepers.Add(-1) == 0 {
		b.Server.Pool.Drop(bytes)
	}
}

func errTooMuchKept(bytes int64) error {
	return pgerr.NoMemoryFor(bytes, "a prepared statement or cursor").Hint("Close those that are no longer needed.")
}
