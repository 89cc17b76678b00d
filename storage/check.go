package storage

import (
	"context"
	"errors"
	"fmt"

	"github.com/cockroachdb/pebble/v2"

	"github.com/gpgo/gpgo/internal/idset"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/logdb"
	"github.com/gpgo/gpgo/storage/table"
)

// CheckReport is what Check found.
type CheckReport struct {
	Tables, Files, Rows int
	Problems            []error
}

// Check verifies a data directory that no server is using, and changes nothing in it:
// every checksum, each row's placement and id, and the indexes of columns.
// CheckRules then has each table that
// can be read, since storage evaluates no expressions. An error means that it could not look.
func Check(ctx context.Context, path string, options Options, checkRules func(*Store, *catalog.Table) error) (_ *CheckReport, err error) {
	s := newStore(path, options)
	defer func() { err = errors.Join(err, s.release()) }()
	if err := s.load(false); err != nil {
		return nil, err
	}
	if _, err := s.adoptIndexes(); err != nil {
		return nil, err
	}
	report, err := s.check(ctx, checkRules)
	if s.logDoubt != nil {
		report.Problems = append(report.Problems, fmt.Errorf("the commit log: %w", s.logDoubt))
	}
	// Start-up has read all of the log but the state of views.
	logErr := logdb.Read(s.logConfig(), func(db *pebble.DB) error { return db.CheckLevels(nil) })
	if logErr != nil {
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
	for _, def := range catalog.StoredTables(txn.Catalog()) {
		c.Tables++
		if !c.checkFiles(def) {
			continue
		}
		c.note(def, c.checkRowIDs(def))
		if c.checkIndexFiles(def) {
			c.note(def, txn.VerifyIndexes(ctx, def, index.DeclaredBy(txn.Catalog(), def).ColumnKeys()))
		}
		c.note(def, checkRules(s, def))
	}
	return &c.CheckReport, context.Cause(ctx)
}

type checker struct {
	CheckReport
	ctx      context.Context
	snapshot *Snapshot
}

func (c *checker) note(def *catalog.Table, err error) {
	if err != nil {
		c.Problems = append(c.Problems, fmt.Errorf(`table "%s": %w`, def.Name, err))
	}
}

// checkFiles reports whether all of a table's files can be read.
func (c *checker) checkFiles(def *catalog.Table) (readable bool) {
	space := c.snapshot.txn.store.space
	problemsBefore := len(c.Problems)
	for _, f := range c.snapshot.manifests.of(def.Storage).AllFiles() {
		if c.ctx.Err() != nil {
			break
		}
		c.Files++
		if err := space.VerifyFile(def, f.File()); err != nil {
			c.Problems = append(c.Problems, err) // it names the table
			continue
		}
		r := space.Reader(def, f, c.snapshot.commit)
		c.note(def, r.CheckPlacement())
	}
	return len(c.Problems) == problemsBefore && c.ctx.Err() == nil
}

// checkIndexFiles reports whether all of a table's index files match their checksums.
func (c *checker) checkIndexFiles(def *catalog.Table) (sound bool) {
	problemsBefore := len(c.Problems)
	for _, f := range c.snapshot.manifests.of(def.Storage).Files {
		for _, x := range f.File().Indexes() {
			c.note(def, x.Verify(nil))
		}
	}
	return len(c.Problems) == problemsBefore
}

func (c *checker) checkRowIDs(def *catalog.Table) error {
	var seen idset.Set
	last := c.snapshot.txn.store.lastRowID.Load()
	return c.snapshot.Scan(def, table.RowIDColumn, func(b *vector.Batch) error {
		c.Rows += b.Rows
		for _, id := range b.Columns[0].Words {
			if !seen.Add(id) || id > last {
				return fmt.Errorf("row id %d is used twice, or was never given out", id)
			}
		}
		return context.Cause(c.ctx)
	})
}
