package pgregress

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/client/psql"
)

// Step is some lines of a script and what they printed.
type Step struct {
	Input, Output string
	Failed        bool

	// unordered is set if its rows may come in any order, and ignored if its output is not compared.
	unordered, ignored bool
}

var ignoreMark = regexp.MustCompile(`(?m)^\s*--\s*(start|end)_ignore`)

// Run runs a script in an empty database.
func (t Target) Run(ctx context.Context, script string) ([]Step, error) {
	r := &recorder{target: t}
	err := t.WithDatabase(ctx, func(config *pgconn.Config) (err error) {
		r.client, err = psql.Connect(ctx, config)
		if err != nil {
			return err
		}
		r.client.Out = &r.output
		r.client.Err = &r.output
		r.client.Quiet = true
		err = r.client.Run(ctx, strings.NewReader(script), r.record)
		return errors.Join(err, r.client.Close(ctx))
	})
	return r.steps, err
}

// recorder turns a script's commands into steps.
type recorder struct {
	target   Target
	client   *psql.Client
	output   strings.Builder
	ignoring bool
	steps    []Step
}

func (r *recorder) record(cmd psql.Command, run func(psql.Command) error) error {
	cmd.SQL = r.target.Adapt(cmd.SQL)
	for _, mark := range ignoreMark.FindAllStringSubmatch(cmd.Input, -1) {
		r.ignoring = mark[1] == "start"
	}
	r.output.Reset()
	earlierFailures := r.client.Failures
	if err := run(cmd); err != nil {
		return fmt.Errorf("%s%s%w", cmd.Input, r.output.String(), err)
	}
	if cmd.Input == "" && len(r.steps) > 0 { // a second command on one line
		last := &r.steps[len(r.steps)-1]
		last.Output += r.output.String()
		last.unordered = last.unordered || cmd.Unordered
		return nil
	}
	r.steps = append(r.steps, Step{
		Input:     strings.ReplaceAll(cmd.Input, "\r\n", "\n"),
		Output:    r.output.String(),
		Failed:    r.client.Failures > earlierFailures,
		unordered: cmd.Unordered,
		ignored:   r.ignoring,
	})
	return nil
}
