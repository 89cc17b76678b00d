package session

import (
	"context"
	"io"
	"strings"

	"github.com/gpgo/gpgo/internal/password"
	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
)

// inBackgroundSession gives run a frame of a role, in a session
// that has no client, and rolls back what it does not commit.
func (e *Engine) inBackgroundSession(
	ctx context.Context, database *catalog.Database, role catalog.OID, stored []catalog.Setting,
	run func(*Session, *frame.Frame) error,
) error {
	s := e.newSession(noClient{}, database, role)
	defer s.backend.Account.Close()
	defer s.backend.Remotes.Close()
	if err := s.settings.Start(e.store.Catalog(), stored, nil, s.notices.warn); err != nil {
		return err
	}
	return s.inTransaction(ctx, func(f *frame.Frame) error { return run(s, f) })
}

// inTransaction gives run a frame in a new transaction, and rolls back what it does not commit.
func (s *Session) inTransaction(ctx context.Context, run func(*frame.Frame) error) error {
	return s.command(func(commandCtx context.Context) error {
		stopWatching := context.AfterFunc(ctx, s.Cancel)
		defer stopWatching()
		s.transactions.begin()
		defer s.transactions.rollback()
		return run(s.newFrame(commandCtx, ""))
	})
}

// inOwnTransaction runs and commits work that is no part of any client's transaction.
// Stored settings do not apply, since one such as default_transaction_read_only must not stop it.
func (e *Engine) inOwnTransaction(database *catalog.Database, run func(*frame.Frame) error) error {
	return e.inBackgroundSession(context.Background(), database, catalog.BootstrapRole, nil, func(s *Session, f *frame.Frame) error {
		if err := run(f); err != nil {
			return err
		}
		return s.transactions.commit(f)
	})
}

// setFirstPassword gives the first superuser the password of the engine's options.
func (e *Engine) setFirstPassword() error {
	role := catalog.Clone(catalog.Get[*catalog.Role](e.store.Catalog(), catalog.BootstrapRole))
	given := e.options.Password
	if given == "" || given == role.Password || password.Matches(role.Password, given) {
		return nil
	}
	if role.Password != "" {
		e.options.Logger.Warn("replacing the stored password by the one given at start", "role", role.Name)
	}
	verifier, err := password.Verifier(given)
	if err != nil {
		return err
	}
	role.Password = verifier
	noDatabase := &catalog.Database{} // roles belong to none
	return e.inOwnTransaction(noDatabase, func(f *frame.Frame) error { return f.Txn().Put(f.Context(), role) })
}

// dropTempSchema drops the temporary objects of a session that has ended.
func (e *Engine) dropTempSchema(schema *catalog.Schema) error {
	database := catalog.Get[*catalog.Database](e.store.Catalog(), schema.Database)
	if database == nil {
		return nil // DROP DATABASE has taken the schema along
	}
	return e.inOwnTransaction(database, func(f *frame.Frame) error { return ddl.Purge(f.Context(), f.Txn().Txn, schema) })
}

// dropAbandonedTempSchemas cleans up after the sessions of a server that was killed.
func (e *Engine) dropAbandonedTempSchemas() error {
	for _, schema := range catalog.All[*catalog.Schema](e.store.Catalog()) {
		if !strings.HasPrefix(schema.Name, catalog.TempSchemaAlias) {
			continue
		}
		if err := e.dropTempSchema(schema); err != nil {
			return err
		}
	}
	return nil
}

// noClient is the client of a background session. It drops what it is sent.
type noClient struct{}

func (noClient) Describe(RowDescription) {}
func (noClient) Complete(string)         {}
func (noClient) Notice(*pgerr.Error)     {}
func (noClient) Interrupt(*pgerr.Error)  {}

func (noClient) Flush(context.Context) error { return nil }

func (noClient) Rows(context.Context, RowDescription, *vector.Batch, int, int, *types.Format) error {
	return nil
}

func (noClient) CopyIn(context.Context, bool, int) (io.Reader, error) {
	return nil, pgerr.Unsupported("COPY from stdin without a client")
}

func (noClient) CopyOut(context.Context, bool, int) io.WriteCloser {
	return discardingWriter{io.Discard}
}

type discardingWriter struct{ io.Writer }

func (discardingWriter) Close() error { return nil }

func (noClient) IsAwaited() bool { return false }
