package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

// postgresPeer is a PostgreSQL server with its default settings, fsync among them.
type postgresPeer struct {
	bin, dir string
	server   *server
}

func (p *postgresPeer) control(ctx context.Context, program string, args ...string) error {
	args = append([]string{filepath.Join(p.bin, program), "--pgdata", filepath.Join(p.dir, "data")}, args...)
	if os.Getuid() == 0 { // PostgreSQL refuses to run as root
		args = append([]string{"runuser", "-u", "nobody", "--"}, args...)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = p.dir, os.Stderr
	return cmd.Run()
}

func (p *postgresPeer) start(ctx context.Context) error {
	if err := p.control(ctx, "initdb", "--username", "postgres", "--auth", "trust", "--no-sync"); err != nil {
		return err
	}
	address, err := url.Parse(p.server.url)
	if err != nil {
		return err
	}
	return p.control(ctx, "pg_ctl", "start", "--log", "log", "--options", "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -p "+address.Port())
}

// measureTransactions compares short statements, and the first start, with PostgreSQL's.
func measureTransactions(ctx context.Context, o options, bin string) (_ *report, err error) {
	r := &report{title: "Short transactions", peer: "PostgreSQL"}
	fmt.Println(r.title)
	dir, err := os.MkdirTemp("", "gpgo-bench-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.Chmod(dir, 0o777); err != nil {
		return nil, err
	}
	peer := &postgresPeer{bin: bin, dir: dir}
	ours, oursErr := newServer(o, filepath.Join(dir, "gpgo"))
	if peer.server, err = newServer(o, ""); errors.Join(err, oursErr) != nil {
		return nil, errors.Join(err, oursErr)
	}
	defer ours.stop(syscall.SIGTERM)
	defer func() {
		err = errors.Join(err, peer.control(context.WithoutCancel(ctx), "pg_ctl", "stop", "--mode", "immediate"))
	}()

	firstTable := func(s *server, start func(context.Context) error) (time.Duration, error) {
		return timed(func() error {
			if err := start(ctx); err != nil {
				return err
			}
			return s.session(ctx, func(c client) error { return c.run(ctx, "CREATE TABLE first (n int)") })
		})
	}
	t := timing{name: "no directory to a first table", bound: 0.25}
	if t.gpgo, err = firstTable(ours, ours.start); err != nil {
		return nil, err
	}
	if t.peer, err = firstTable(peer.server, peer.start); err != nil {
		return nil, err
	}
	r.add(&r.others, t, "")

	for _, s := range []*server{ours, peer.server} {
		if _, err := pgbench(ctx, bin, s, "--initialize", "--scale", "10"); err != nil {
			return nil, err
		}
	}
	for _, script := range []string{"select-only", "tpcb-like"} {
		// Taking turns keeps a slow spell of the machine from falling on one side.
		var times [2][]time.Duration
		for range max(o.runs, 1) {
			for i, s := range []*server{ours, peer.server} {
				t, err := latency(ctx, bin, s, script)
				if err != nil {
					return nil, err
				}
				times[i] = append(times[i], t)
			}
		}
		r.add(&r.others, timing{name: "pgbench " + script, bound: 2, gpgo: median(times[0]), peer: median(times[1])}, "")
	}
	return r, nil
}

func pgbench(ctx context.Context, bin string, s *server, args ...string) ([]byte, error) {
	output, err := exec.CommandContext(ctx, filepath.Join(bin, "pgbench"), append(args, s.url)...).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("pgbench: %w\n%s", err, output)
	}
	return output, nil
}

// latency returns the time for one transaction among eight clients.
func latency(ctx context.Context, bin string, s *server, script string) (time.Duration, error) {
	const clients = 8
	output, err := pgbench(ctx, bin, s, "--builtin", script, "--protocol", "prepared", "--client", strconv.Itoa(clients), "--time", "3")
	if err != nil {
		return 0, err
	}
	match := regexp.MustCompile(`tps = ([0-9.]+)`).FindSubmatch(output)
	if match == nil {
		return 0, fmt.Errorf("pgbench printed no rate:\n%s", output)
	}
	rate, err := strconv.ParseFloat(string(match[1]), 64)
	return time.Duration(clients * float64(time.Second) / rate), err
}
