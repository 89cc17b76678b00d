package regress

import (
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/gpgo/gpgo/client/pgregress"
	"github.com/gpgo/gpgo/optimizer"
	"github.com/gpgo/gpgo/regress/querygen"
	"github.com/gpgo/gpgo/session"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/wire"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of random schemas and queries")
	schemas   = flag.Uint64("schemas", 0, "how many random schemas to try (default 4, or 400 under make test-long)")
)

const queriesPerSchema = 250

func TestRandomQueriesAcrossConfigurations(t *testing.T) {
	compareRandomQueries(t, plainServer(t), "SET gpgo.disabled_rules = '"+strings.Join(optimizer.OptionalRules(), ",")+"';")
}

// plainServer has one segment and little memory.
func plainServer(t *testing.T) pgregress.Target {
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	logger := slog.New(slog.DiscardHandler)
	store, err := storage.Open(t.TempDir(), storage.Options{Segments: 1, Logger: logger})
	check(err)
	engine, err := session.NewEngine(store, session.Options{
		Segments: 1, StatementMemory: 4 << 20, MaxSessions: 10, Logger: logger,
	})
	check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	server := wire.Serve([]net.Listener{listener}, engine, wire.Options{MaxConnections: 10, Logger: logger})
	t.Cleanup(func() { check(errors.Join(server.Close(), engine.Close(), store.Close())) })
	target, err := pgregress.Server(t.Context(), fmt.Sprintf("postgres://postgres@%s/postgres", listener.Addr()))
	check(err)
	return target
}

// compareRandomQueries runs seeded queries on a reference and on gpgo, under
// segment counts and settings that must not change an answer.
func compareRandomQueries(t *testing.T, reference pgregress.Target, referenceSettings string) {
	count := uint64(4)
	if *schemas > 0 {
		count = *schemas
	} else if os.Getenv("GPGO_TEST_LONG") != "" {
		count = 400
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			err := reference.WithConnection(t.Context(), func(want *pgconn.PgConn) error {
				return pgregress.Scratch([]int{3, 2, 3, 5}[seed%4]).WithConnection(t.Context(), func(got *pgconn.PgConn) error {
					g := querygen.New(seed)
					schema := g.Schema()
					settings := fmt.Sprintf("SET gpgo.motion = %s; SET gp_interconnect_queue_depth = %d;", []string{"auto", "redistribute", "broadcast"}[seed%3], 1+seed%5)
					if seed%2 == 1 {
						settings += querygen.Indexes + "SET enable_seqscan = off;"
					}
					const limit = "SET statement_timeout = '2min';"
					err := errors.Join(want.Exec(t.Context(), reference.Adapt(schema)+referenceSettings+limit).Close(), got.Exec(t.Context(), schema+querygen.BreakSensors+settings+limit).Close())
					if err == nil && !compareQueries(t, g, want, got) {
						t.Log(schema + querygen.BreakSensors + settings)
					}
					return err
				})
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func compareQueries(t *testing.T, g *querygen.Generator, reference, conn *pgconn.PgConn) (same bool) {
	compared := 0
	for range queriesPerSchema {
		c := g.Next()
		query := c.Setup + c.Query
		want, err := runCase(t, reference, c)
		if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code[:2] != "XX" {
			continue // whether a row that fails is ever computed depends on the plan
		} else if err != nil {
			t.Errorf("the reference failed: %v\n%s;", err, query)
			continue
		}
		compared++
		if got, err := runCase(t, conn, c); err != nil {
			t.Errorf("failed: %v\n%s;", err, query)
		} else if got != want {
			t.Errorf("another answer\n%s;\n%.600s", query, pgregress.DiffLines(want, got))
		}
	}
	t.Logf("compared %d queries", compared)
	if compared < queriesPerSchema*8/10 {
		t.Errorf("the reference answered only %d queries", compared)
	}
	return !t.Failed()
}

// runCase returns a case's answer and its effects, and then undoes them.
func runCase(t *testing.T, conn *pgconn.PgConn, c querygen.Case) (_ string, err error) {
	defer func() { err = errors.Join(err, conn.Exec(t.Context(), "ROLLBACK").Close()) }()
	if err := conn.Exec(t.Context(), "BEGIN;"+c.Setup).Close(); err != nil {
		return "", err
	}
	rows, err := answer(t, conn, c.Query, c.Ordered)
	if err != nil || c.Effects == "" {
		return rows, err
	}
	effects, err := answer(t, conn, c.Effects, false)
	return rows + "effects:\n" + effects, err
}

// answer returns the column types and the rows. Of equal numbers such as 1.0 and
// 1.00, either may stand for a group, so it drops trailing zeros.
func answer(t *testing.T, conn *pgconn.PgConn, query string, ordered bool) (string, error) {
	reader := conn.ExecParams(t.Context(), query, nil, nil, nil, nil)
	var columns []uint32
	for _, f := range reader.FieldDescriptions() {
		columns = append(columns, f.DataTypeOID)
	}
	result := reader.Read()
	var lines []string
	for _, row := range result.Rows {
		cells := make([]string, len(row))
		for i, value := range row {
			switch cells[i] = string(value); {
			case value == nil:
				cells[i] = "NULL"
			case cells[i] == "-0":
				cells[i] = "0"
			case columns[i] == pgtype.NumericOID && strings.Contains(cells[i], "."):
				cells[i] = strings.TrimSuffix(strings.TrimRight(cells[i], "0"), ".")
			}
		}
		lines = append(lines, strings.Join(cells, "|")+"\n")
	}
	if !ordered {
		slices.Sort(lines)
	}
	return fmt.Sprintln(columns) + strings.Join(lines, ""), result.Err
}
