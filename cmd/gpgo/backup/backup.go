// Package backup copies a running server's data directory over an ordinary connection, to a directory or an archive.
//
// The file that makes a directory a data directory is put in place last, once
// all the others are durable, so an interrupted copy never opens.
//
// This package is part of the engine's inside and has no stable API.
package backup

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/cmd/gpgo/outdir"
)

// Totals is how much has been copied.
type Totals struct {
	Files int
	Bytes int64
}

// Take writes a backup to dir, which must be missing or empty, and calls progress
// after each file. On failure it removes what it has written.
func Take(ctx context.Context, conn *pgconn.PgConn, dir string, progress func(Totals)) (_ Totals, err error) {
	c := &copier{dir: dir, progress: progress, dirs: map[string]bool{}, out: bufio.NewWriterSize(nil, 1<<20)}
	err = outdir.Fill(dir, 0o700, func() error {
		if err := os.Chmod(dir, 0o700); err != nil {
			return err
		}
		err := c.receive(ctx, conn)
		if c.file != nil {
			err = errors.Join(err, c.file.Close())
		}
		return err
	})
	return c.totals, err
}

// incoming is where each file is written until it is whole.
const incoming = "BACKUP-INCOMPLETE"

type copier struct {
	dir      string
	progress func(Totals)
	totals   Totals
	// dirs are those with entries that are not yet durable.
	dirs map[string]bool

	name string
	file *os.File
	out  *bufio.Writer
}

func (c *copier) receive(ctx context.Context, conn *pgconn.PgConn) error {
	const binary = 1
	rows := conn.ExecParams(ctx, "SELECT path, data FROM pg_catalog.gpgo_backup()", nil, nil, nil, []int16{binary})
	for rows.NextRow() {
		if name := string(rows.Values()[0]); name != c.name {
			if err := errors.Join(c.finish(false), c.begin(name)); err != nil {
				return err
			}
		}
		n, err := c.out.Write(rows.Values()[1])
		if c.totals.Bytes += int64(n); err != nil {
			return err
		}
	}
	if _, err := rows.Close(); err != nil {
		return err
	}
	return errors.Join(c.finish(true), c.syncDirs())
}

func (c *copier) begin(name string) (err error) {
	if !filepath.IsLocal(name) {
		return fmt.Errorf("the server sent the file name %q, which lies outside the directory", name)
	}
	c.name = name
	c.file, err = os.OpenFile(filepath.Join(c.dir, incoming), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	c.out.Reset(c.file)
	return err
}

// finish gives the current file its name.
func (c *copier) finish(last bool) error {
	if c.file == nil {
		return nil
	}
	path := filepath.Join(c.dir, filepath.FromSlash(c.name))
	err := errors.Join(c.out.Flush(), c.file.Sync(), c.file.Close(), os.MkdirAll(filepath.Dir(path), 0o700))
	if c.file, c.dirs[c.dir] = nil, true; last {
		err = errors.Join(err, c.syncDirs())
	}
	if err != nil {
		return err
	}
	c.dirs[filepath.Dir(path)] = true
	c.totals.Files++
	c.progress(c.totals)
	return os.Rename(filepath.Join(c.dir, incoming), path)
}

func (c *copier) syncDirs() error {
	c.dirs[filepath.Dir(filepath.Clean(c.dir))] = true
	for path := range c.dirs {
		dir, err := os.Open(path)
		if err != nil {
			return err
		}
		if err := errors.Join(dir.Sync(), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}
