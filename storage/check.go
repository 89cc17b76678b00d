package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/datafile"
	"github.com/gpgo/gpgo/storage/logdb"
)

// CheckReport is what Check found.
type CheckReport struct {
	Tables, Files, Rows int
	Problems            []error
}

// Check verifies a data directory that no server is using, and changes nothing in it:
// every checksum, and each row's placement and id. CheckRules then has each table that
// can be read, since storage evaluates no expressions. An error means that it could not look.
func Check(ctx context.Context, path string, options Options, checkRules func(*Store, *catalog.Table) error) (_ *CheckReport, err error) {
	s := newStore(path, options)
	defer func() { err = errors.Join(err, s.release()) }()
	if err := s.load(false); err != nil {
		return nil, err
	}
	report, err := s.check(ctx, checkRules)
	if s.logDoubt != nil {
		report.Problems = append(report.Problems, fmt.Errorf("the commit log: %w", s.logDoubt))
	}
	// Start-up has read all of the log but the state of views.
	if logErr := logdb.Read(s.logConfig(), func(db *pebble.DB) error { return db.CheckLevels(nil) }); logErr != nil {
		report.Problems = append(report.Problems, s.logError(logErr))
	}
	return report, err
}

func (s *Store) check(ctx context.Context, checkRules func(*Store, *catalog.Table) error) (*CheckReport, error) {
	txn := s.Begin()
	defer txn.Rollback()
	snapshot := txn.Snapshot()
	defer snapshot.Close()
	c := checker{ctx: ctx, snapshot: snapshot}
	for _, table := range catalog.StoredTables(txn.Catalog()) {
		c.Tables++
		if !c.checkFiles(table) {
			continue
		}
		c.note(table, c.checkRowIDs(table))
		c.note(table, checkRules(s, table))
	}
	return &c.CheckReport, context.Cause(ctx)
}

type checker struct {
	CheckReport
	ctx      context.Context
	snapshot *Snapshot
}

func (c *checker) note(table *catalog.Table, err error) {
	if err != nil {
		c.Problems = append(c.Problems, fmt.Errorf(`table "%s": %w`, table.Name, err))
	}
}

// checkFiles reports whether all of a table's files can be read.
func (c *checker) checkFiles(table *catalog.Table) (readable bool) {
	s, before := c.snapshot.txn.store, len(c.Problems)
	parts := slices.Collect(c.snapshot.parts(table))
	for _, p := range c.snapshot.history(table) {
		parts = append(parts, visiblePart{p, c.snapshot.commit, true})
	}
	for _, p := range parts {
		f := p.file.Load()
		if f == nil || c.ctx.Err() != nil {
			continue
		}
		c.Files++
		if err := s.readFile(table, f, func(in io.ReaderAt) error { return datafile.Verify(in, f.Meta) }); err != nil {
			c.Problems = append(c.Problems, err)
			continue
		}
		r := s.reader(table, p.part, p.stamp)
		c.note(table, r.checkPlacement())
	}
	return len(c.Problems) == before && c.ctx.Err() == nil
}

func (r *reader) checkPlacement() error {
	return r.each([]catalog.ColumnID{catalog.KeyGroup}, 0, r.Rows(), func(b *vector.Batch) error {
		if lo, hi := b.Columns[0].WordRange(); lo < int64(r.part.Groups.First) || hi > int64(r.part.Groups.Last) {
			return fmt.Errorf(`file "%s" has rows outside its key groups`, r.file.path)
		}
		return nil
	})
}

func (c *checker) checkRowIDs(table *catalog.Table) error {
	var seen idset.Set
	last := c.snapshot.txn.store.lastRowID.Load()
	return c.snapshot.Scan(table, rowIDKey.Reads, func(b *vector.Batch) error {
		c.Rows += b.Rows
		for _, id := range b.Columns[0].Words {
			if !seen.Add(id) || id > last {
				return fmt.Errorf("row id %d is used twice, or was never given out", id)
			}
		}
		return context.Cause(c.ctx)
	})
}
