package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

func build(ctx context.Context, binary string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-o", binary, "./cmd/gpgo")
	cmd.Dir, cmd.Stderr = "../..", os.Stderr
	return cmd.Run()
}

// server is a gpgo process, or only the address of one that someone else runs.
type server struct {
	url     string
	args    []string
	env     []string // in addition to this process's
	process *exec.Cmd
	exited  chan struct{}
	peak    int64 // resident bytes, over all the processes that have ended
}

func newServer(o options, dataDir string) (*server, error) {
	if o.url != "" {
		return &server{url: o.url}, nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	s := &server{
		url:  "postgres://postgres@127.0.0.1:" + port + "/postgres?sslmode=disable",
		args: []string{o.binary, "serve", "--data", dataDir, "--port", port},
	}
	if o.segments > 0 {
		s.args = append(s.args, "--segments", strconv.Itoa(o.segments))
	}
	if o.memoryLimit != "" {
		s.args = append(s.args, "--memory-limit", o.memoryLimit)
	}
	return s, listener.Close()
}

// start returns once the server accepts connections.
func (s *server) start(ctx context.Context) error {
	if s.args == nil {
		return nil
	}
	process, exited := exec.Command(s.args[0], s.args[1:]...), make(chan struct{})
	process.Stderr = os.Stderr
	process.Env = append(os.Environ(), s.env...)
	if err := process.Start(); err != nil {
		return err
	}
	s.process, s.exited = process, exited
	go func() {
		peak, _ := waitForPeak(process) // an early end shows in what is asked of it
		s.peak = max(s.peak, peak)
		close(exited)
	}()
	for {
		if c, err := s.connect(ctx); err == nil {
			return c.Close(ctx)
		}
		select {
		case <-exited:
			return fmt.Errorf("gpgo ended: %s", process.ProcessState)
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(2 * time.Millisecond):
		}
	}
}

func (s *server) stop(signal os.Signal) {
	if s.process == nil {
		return
	}
	_ = s.process.Process.Signal(signal) // it may have ended already
	<-s.exited
	s.process = nil
}

func (s *server) restart(ctx context.Context, signal os.Signal) error {
	s.stop(signal)
	return s.start(ctx)
}

func (s *server) memoryLimit(ctx context.Context) (bytes int64, err error) {
	err = s.session(ctx, func(c client) error {
		limit, err := c.answer(ctx, "SHOW gpgo.memory_limit")
		if err == nil {
			bytes, err = strconv.ParseInt(limit[0][0].text, 10, 64)
		}
		return err
	})
	return bytes, err
}

type client struct{ *pgconn.PgConn }

func (s *server) connect(ctx context.Context) (client, error) {
	conn, err := pgconn.Connect(ctx, s.url)
	return client{conn}, err
}

// session runs use on a new connection.
func (s *server) session(ctx context.Context, use func(client) error) error {
	c, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = c.Close(ctx) }() // a broken connection has been reported by use
	return use(c)
}

func (s *server) load(ctx context.Context, tables []table) error {
	return s.session(ctx, func(c client) error {
		for _, t := range tables {
			if err := c.load(ctx, t); err != nil {
				return fmt.Errorf("loading %s: %w", t.name, err)
			}
		}
		return nil
	})
}

func (c client) load(ctx context.Context, t table) error {
	if err := c.run(ctx, "DROP TABLE IF EXISTS "+t.name+"; "+t.create); err != nil {
		return err
	}
	file, err := os.Open(t.file)
	if err != nil {
		return err
	}
	_, err = c.CopyFrom(ctx, file, "COPY "+t.name+" FROM STDIN (FORMAT csv)")
	return errors.Join(err, file.Close())
}

// run receives a query's whole result.
func (c client) run(ctx context.Context, text string) error { return c.Exec(ctx, text).Close() }

func (c client) answer(ctx context.Context, text string) (result answer, err error) {
	results, err := c.Exec(ctx, text).ReadAll()
	if err != nil {
		return nil, err
	}
	for _, values := range results[0].Rows {
		row := make([]cell, len(values))
		for i, v := range values {
			row[i] = cell{text: string(v), null: v == nil}
		}
		result = append(result, row)
	}
	return result, nil
}
