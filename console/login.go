package console

import (
	"context"
	"maps"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/wire"
)

// login is one person's use of the console, in one tab.
type login struct {
	logins   *logins
	who      wire.Identity
	database string
	// verifier and hasPassword are what the role had when it logged in.
	verifier    string
	hasPassword bool
	// lastUsed is under the lock of logins.
	lastUsed time.Time
	ended    atomic.Bool

	editor editor
	// pool has the idle connections for the pages' own queries, which go on while the editor's is busy.
	pool chan *pgconn.PgConn
	file uploadedFile
}

const poolSize = 2

// connect opens a connection as the login's role.
func (l *login) connect(ctx context.Context, settings map[string]string) (*pgconn.PgConn, error) {
	// Only ParseConfig makes a Config. All that it takes from the server's environment is then replaced.
	config, err := pgconn.ParseConfig("host=127.0.0.1 port=5432 sslmode=disable target_session_attrs=any")
	if err != nil {
		return nil, err
	}
	config.User, config.Password, config.Database = l.who.Role, "", l.database
	config.RuntimeParams = map[string]string{"application_name": "gpgo console", "client_encoding": "UTF8"}
	maps.Copy(config.RuntimeParams, settings)
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return l.logins.dial(l.who) }
	return pgconn.ConnectConfig(ctx, config)
}

// poolSettings keep the pages' queries out of the history, from waiting behind DDL, and from users' functions of the same names.
var poolSettings = map[string]string{
	"application_name":      "gpgo console pages",
	"gpgo.track_statements": "off",
	"lock_timeout":          "3s",
	"search_path":           "pg_catalog",
	"DateStyle":             "ISO",
}

func (l *login) takePooled(ctx context.Context) (*pgconn.PgConn, error) {
	for {
		select {
		case conn := <-l.pool:
			if conn.Ping(ctx) == nil { // or someone has ended it
				return conn, nil
			}
			closeConn(conn)
		default:
			return l.connect(ctx, poolSettings)
		}
	}
}

func (l *login) returnPooled(conn *pgconn.PgConn) {
	if conn.IsClosed() || conn.TxStatus() != 'I' {
		closeConn(conn)
		return
	}
	select {
	case l.pool <- conn:
	default:
		closeConn(conn)
	}
	if l.ended.Load() {
		l.closePool()
	}
}

func (l *login) closePool() {
	for {
		select {
		case conn := <-l.pool:
			closeConn(conn)
		default:
			return
		}
	}
}

// closeConn ends a connection, and with it any transaction.
func closeConn(conn *pgconn.PgConn) {
	_ = conn.Close(context.Background()) // the socket is closed either way
}

// release gives up all that the login holds and is not using.
func (l *login) release() {
	l.closePool()
	l.editor.closeIfIdle()
	l.file.removeIfIdle()
}

// end stops the editor's statement too. What is in use is released by its user.
func (l *login) end() {
	l.ended.Store(true)
	l.editor.interrupt()
	l.release()
}

// releaseIfEnded follows any use of the editor or the file.
func (l *login) releaseIfEnded() {
	if l.ended.Load() {
		l.release()
	}
}
