package postgres

import (
	"context"
	"maps"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/source/postgres/conninfo"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// Login says where a server is, and who connects.
type Login struct {
	// Keywords are libpq's.
	Keywords map[string]string
	// NeedsPassword keeps the connection from passing as this server: it must give a password, and be asked for it.
	NeedsPassword bool
}

func (l Login) equal(other Login) bool {
	return l.NeedsPassword == other.NeedsPassword && maps.Equal(l.Keywords, other.Keywords)
}

func (l Login) connectionString() string {
	var pairs []string
	for keyword, value := range l.Keywords {
		pairs = append(pairs, conninfo.Pair(keyword, value))
	}
	return strings.Join(pairs, " ")
}

const unableToConnect pgerr.Code = "08001"

func errNoPassword(detail string) error {
	return pgerr.New(pgerr.ProhibitedSQLStatement, "password is required").Detail("%s", detail)
}

func (r *Remote) connect(ctx context.Context) (*pgconn.PgConn, error) {
	if r.Login.NeedsPassword && r.Login.Keywords["password"] == "" {
		return nil, errNoPassword("Non-superusers must provide a password in the user mapping.")
	}
	config, err := conninfo.Parse(r.Login.connectionString(), !r.Login.NeedsPassword)
	if err != nil {
		return nil, err
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case r.Login.NeedsPassword && strings.Contains(err.Error(), "require_auth"): // the driver has no type for this error
		return nil, errNoPassword("Non-superusers cannot connect if the server does not request a password.")
	}
	return nil, pgerr.New(unableToConnect, `could not connect to server "%s"`, r.Server).Detail("%v", err)
}
