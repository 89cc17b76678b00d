package sqlsmith

import (
	"context"
	"errors"
	"flag"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/sql/pgerr"

	"github.com/gpgo/gpgo/regress/rig"
)

var seed = flag.Uint64("seed", 1, "the seed of the statements")

// A statement that has not heeded its timeout after patience counts as hanging.
const patience = 30 * time.Second

// probe tries statements on a server with schema.sql, and fails its test for each kind of internal error.
type probe struct {
	t    *testing.T
	url  string
	conn *pgconn.PgConn
	// last holds the running statement, and outlives a crash.
	last *os.File
	// outcomes counts statements by SQLSTATE, and shortest has one for each internal error.
	outcomes map[string]int
	shortest map[string]string
}

func newProbe(t *testing.T) *probe {
	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))
	server, err := gpgo.Start(gpgo.Config{Segments: 3, MemoryLimit: 512 << 20, Logger: log})
	rig.Must(t, err)
	p := &probe{t: t, url: server.URL(), outcomes: map[string]int{}, shortest: map[string]string{}}
	p.last, err = os.Create(filepath.Join(t.TempDir(), "last.sql"))
	rig.Must(t, err)
	t.Log("after a crash, its statement is in", p.last.Name())
	t.Cleanup(func() {
		t.Log("statements by SQLSTATE:", p.outcomes)
		for _, message := range slices.Sorted(maps.Keys(p.shortest)) {
			t.Errorf("%s\n%s;", message, p.shortest[message])
		}
		if p.outcomes[string(pgerr.SuccessfulCompletion)] == 0 {
			t.Error("no statement has succeeded")
		}
		rig.Must(t, errors.Join(p.last.Close(), server.Close()))
	})
	p.connect()
	schema, err := os.ReadFile("schema.sql")
	rig.Must(t, err)
	rig.Must(t, p.conn.Exec(t.Context(), string(schema)).Close())
	return p
}

func (p *probe) connect() {
	var err error
	p.conn, err = pgconn.Connect(p.t.Context(), p.url)
	rig.Must(p.t, err)
}

// try runs a statement under a timeout, and rolls it back.
func (p *probe) try(sql, timeout string) {
	_, err := p.last.WriteAt([]byte(sql), 0)
	rig.Must(p.t, errors.Join(err, p.last.Truncate(int64(len(sql)))))
	ctx, cancel := context.WithTimeout(p.t.Context(), patience)
	defer cancel()
	err = p.conn.Exec(ctx, "begin; set local statement_timeout = '"+timeout+"';\n"+sql+"\n; rollback").Close()
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil:
		p.outcomes[string(pgerr.SuccessfulCompletion)]++
		return
	case !refused:
		p.t.Fatalf("%v\n%s", err, sql)
	case refusal.Code == string(pgerr.InternalError):
		if known := p.shortest[refusal.Message]; known == "" || len(sql) < len(known) {
			p.shortest[refusal.Message] = sql
		}
	}
	p.outcomes[refusal.Code]++
	if p.conn.Exec(ctx, "rollback").Close() != nil {
		p.connect() // the statement has ended its own session
	}
}
