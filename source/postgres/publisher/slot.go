package publisher

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const plugin = "pgoutput"

// Slot is the state of a replication slot.
type Slot struct {
	// Confirmed is where its changes begin.
	Confirmed types.LSN `json:"confirmed"`
	// Lost says that the source has given up log that the slot needs.
	Lost bool `json:"lost"`
}

// Slot returns nil if the database has none of that name.
func (c *Conn) Slot(ctx context.Context, name string) (*Slot, error) {
	return QueryJSON[*Slot](ctx, c, `
		SELECT json_build_object('confirmed', confirmed_flush_lsn - '0/0', 'lost', wal_status = 'lost' OR to_jsonb(s)->>'invalidation_reason' IS NOT NULL)
		FROM pg_replication_slots s WHERE slot_name = $1 AND database = current_database()`, name)
}

// The commands below need a connection for replication.

// CreateSlot waits for the transactions that are running at the source.
func (c *Conn) CreateSlot(ctx context.Context, name string, failover bool) error {
	options := pglogrepl.CreateReplicationSlotOptions{SnapshotAction: "NOEXPORT_SNAPSHOT"}
	if failover {
		if err := c.requireFailover(); err != nil {
			return err
		}
		options.SnapshotAction = "(SNAPSHOT 'nothing', FAILOVER)"
	}
	defer c.cancelAtSource(ctx)
	_, err := pglogrepl.CreateReplicationSlot(ctx, c.conn, parse.QuoteAlways(name), plugin, options)
	return remote(ctx, err)
}

// cancelAtSource stops a command that ctx has cut off. The source would go on to make a slot that nobody knows of.
func (c *Conn) cancelAtSource(ctx context.Context) {
	if ctx.Err() == nil {
		return
	}
	grace, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.conn.CancelRequest(grace) // the statement has failed either way
}

// SetFailover has the source's standbys keep a slot, or not.
func (c *Conn) SetFailover(ctx context.Context, name string, failover bool) error {
	if err := c.requireFailover(); err != nil {
		return err
	}
	return c.Exec(ctx, fmt.Sprintf("ALTER_REPLICATION_SLOT %s (FAILOVER %t)", parse.QuoteAlways(name), failover))
}

func (c *Conn) requireFailover() error {
	if c.Version < 17 {
		return pgerr.Unsupported("failover with a publisher older than PostgreSQL 17")
	}
	return nil
}

// DropSlot waits until the slot is not in use.
func (c *Conn) DropSlot(ctx context.Context, name string) error {
	defer c.cancelAtSource(ctx)
	return remote(ctx, pglogrepl.DropReplicationSlot(ctx, c.conn, parse.QuoteAlways(name), pglogrepl.DropReplicationSlotOptions{Wait: true}))
}
