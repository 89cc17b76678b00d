// Package publisher is the client of a PostgreSQL that publishes its changes: it describes
// the published tables, keeps the slot, copies rows at a snapshot and reads the stream of changes.
//
// It knows nothing of local tables. It works with PostgreSQL 14 and later.
//
// This package is part of the engine's inside and has no stable API.
package publisher

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/source/postgres/conninfo"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const oldestVersion = 14

// Source is a way to reach a publisher.
type Source struct{ config *pgconn.Config }

// Of returns a subscription's source, with the authority of its owner.
func Of(c *catalog.Catalog, s *catalog.Subscription) (*Source, error) {
	return New(s.Connection, s.Name, c.IsSuperuser(s.Owner) || !s.PasswordRequired)
}

// New reads a connection string as package conninfo does. The source knows its client by the given name.
func New(connection, name string, trusted bool) (*Source, error) {
	config, err := conninfo.Parse(connection, trusted)
	if err != nil {
		return nil, err
	}
	params := config.RuntimeParams
	params["application_name"] = cmp.Or(params["application_name"], name)
	// A copy takes as long as it takes, and must fail rather than leave out rows.
	maps.Copy(params, map[string]string{
		"statement_timeout": "0", "idle_in_transaction_session_timeout": "0", "idle_session_timeout": "0", "row_security": "off", "jit": "off",
	})
	// Giving up before the source looks for deadlocks spares its own transactions. It also ends a cycle that the
	// source cannot see: DDL that waits for one of a copy's connections, with another queued behind it.
	params["lock_timeout"] = "500ms"
	return &Source{config}, nil
}

// Conn is a connection to a source. It belongs to one goroutine.
type Conn struct {
	conn *pgconn.PgConn
	// socket is set in a connection for replication.
	socket *socket
	// Version is the source's major one.
	Version int
}

// Connect opens a connection for queries.
func (s *Source) Connect(ctx context.Context) (*Conn, error) { return connect(ctx, s.config) }

// ConnectForReplication opens a connection for the commands on slots.
func (s *Source) ConnectForReplication(ctx context.Context) (*Conn, error) {
	config := s.config.Copy()
	config.RuntimeParams["replication"] = "database"
	config.RuntimeParams["lock_timeout"] = "0" // a new slot waits for transactions, and holds nothing
	var last *socket
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		last = conn
		return conn, nil
	}
	c, err := connect(ctx, config)
	if err == nil {
		c.socket = last
	}
	return c, err
}

func connect(ctx context.Context, config *pgconn.Config) (*Conn, error) {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, cmp.Or[error](context.Cause(ctx), pgerr.New(pgerr.ConnectionFailure, "could not connect to the publisher: %s", err))
	}
	c := &Conn{conn: conn}
	_, _ = fmt.Sscanf(conn.ParameterStatus("server_version"), "%d", &c.Version) // or it stays zero
	if c.Version < oldestVersion {
		c.Close()
		return nil, pgerr.Unsupported("a publisher older than PostgreSQL %d", oldestVersion)
	}
	if c.Version >= 17 {
		if err := c.Exec(ctx, "SET transaction_timeout = 0"); err != nil {
			c.Close()
			return nil, err
		}
	}
	return c, nil
}

// Close does not wait for a source that is gone.
func (c *Conn) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = c.conn.Close(ctx) // there is nothing left to lose
}

// Exec runs statements that return no rows.
func (c *Conn) Exec(ctx context.Context, sql string) error {
	return remote(ctx, c.conn.Exec(ctx, sql).Close())
}

// QueryJSON runs a query of one JSON value, and decodes that. Without a row, or for NULL, it returns the zero value.
func QueryJSON[T any](ctx context.Context, c *Conn, sql string, args ...string) (result T, _ error) {
	params := sliceutil.Map(args, func(arg string) []byte { return []byte(arg) })
	answer := c.conn.ExecParams(ctx, sql, params, nil, nil, nil).Read()
	if answer.Err != nil || len(answer.Rows) == 0 || answer.Rows[0][0] == nil {
		return result, remote(ctx, answer.Err)
	}
	err := json.Unmarshal(answer.Rows[0][0], &result)
	return result, err
}

// LogEnd returns how far the source has flushed its log or, on a standby, replayed it.
func (c *Conn) LogEnd(ctx context.Context) (types.LSN, error) {
	return QueryJSON[types.LSN](ctx, c,
		"SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END - '0/0'")
}

// remote words an error, which may be nil, as the source's. All that a new connection may cure are a ConnectionFailure.
func remote(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	failure, isReport := errors.AsType[*pgconn.PgError](err)
	if !isReport || failure.Severity == "FATAL" {
		return pgerr.New(pgerr.ConnectionFailure, "lost the connection to the publisher: %s", err)
	}
	reported := pgerr.New(pgerr.Code(failure.Code), "the publisher reports: %s", failure.Message)
	reported.DetailText, reported.HintText = failure.Detail, failure.Hint
	return reported
}
