package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpgo/gpgo"
	"github.com/gpgo/gpgo/client/psql"
)

// scripts collects -c and -f in the order in which they were given.
type scripts struct {
	readers *[]io.Reader
	isFile  bool
}

func (s scripts) String() string { return "" }

func (s scripts) Type() string { return "string" }

func (s scripts) Set(value string) (err error) {
	var script io.Reader = strings.NewReader(value)
	if s.isFile && value == "-" {
		script = os.Stdin
	} else if s.isFile {
		script, err = os.Open(value)
	}
	*s.readers = append(*s.readers, script)
	return err
}

func sqlCommand() *cobra.Command {
	var (
		inputs      []io.Reader
		own         gpgo.Config
		dsn         string
		layout      psql.Layout
		quiet, echo bool
		temporary   bool
		variables   map[string]string
	)
	cmd := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL and print the results as psql does",
		Long: "Run SQL from -c, -f or standard input, on the server that --dsn or the PG* variables name or, with --data or --temporary, on one of its own.\n" +
			"The exit status is 1 if any statement failed.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return withClient(cmd.Context(), own, temporary, dsn, func(c *psql.Client) error {
				c.Out, c.Err, c.Quiet, c.Layout, c.CopyData = cmd.OutOrStdout(), cmd.ErrOrStderr(), quiet, layout, cmd.InOrStdin()
				maps.Copy(c.Variables, variables)
				if isTerminal(c.Err) {
					c.Terminal = c.Err
				}
				if inputs == nil && isTerminal(cmd.InOrStdin()) && isTerminal(c.Out) {
					return converse(cmd.Context(), c)
				}
				if inputs == nil {
					inputs = []io.Reader{cmd.InOrStdin()}
				}
				return runScripts(cmd.Context(), c, inputs, echo)
			})
		},
	}
	flags := cmd.Flags()
	flags.VarP(scripts{&inputs, false}, "command", "c", "run this SQL; may be repeated")
	flags.VarP(scripts{&inputs, true}, "file", "f", "run this file; may be repeated")
	flags.StringVar(&dsn, "dsn", "", dsnUsage)
	flags.StringVar(&own.Dir, "data", "", "start a server on this data directory")
	flags.BoolVar(&temporary, "temporary", false, "start a server on a directory that is removed at the end")
	flags.IntVar(&own.Segments, "segments", 0, "segments of that server (default as for serve)")
	flags.StringToStringVarP(&variables, "set", "v", nil, "set a variable, as in ON_ERROR_STOP=1")
	flags.BoolVarP(&echo, "echo-all", "a", false, "print the input as it is read")
	flags.BoolVarP(&quiet, "quiet", "q", false, "leave out command tags")
	flags.BoolVarP(&layout.Unaligned, "no-align", "A", false, "separate columns with a bar, unpadded")
	flags.BoolVarP(&layout.TuplesOnly, "tuples-only", "t", false, "print only the rows")
	return cmd
}

func withClient(ctx context.Context, own gpgo.Config, temporary bool, url string, use func(*psql.Client) error) (err error) {
	if own.Dir != "" && url != "" {
		return errors.New("--data and --dsn exclude each other")
	}
	if temporary && (own.Dir != "" || url != "") {
		return errors.New("--temporary excludes --data and --dsn")
	}
	if own.Dir != "" || temporary {
		own.SocketDirs = []string{} // it has one client
		server, startErr := gpgo.Start(own)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, server.Close()) }()
		url = server.URL()
	}
	config, err := clientConfig(url)
	if err != nil {
		return err
	}
	c, err := logIn(ctx, config, psql.Connect)
	if err != nil {
		return err
	}
	return errors.Join(use(c), c.Close(ctx))
}

func runScripts(ctx context.Context, c *psql.Client, inputs []io.Reader, echo bool) error {
	stdin := c.CopyData
	for _, script := range inputs {
		if _, isCommand := script.(*strings.Reader); isCommand {
			c.CopyData = stdin
		} else {
			c.CopyData = nil
		}
		err := c.Run(ctx, script, func(cmd psql.Command, run func(psql.Command) error) error {
			if echo {
				fmt.Fprint(c.Out, cmd.Input)
			}
			return run(cmd)
		})
		if err != nil {
			return err
		}
	}
	if c.Failures > 0 {
		return fmt.Errorf("failed statements: %d", c.Failures)
	}
	return nil
}
