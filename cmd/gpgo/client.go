package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"
)

// clientConfig finds a server by a connection string, then by the PG* variables,
// and then where gpgo serve listens by default.
func clientConfig(dsn string) (*pgconn.Config, error) {
	// The driver's own defaults are a Unix socket and the user's name, and only variables come between those and dsn.
	for variable, value := range map[string]string{"PGHOST": "127.0.0.1", "PGUSER": "postgres"} {
		if os.Getenv(variable) != "" {
			continue
		}
		if err := os.Setenv(variable, value); err != nil {
			return nil, err
		}
	}
	config, err := pgconn.ParseConfig(dsn)
	if err != nil {
		return nil, fmt.Errorf("%w; write --dsn as postgres://USER@HOST:PORT/DATABASE, or as 'port=PORT dbname=DATABASE'", err)
	}
	return config, nil
}

const dsnUsage = "connection string (default: the PG* variables)"

// explainRefusal puts the common failures to connect into one line.
func explainRefusal(err error, config *pgconn.Config) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		if refusal.Hint != "" {
			return fmt.Errorf("%w. %s", refusal, refusal.Hint)
		}
		return refusal
	}
	if errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf("no server is listening on %s port %d: start one with gpgo serve, or name another with --dsn", config.Host, config.Port)
	}
	return err
}

// asClient gives a command the flag --dsn, and runs it with a connection and a line for its progress.
func asClient(cmd *cobra.Command, run func(conn *pgconn.PgConn, args []string, progress *progressLine) (summary string, _ error)) *cobra.Command {
	dsn := cmd.Flags().String("dsn", "", dsnUsage)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		config, err := clientConfig(*dsn)
		if err != nil {
			return err
		}
		conn, err := logIn(cmd.Context(), config, pgconn.ConnectConfig)
		if err != nil {
			return err
		}
		defer conn.Close(context.Background())
		progress := &progressLine{visible: isTerminal(os.Stderr)}
		summary, err := run(conn, args, progress)
		progress.clear()
		if err == nil && summary != "" {
			fmt.Fprintln(cmd.OutOrStdout(), summary)
		}
		return err
	}
	return cmd
}

// progressLine is a line on a terminal that is rewritten a few times a second.
type progressLine struct {
	visible bool

	mu    sync.Mutex
	shown time.Time
}

func (p *progressLine) show(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.visible && time.Since(p.shown) > 200*time.Millisecond {
		p.clear()
		p.shown = time.Now()
		fmt.Fprintf(os.Stderr, format, args...)
	}
}

func (p *progressLine) clear() {
	if p.visible {
		fmt.Fprint(os.Stderr, "\r\033[K")
	}
}

func count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
