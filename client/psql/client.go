// Package psql runs SQL scripts against any PostgreSQL-protocol server, and
// prints what psql would: it is behind both gpgo sql and the regression runner.
//
// It has a few of psql's backslash commands, which \? lists. COPY FROM STDIN reads
// the lines that follow it.
//
// This package is part of the engine's inside and has no stable API.
package psql

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// Client is one connection and the state of its script. Set its fields before running any.
type Client struct {
	Out, Err io.Writer
	// CopyData, if set, is what COPY FROM STDIN reads instead of the script.
	CopyData io.Reader
	// Terminal, if set, gets a progress bar for a statement that takes long.
	Terminal io.Writer
	// Quiet leaves out command tags, as psql -q does.
	Quiet     bool
	Layout    Layout
	Variables map[string]string
	// Failures counts the commands that have failed.
	Failures int

	config *pgconn.Config
	conn   *pgconn.PgConn
	// cancellable is conn, for other goroutines.
	cancellable     atomic.Pointer[pgconn.PgConn]
	scanner         *scanner
	stopped, timing bool
	bar             progressBar
	// inDump is set between \restrict and \unrestrict, where data follows every COPY FROM STDIN.
	inDump bool
}

// Connect opens a connection.
func Connect(ctx context.Context, config *pgconn.Config) (*Client, error) {
	c := &Client{Out: io.Discard, Err: io.Discard, Variables: map[string]string{}}
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { c.report((*pgconn.PgError)(n), "") }
	config.OnPgError = func(*pgconn.PgConn, *pgconn.PgError) bool { return true } // so that a FATAL one is printed too
	return c, c.connect(ctx, config)
}

// connect replaces the connection, unless it fails.
func (c *Client) connect(ctx context.Context, config *pgconn.Config) error {
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	if c.conn != nil {
		_ = c.conn.Close(ctx) // it is of no more use either way
	}
	c.config, c.conn = config, conn
	c.cancellable.Store(conn)
	return nil
}

// Close ends the connection.
func (c *Client) Close(ctx context.Context) error { return c.conn.Close(ctx) }

// Cancel asks the server to end the running statement. Any goroutine may call it.
func (c *Client) Cancel(ctx context.Context) error { return c.cancellable.Load().CancelRequest(ctx) }

// Prompt returns what to show a person while Run waits for a line.
func (c *Client) Prompt() string {
	transaction := map[byte]string{'T': "*", 'E': "!"}[c.conn.TxStatus()]
	if c.scanner.sql.Len() > 0 {
		return "gpgo-" + transaction + "> "
	}
	return "gpgo=" + transaction + "> "
}

// ErrQuit, from a script's reader, ends the script without running what is unfinished.
var ErrQuit = errors.New("quit")

// Run executes a script. Commands that fail are printed and counted, and stop it
// only under ON_ERROR_STOP. If around is not nil, it must call run for each command.
func (c *Client) Run(ctx context.Context, script io.Reader, around func(cmd Command, run func(Command) error) error) error {
	c.scanner = &scanner{in: bufio.NewReader(script), variables: c.Variables}
	run := func(cmd Command) error { return c.execute(ctx, cmd) }
	for !c.stopped {
		failures := c.Failures
		cmd, err := c.scanner.next()
		if err == nil && around != nil {
			err = around(cmd, run)
		} else if err == nil {
			err = run(cmd)
		}
		if errors.Is(err, ErrQuit) || errors.Is(err, io.EOF) && !c.conn.IsClosed() {
			break
		} else if err != nil {
			return err
		}
		c.stopped = c.stopped || c.Failures > failures && isOn(c.Variables["ON_ERROR_STOP"])
	}
	return nil
}

func isOn(setting string) bool {
	return slices.Contains([]string{"on", "1", "true", "yes"}, strings.ToLower(setting))
}

func (c *Client) execute(ctx context.Context, cmd Command) error {
	switch {
	case cmd.SQL != "" && len(cmd.Backslash) > 0 && cmd.Backslash[0] == `\gset`:
		return c.query(ctx, cmd.SQL, func(r result) { c.store(r, strings.Join(cmd.Backslash[1:], "")) })
	case cmd.SQL != "":
		start := time.Now()
		err := c.query(ctx, cmd.SQL, c.show)
		if c.timing {
			c.print(c.Out, fmt.Sprintf("Time: %.3f ms\n", time.Since(start).Seconds()*1000))
		}
		return err
	case len(cmd.Backslash) > 0:
		return c.backslash(ctx, cmd.Backslash[0], cmd.Backslash[1:])
	}
	return nil
}

