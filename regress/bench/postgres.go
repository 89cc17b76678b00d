package main

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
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
	// settings are more of its options, each after a space.
	settings string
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
	return p.control(ctx, "pg_ctl", "start", "--log", "log", "--options", "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -p "+address.Port()+p.settings)
}

// inScratchDirectory gives use a directory in which any user may write, and then removes it.
func inScratchDirectory(use func(dir string) error) (err error) {
	dir, err := os.MkdirTemp("", "gpgo-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.Chmod(dir, 0o777); err != nil {
		return err
	}
	return use(dir)
}

// withScratchServer gives use a running gpgo, and the scratch directory that has its data.
func withScratchServer(ctx context.Context, o options, use func(s *server, dir string) error) error {
	return inScratchDirectory(func(dir string) error {
		s, err := newServer(o, filepath.Join(dir, "gpgo"))
		if err != nil {
			return err
		}
		defer s.stop(syscall.SIGTERM)
		if err := s.start(ctx); err != nil {
			return err
		}
		return use(s, dir)
	})
}

// besidePostgres gives use two new servers to start, and stops them afterwards.
func besidePostgres(ctx context.Context, o options, bin string, use func(ours *server, peer *postgresPeer) error) error {
	return inScratchDirectory(func(dir string) error {
		ours, err := newServer(o, filepath.Join(dir, "gpgo"))
		if err != nil {
			return err
		}
		defer ours.stop(syscall.SIGTERM)
		peer := &postgresPeer{bin: bin, dir: dir}
		if peer.server, err = newServer(o, ""); err != nil {
			return err
		}
		err = use(ours, peer)
		return errors.Join(err, peer.control(context.WithoutCancel(ctx), "pg_ctl", "stop", "--mode", "immediate"))
	})
}

// measureTransactions compares short statements, and the first start, with PostgreSQL's.
func measureTransactions(ctx context.Context, o options, bin string) (*report, error) {
	r := &report{title: "Short transactions", peer: "PostgreSQL"}
	fmt.Println(r.title)
	return r, besidePostgres(ctx, o, bin, func(ours *server, peer *postgresPeer) error {
		return r.compareTransactions(ctx, ours, peer, o.runs)
	})
}

func (r *report) compareTransactions(ctx context.Context, ours *server, peer *postgresPeer, rounds int) (err error) {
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
		return err
	}
	if t.peer, err = firstTable(peer.server, peer.start); err != nil {
		return err
	}
	r.add(&r.others, t, "")

	servers := []*server{ours, peer.server}
	for _, s := range servers {
		if _, err := pgbench(ctx, peer.bin, s, "--initialize", "--scale", "10"); err != nil {
			return err
		}
	}
	for _, script := range []string{"select-only", "tpcb-like"} {
		err := r.inTurns(timing{name: "pgbench " + script, bound: 1}, rounds, func(side int, _ uint64) (time.Duration, error) {
			return latency(ctx, peer.bin, servers[side], script)
		})
		if err != nil {
			return err
		}
	}
	return r.compareCopyOut(ctx, servers, rounds)
}

// compareCopyOut times two million rows on their way to a client, which must get the same lines from both servers.
func (r *report) compareCopyOut(ctx context.Context, servers []*server, rounds int) error {
	const fill = `CREATE TABLE outgoing AS
		SELECT i AS id, i % 1000 AS code, (i::bigint * 7919 % 1000000 / 100.0)::numeric(10, 2) AS amount,
			timestamp '2024-01-01' + i * interval '7 seconds' AS placed, md5(i::text) AS note
		FROM generate_series(1, 2000000) i`
	for _, s := range servers {
		if err := s.session(ctx, func(c client) error { return c.run(ctx, fill) }); err != nil {
			return err
		}
	}
	var sums [2]lineSum
	err := r.inTurns(timing{name: "COPY TO STDOUT", bound: 0.6}, rounds, func(side int, _ uint64) (time.Duration, error) {
		return timed(func() error {
			return servers[side].session(ctx, func(c client) error {
				_, err := c.CopyTo(ctx, &sums[side], "COPY outgoing TO STDOUT")
				return err
			})
		})
	})
	if err == nil && sums[0] != sums[1] {
		return errors.New("COPY TO STDOUT gave other lines than PostgreSQL's")
	}
	return err
}

// lineSum adds up the checksums of lines, one for each write, so their order does not count.
type lineSum uint64

func (s *lineSum) Write(line []byte) (int, error) {
	*s += lineSum(crc32.Checksum(line, castagnoli))
	return len(line), nil
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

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
