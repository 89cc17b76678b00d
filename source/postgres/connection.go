package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// cleanupTimeout is how long a server may take to heed a cancellation, or to roll back.
const cleanupTimeout = 10 * time.Second

// connection is one to a remote server, with the state of its transaction.
type connection struct {
	// mutex guards all below but mirrored. It is a channel so that a wait for it can be cancelled.
	mutex chan struct{}
	// conn is nil while there is none, and remote is what made it.
	conn   *pgconn.PgConn
	remote *Remote
	// inTransaction stays set if conn is lost, so that the local transaction cannot go on with another.
	inTransaction, hasWritten bool
	// scan is the COPY that is under way, if any.
	scan *copyOut

	// savepoints counts the remote ones, of which the first mirrored stand for local ones that still exist.
	savepoints int
	mirrored   atomic.Int64
}

func (c *connection) lock(ctx context.Context) error {
	select {
	case c.mutex <- struct{}{}:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// lockUninterruptibly is for the work that ends a scan or a transaction, which must happen even after a cancellation.
func (c *connection) lockUninterruptibly() { c.mutex <- struct{}{} }

func (c *connection) unlock() { <-c.mutex }

// use calls run with the connection locked, idle, and in its remote transaction.
func (r *Remote) use(ctx context.Context, run func(*connection) error) error {
	c := r.Session.connectionFor(r.Mapping)
	if err := c.lock(ctx); err != nil {
		return err
	}
	defer c.unlock()
	if !c.inTransaction {
		if err := c.begin(ctx, r); err != nil {
			return err
		}
	}
	if r.Login.NeedsPassword && !c.remote.Login.NeedsPassword {
		// A superuser has opened it in this transaction, by a mapping for PUBLIC. This role must be able to as well.
		own, err := r.connect(ctx)
		if err != nil {
			return err
		}
		_ = own.Close(ctx) // it has done nothing
		c.remote = r
	}
	if c.scan != nil {
		if err := c.scan.spool(ctx); err != nil {
			return err
		}
	}
	if c.conn == nil {
		return c.errLost()
	}
	return run(c)
}

func (c *connection) begin(ctx context.Context, r *Remote) (err error) {
	start := "START TRANSACTION ISOLATION LEVEL REPEATABLE READ"
	if r.Serializable {
		start = "START TRANSACTION ISOLATION LEVEL SERIALIZABLE"
	}
	// One that was kept may have been closed by the other side since.
	if c.conn == nil || !c.remote.Login.equal(r.Login) || c.exec(ctx, start) != nil {
		c.disconnect()
		if c.conn, err = r.connect(ctx); err != nil {
			return err
		}
		c.remote = r
		if err := c.exec(ctx, start); err != nil {
			c.disconnect()
			return err
		}
	}
	c.remote = r
	c.inTransaction = true
	return nil
}

func (c *connection) disconnect() {
	if c.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
		defer cancel()
		_ = c.conn.Close(ctx) // the server ends its transaction in any case
		c.conn = nil
	}
}

// watch cancels the remote statement if ctx ends before stop is called. A server that takes no notice is cut off.
func (c *connection) watch(ctx context.Context) (stop func()) {
	conn, sent := c.conn, make(chan struct{})
	stopWaiting := context.AfterFunc(ctx, func() {
		defer close(sent)
		cancelStatement(conn)
	})
	return func() {
		if !stopWaiting() {
			<-sent // or the request could strike the next statement
			_ = conn.Conn().SetDeadline(time.Time{})
		}
	}
}

// cancelStatement leaves a deadline on the connection, which the caller must clear.
func cancelStatement(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	_ = conn.Conn().SetDeadline(time.Now().Add(cleanupTimeout))
	_ = conn.CancelRequest(ctx) // if it is lost, the deadline ends the wait
}

// call runs one exchange with the server, which gets no context as only watch may cut it short.
func (c *connection) call(ctx context.Context, sql string, exchange func(context.Context) error) error {
	if c.conn == nil {
		return c.errLost()
	}
	if err := context.Cause(ctx); err != nil {
		return err
	}
	stop := c.watch(ctx)
	err := exchange(context.Background())
	stop()
	return c.failure(ctx, sql, err)
}

// exec runs statements that have no parameters.
func (c *connection) exec(ctx context.Context, sql string) error {
	return c.call(ctx, sql, func(ctx context.Context) error { return c.conn.Exec(ctx, sql).Close() })
}

// query runs one statement, whose parameters and rows are text.
func (c *connection) query(ctx context.Context, sql string, params ...[]byte) (result *pgconn.Result, err error) {
	err = c.call(ctx, sql, func(ctx context.Context) error {
		result = c.conn.ExecParams(ctx, sql, params, nil, nil, nil).Read()
		return result.Err
	})
	return result, err
}

// Each step runs under a savepoint of its own, so that one which fails or is cancelled leaves the transaction usable.

func (c *connection) beginStep(ctx context.Context) error {
	return c.execSavepoint(ctx, "SAVEPOINT step")
}

func (c *connection) endStep(failure error) error {
	sql := "RELEASE SAVEPOINT step"
	if failure != nil {
		sql = "ROLLBACK TO SAVEPOINT step; " + sql
	}
	ctx, cancel := context.WithTimeout(context.Background(), cleanupTimeout)
	defer cancel()
	return cmp.Or(failure, c.execSavepoint(ctx, sql))
}

func (c *connection) step(ctx context.Context, run func() error) error {
	if err := c.beginStep(ctx); err != nil {
		return err
	}
	return c.endStep(run())
}

// execSavepoint runs statements on savepoints. If they fail, nobody knows the transaction's state, so it is given up.
func (c *connection) execSavepoint(ctx context.Context, sql string) error {
	if err := context.Cause(ctx); err != nil {
		return err
	}
	// They are quick, and a cancellation must not cost the transaction.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	err := c.exec(ctx, sql)
	if err != nil {
		c.disconnect()
	}
	return err
}

// syncSavepoints gives the remote transaction the local one's savepoints, before a write.
func (c *connection) syncSavepoints(ctx context.Context, count int) error {
	var statements []string
	kept := int(c.mirrored.Load())
	if kept < c.savepoints {
		statements = append(statements, fmt.Sprint("RELEASE SAVEPOINT s", kept+1))
	}
	for n := kept + 1; n <= count; n++ {
		statements = append(statements, fmt.Sprint("SAVEPOINT s", n))
	}
	if statements == nil {
		return nil
	}
	if err := c.execSavepoint(ctx, strings.Join(statements, "; ")); err != nil {
		return err
	}
	c.savepoints = count
	c.mirrored.Store(int64(count))
	return nil
}

// release notes that only so many local savepoints are left. The next write releases the remote ones.
func (c *connection) release(count int) { c.mirrored.Store(min(c.mirrored.Load(), int64(count))) }

// rollbackTo undoes the writes since a savepoint, if there were any. If it cannot, the transaction is lost.
func (c *connection) rollbackTo(count int) {
	if c.mirrored.Load() < int64(count) {
		return
	}
	c.lockUninterruptibly()
	defer c.unlock()
	if c.scan != nil {
		_ = c.scan.spool(context.Background()) // it is an older cursor's, which is told of a failure
	}
	_ = c.execSavepoint(context.Background(), fmt.Sprint("ROLLBACK TO SAVEPOINT s", count))
	c.savepoints = count
}

// checkWritesIntact fails if the transaction has lost writes that it still counts on.
func (c *connection) checkWritesIntact() error {
	c.lockUninterruptibly()
	defer c.unlock()
	if c.hasWritten && c.conn == nil {
		return c.errLost()
	}
	return nil
}

// end ends the transaction, if there is one, by COMMIT or ROLLBACK.
func (c *connection) end(ctx context.Context, verb string) (err error) {
	c.lockUninterruptibly()
	defer c.unlock()
	if !c.inTransaction {
		return nil
	}
	if c.scan != nil {
		c.scan.abandon()
	}
	if c.conn != nil || c.hasWritten {
		err = c.exec(ctx, verb)
	}
	if err != nil || !c.remote.KeepsConnection {
		c.disconnect()
	}
	c.inTransaction = false
	c.hasWritten = false
	c.savepoints = 0
	c.mirrored.Store(0)
	return err
}

func (c *connection) errLost() error {
	return pgerr.New(pgerr.ConnectionFailure, `the connection to server "%s" was lost in this transaction`, c.remote.Server)
}

// failure words an error of the driver, which may be nil. Any but the server's own ends the connection.
func (c *connection) failure(ctx context.Context, sql string, err error) error {
	if err == nil {
		return nil
	}
	remote, isRemote := errors.AsType[*pgconn.PgError](err)
	if !isRemote || c.conn.IsClosed() {
		c.disconnect()
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case !isRemote:
		return pgerr.New(pgerr.ConnectionFailure, `the connection to server "%s" failed: %w`, c.remote.Server, err)
	}
	const shownBytes = 1000
	e := pgerr.New(pgerr.Code(remote.Code), "%s", remote.Message)
	e.DetailText = remote.Detail
	e.HintText = remote.Hint
	e.Context = remote.Where
	e.Schema = remote.SchemaName
	e.Table = remote.TableName
	e.Column = remote.ColumnName
	e.Constraint = remote.ConstraintName
	return e.Within("remote SQL command: " + types.Clip(sql, shownBytes))
}
