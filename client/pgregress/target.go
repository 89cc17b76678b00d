package pgregress

import (
	"context"
	"crypto/rand"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
)

// Target is where tests run. It gives each an empty database.
type Target struct {
	segments int
	url      string
	postgres bool
}

// Scratch starts a server with that many segments for each test, on a temporary directory.
func Scratch(segments int) Target { return Target{segments: segments} }

// Server makes a database for each test in a running gpgo or PostgreSQL, and drops it afterwards.
func Server(ctx context.Context, url string) (Target, error) {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return Target{}, err
	}
	result := conn.ExecParams(ctx, "SELECT version()", nil, nil, nil, nil).Read()
	if err := errors.Join(result.Err, conn.Close(ctx)); err != nil {
		return Target{}, err
	}
	return Target{url: url, postgres: !strings.Contains(string(result.Rows[0][0]), "gpgo")}, nil
}

// IsPostgres reports whether the target is a PostgreSQL server.
func (t Target) IsPostgres() bool { return t.postgres }

var distributedClause = regexp.MustCompile(`(?i)\s+DISTRIBUTED\s+(?:BY\s*\([^)]*\)|REPLICATED|RANDOMLY)`)

// Adapt removes from a statement the clauses that the target does not know.
func (t Target) Adapt(sql string) string {
	if t.postgres {
		return distributedClause.ReplaceAllString(sql, "")
	}
	return sql
}

// WithDatabase calls use with the settings for connecting to an empty database.
func (t Target) WithDatabase(ctx context.Context, use func(*pgconn.Config) error) (err error) {
	url := t.url
	if url == "" {
		server, startErr := gpgo.Start(gpgo.Config{Segments: t.segments})
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, server.Close()) }()
		url = server.URL()
	}
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		return err
	}
	config.RuntimeParams["timezone"] = "UTC"
	if t.url == "" {
		return use(config)
	}
	admin, err := pgconn.ConnectConfig(ctx, config.Copy())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, admin.Close(ctx)) }()
	config.Database = "regress_" + strings.ToLower(rand.Text())
	create := "CREATE DATABASE " + config.Database
	if t.postgres { // text sorts by bytes, and case mapping knows Unicode
		create += " TEMPLATE template0 ENCODING UTF8 LOCALE_PROVIDER builtin BUILTIN_LOCALE 'C.UTF-8'"
	}
	if err := admin.Exec(ctx, create).Close(); err != nil {
		return err
	}
	return errors.Join(use(config), admin.Exec(ctx, "DROP DATABASE "+config.Database+" WITH (FORCE)").Close())
}

// WithConnection calls use on a connection to an empty database.
func (t Target) WithConnection(ctx context.Context, use func(*pgconn.PgConn) error) error {
	return t.WithDatabase(ctx, func(config *pgconn.Config) error {
		conn, err := pgconn.ConnectConfig(ctx, config)
		if err != nil {
			return err
		}
		return errors.Join(use(conn), conn.Close(ctx))
	})
}