func (c *Client) show(r result) { c.print(c.Out, c.Layout.format(r)) }

// print drops write errors: a closed pipe ends the process by its signal.
func (c *Client) print(w io.Writer, text string) {
	c.bar.erased(func() { _, _ = io.WriteString(w, text) })
}

func (c *Client) fail(message string) {
	c.Failures++
	c.print(c.Err, message+"\n")
}

func (c *Client) store(r result, prefix string) {
	if len(r.rows) != 1 {
		c.fail(fmt.Sprintf(`\gset needs one row, not %d`, len(r.rows)))
		return
	}
	for i, value := range r.rows[0] {
		delete(c.Variables, prefix+r.columns[i].name)
		if value != nil {
			c.Variables[prefix+r.columns[i].name] = *value
		}
	}
}

// query sends statements by the simple protocol, and follows the replies to their end.
func (c *Client) query(ctx context.Context, sql string, show func(result)) error {
	if err := c.send(&pgproto3.Query{String: sql}); err != nil {
		return err
	}
	if c.Terminal != nil {
		defer c.watch(ctx)()
	}
	var rows *result
	quiet, dataFollows := c.Quiet, c.inDump && strings.HasPrefix(sql, "COPY ") && strings.HasSuffix(sql, " FROM stdin;")
	for {
		message, err := c.conn.ReceiveMessage(ctx)
		if err != nil {
			return err
		}
		switch m := message.(type) {
		case *pgproto3.RowDescription:
			rows = newResult(m)
		case *pgproto3.DataRow:
			rows.add(m)
		case *pgproto3.CopyInResponse:
			dataFollows = false
			if err := c.copyIn(); err != nil {
				return err
			}
		case *pgproto3.CopyOutResponse:
			quiet = true
		case *pgproto3.CopyData:
			c.print(c.Out, string(m.Data))
		case *pgproto3.CommandComplete:
			tag := pgconn.NewCommandTag(string(m.CommandTag))
			if rows != nil {
				show(*rows)
			}
			if !quiet && (rows == nil || tag.Insert() || tag.Update() || tag.Delete()) {
				c.print(c.Out, tag.String()+"\n")
			}
			c.setOutcome("00000", tag.RowsAffected())
			rows, quiet = nil, c.Quiet
		case *pgproto3.ErrorResponse:
			c.Failures++
			c.setOutcome(m.Code, 0)
			c.Variables["LAST_ERROR_SQLSTATE"], c.Variables["LAST_ERROR_MESSAGE"] = m.Code, m.Message
			c.report(pgconn.ErrorResponseToPgError(m), sql)
		case *pgproto3.ReadyForQuery:
			// The rows of a table that could not be made must not run as statements.
			for dataFollows {
				_, err := c.scanner.copyLine()
				dataFollows = err == nil
			}
			return nil
		}
	}
}

func (c *Client) setOutcome(sqlstate string, rows int64) {
	c.Variables["SQLSTATE"], c.Variables["ROW_COUNT"] = sqlstate, strconv.FormatInt(rows, 10)
	c.Variables["ERROR"] = strconv.FormatBool(sqlstate != "00000")
}

func (c *Client) send(message pgproto3.FrontendMessage) error {
	c.conn.Frontend().Send(message)
	return c.conn.Frontend().Flush()
}

func (c *Client) copyIn() error {
	const chunkSize = 64 << 10
	var chunk []byte
	source := c.scanner
	if c.CopyData != nil {
		source = &scanner{in: bufio.NewReader(c.CopyData)}
	}
	for {
		line, readErr := source.copyLine()
		chunk = append(chunk, line...)
		if readErr == nil && len(chunk) < chunkSize {
			continue
		}
		switch err := c.send(&pgproto3.CopyData{Data: chunk}); {
		case err != nil:
			return err
		case errors.Is(readErr, io.EOF):
			return c.send(&pgproto3.CopyDone{})
		case readErr != nil:
			return c.send(&pgproto3.CopyFail{Message: readErr.Error()})
		}
		chunk = chunk[:0]
	}
}
