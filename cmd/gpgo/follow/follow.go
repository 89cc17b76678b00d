// Package follow sets up a subscription to a PostgreSQL, as an ordinary client of both servers.
// It changes neither until the source has passed its checks, and goes on where an earlier run has stopped.
//
// This package is part of the engine's inside and has no stable API.
package follow

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// Options describe the subscription.
type Options struct {
	// Source is a connection string, with any password in it.
	Source            string
	Name, Publication string
	// Tables is nil for all.
	Tables  []string
	History bool
	// Say is told of each step, and Progress often of the one under way.
	Say, Progress func(format string, args ...any)
}

// Run returns once the subscription has all that the source had when it was set up.
func Run(ctx context.Context, replica *pgconn.PgConn, o Options) error {
	source, err := publisher.New(o.Source, "gpgo follow", true)
	if err != nil {
		return err
	}
	c, err := source.Connect(ctx)
	if err != nil {
		return err
	}
	defer c.Close()
	existing, err := statusOf(ctx, replica, o.Name)
	if err != nil {
		return err
	}
	if existing == nil {
		if err := setUp(ctx, replica, source, c, o); err != nil {
			return err
		}
	} else {
		o.Say("Subscription %s exists already", o.Name)
	}
	end, err := c.LogEnd(ctx)
	if err != nil {
		return err
	}
	return await(ctx, replica, o, end)
}

func setUp(ctx context.Context, replica *pgconn.PgConn, source *publisher.Source, c *publisher.Conn, o Options) error {
	s, err := takeSurvey(ctx, source, c, o)
	if err != nil {
		return err
	}
	if s.HasPublication && o.Tables != nil {
		return fmt.Errorf("publication %s exists already, so --table has no say; name another with --publication", o.Publication)
	}
	if problems := s.problems(o); len(problems) > 0 {
		return errProblems(problems)
	}
	for _, warning := range s.warnings(o) {
		o.Say("%s", warning)
	}
	if !s.HasPublication {
		if err := c.Exec(ctx, s.createPublication(o, s.IsSuperuser)); err != nil {
			return err
		}
		o.Say("Created publication %s at the source", o.Publication)
		if o.Tables == nil && !s.IsSuperuser {
			o.Say("Only a superuser can publish the tables to come. Add each with ALTER PUBLICATION ... ADD TABLE")
		} else if o.Tables == nil {
			o.Say("It takes the tables to come too. Give each a primary key, or PostgreSQL will refuse its UPDATE and DELETE")
		}
	}
	o.Progress("Waiting for the source's open transactions")
	create := fmt.Sprintf("CREATE SUBSCRIPTION %s CONNECTION %s PUBLICATION %s WITH (create_tables = true, history = %t)",
		parse.Quote(o.Name), parse.QuoteLiteral(o.Source), parse.Quote(o.Publication), o.History)
	if err := replica.Exec(ctx, create).Close(); err != nil {
		if !s.HasPublication && c.Exec(ctx, "DROP PUBLICATION "+parse.QuoteAlways(o.Publication)) == nil {
			o.Say("Dropped publication %s again", o.Publication)
		}
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
			lines := slices.DeleteFunc([]string{failure.Message, failure.Where, failure.Detail, failure.Hint}, func(line string) bool { return line == "" })
			return errors.New(strings.Join(lines, "\n"))
		}
		return err
	}
	o.Say("Created subscription %s", o.Name)
	return nil
}

// status is a row of gpgo_subscriptions.
type status struct {
	State        string `json:"state"`
	Applied      string `json:"applied_lsn"`
	LagBytes     uint64 `json:"lag_bytes"`
	Copying      string `json:"copying"`
	TablesToCopy int    `json:"tables_to_copy"`
	TablesCopied int    `json:"tables_copied"`
	RowsCopied   int64  `json:"rows_copied"`
	Error        string `json:"last_error"`
	Hint         string `json:"last_error_hint"`
}

// statusOf returns nil if there is no such subscription.
func statusOf(ctx context.Context, replica *pgconn.PgConn, name string) (s *status, _ error) {
	result := replica.ExecParams(ctx, "SELECT to_json(s) FROM pg_catalog.gpgo_subscriptions s WHERE name = $1", [][]byte{[]byte(name)}, nil, nil, nil).Read()
	if result.Err != nil || len(result.Rows) == 0 {
		return nil, result.Err
	}
	err := json.Unmarshal(result.Rows[0][0], &s)
	return s, err
}

func await(ctx context.Context, replica *pgconn.PgConn, o Options, end types.LSN) error {
	lastError := ""
	for ; ; time.Sleep(100 * time.Millisecond) {
		s, err := statusOf(ctx, replica, o.Name)
		switch {
		case ctx.Err() != nil:
			return errors.New("stopped waiting; the subscription goes on, and gpgo_subscriptions shows how far it is")
		case err != nil:
			return err
		case s == nil:
			return fmt.Errorf("subscription %s has been dropped", o.Name)
		}
		applied, _ := types.ParseLSN(s.Applied) // it is zero until there is one
		switch s.State {
		case "disabled", "stopped":
			return errors.New(strings.TrimSpace(fmt.Sprintf("subscription %s is %s. %s\n%s", o.Name, s.State, s.Error, s.Hint)))
		case "retrying":
			if s.Error != lastError {
				o.Say("Trying again: %s", s.Error)
			}
			lastError = s.Error
		case "copying":
			o.Progress("Copying %s: %d of %d tables, %s rows", s.Copying, s.TablesCopied, s.TablesToCopy, humanize.Comma(s.RowsCopied))
		case "streaming":
			if applied >= end {
				o.Say("Caught up. The server goes on following by itself")
				return nil
			}
			o.Progress("Catching up: %s behind", humanize.IBytes(s.LagBytes))
		}
	}
}
