package replication

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/format/csv"
	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/ddl/subscriptions"
	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/guard"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/source/postgres/publisher"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage"
)

// errNeedsCopy rolls back a fitting of the tables, which must then commit with their rows.
var errNeedsCopy = errors.New("some tables must be copied")

// tableCopy is a table that is due to be copied.
type tableCopy struct {
	entry  *catalog.SubscribedTable
	source *publisher.Table
}

// synchronize fits the tables to the source, and copies those that need it.
func (f *follower) synchronize() (err error) {
	allFollowed := !slices.ContainsFunc(f.sub.Tables, func(t catalog.SubscribedTable) bool { return !isFollowed(t) })
	if allFollowed && !f.sub.CreateTables {
		return nil
	}
	if f.described, err = f.queries.Describe(f.ctx, f.sub.Publications); err != nil {
		return err
	}
	// A trial comes first, so that the locks of DDL are not held while the source makes a snapshot.
	loaded := f.sub
	var due []*publisher.Table
	err = f.worker.Transact("fitting tables to a publisher's", func(fr *frame.Frame) error {
		copies, err := f.fit(fr, loaded)
		if err != nil {
			return err
		}
		due = sliceutil.Map(copies, func(c tableCopy) *publisher.Table { return c.source })
		if len(due) > 0 {
			return errNeedsCopy
		}
		return f.saveTables(fr)
	})
	switch {
	case err == nil:
		f.stale = nil
		return nil
	case len(due) > 0:
		return f.copyAtSnapshot(loaded, due)
	case allFollowed && !isTransient(pgerr.From(err)):
		f.sub = loaded
		f.schemaErr = err
		return nil
	}
	return err
}

// fit makes f.sub a clone of a subscription whose tables fit the source's, and returns those that must be copied.
func (f *follower) fit(fr *frame.Frame, loaded *catalog.Subscription) (copies []tableCopy, _ error) {
	f.sub = catalog.Clone(loaded)
	if f.sub.CreateTables {
		if err := fr.Define(func(e *ddl.Env) { subscriptions.Mirror(e, f.sub, f.described, f.stale) }); err != nil {
			return nil, err
		}
	}
	type name struct{ schema, table string }
	published := map[name]*publisher.Table{}
	for _, t := range f.described.Published() {
		published[name{t.Schema, t.Name}] = t
	}
	for i := range f.sub.Tables {
		entry := &f.sub.Tables[i]
		source := published[name{entry.Source.Schema, entry.Source.Name}]
		if !isFollowed(*entry) && !entry.Left && source != nil && fr.Txn().Catalog().Table(entry.Table) != nil {
			copies = append(copies, tableCopy{entry, source})
		}
	}
	return copies, nil
}

func (f *follower) saveTables(fr *frame.Frame) error {
	return f.edit(fr, func(s *catalog.Subscription) {
		fitted := catalog.Clone(f.sub)
		s.Tables = fitted.Tables
		s.Labels = fitted.Labels
	})
}

// copyAtSnapshot copies some tables, and brings the others up to the same moment, in one transaction.
func (f *follower) copyAtSnapshot(loaded *catalog.Subscription, due []*publisher.Table) error {
	f.hasCopied = true
	f.updateStatus(func(status *guard.SubscriptionStatus) {
		status.State = guard.Copying
		status.Copy = guard.CopyProgress{Tables: len(due)}
		status.BehindSince = cmp.Or(status.BehindSince, time.Now())
	})
	defer f.updateStatus(func(status *guard.SubscriptionStatus) { status.Copy.Table = 0 })
	snapshot, err := f.takeSnapshot(due)
	if err != nil {
		return err
	}
	closeSnapshot := sync.OnceFunc(snapshot.Close)
	defer closeSnapshot()
	err = f.worker.Transact("copying tables from a publisher", func(fr *frame.Frame) error {
		copies, err := f.fit(fr, loaded)
		if err != nil {
			return err
		}
		if !slices.EqualFunc(copies, due, func(c tableCopy, t *publisher.Table) bool { return c.source == t }) {
			return errStartOver // a local table has been dropped meanwhile
		}
		othersFollow := slices.ContainsFunc(f.sub.Tables, isFollowed)
		for _, c := range copies {
			if err := f.copyTable(fr, snapshot, c); err != nil {
				return err
			}
		}
		closeSnapshot()
		if !othersFollow {
			f.reached = snapshot.At
		} else if err := f.catchUp(fr, snapshot.At); err != nil {
			return err
		}
		if err := f.saveTables(fr); err != nil {
			return err
		}
		return f.prepareCommit(fr)
	})
	if err != nil {
		return err
	}
	f.noteCommit()
	f.hasCopied = false
	f.stale = nil
	f.backOff = 0
	f.updateStatus(func(status *guard.SubscriptionStatus) { status.State = guard.Streaming })
	return nil
}

// takeSnapshot returns a snapshot at which some tables have the definitions that have been described. It describes
// them again afterwards, and starts over if DDL has come between.
func (f *follower) takeSnapshot(due []*publisher.Table) (*publisher.Snapshot, error) {
	snapshot, snapshotErr := f.source.TakeSnapshot(f.ctx, due)
	now, err := f.queries.Describe(f.ctx, f.sub.Publications)
	if err == nil && slices.ContainsFunc(due, func(t *publisher.Table) bool { return !reflect.DeepEqual(t, now.Table(t.OID)) }) {
		err = errStartOver
	}
	if err != nil && snapshot != nil {
		snapshot.Close()
	}
	return snapshot, cmp.Or(err, snapshotErr)
}

func (f *follower) copyTable(fr *frame.Frame, snapshot *publisher.Snapshot, c tableCopy) (err error) {
	f.updateStatus(func(status *guard.SubscriptionStatus) { status.Copy.Table = c.entry.Table })
	table, err := lockTable(fr, c.entry.Table, storage.RowExclusive)
	if err != nil {
		return err
	}
	if fr, err = f.asWriterOf(fr, table); err != nil {
		return err
	}
	if c.entry.Copy == catalog.CopyReplacing {
		if err := deleteAll(fr, table); err != nil {
			return err
		}
	}
	before := fr.Txn().Latest()
	c.entry.HadRows = before.Stats(table).Rows > 0
	before.Close()
	if err := f.loadRows(fr, snapshot, c.source, table); err != nil {
		failure := pgerr.From(err)
		if failure.Code == pgerr.UniqueViolation {
			failure = failure.Hint("Remove the rows that are in the way, or replace those of all tables with %s.", subscriptions.ResyncStatement(f.sub))
		}
		return failure.Within(fmt.Sprintf(`copying table "%s" from the publisher`, c.source.FullName()))
	}
	c.entry.Copy = catalog.CopyNothing
	c.entry.CopiedAt = snapshot.At
	f.updateStatus(func(status *guard.SubscriptionStatus) { status.Copy.TablesDone++ })
	return nil
}

// loadRows is a COPY FROM whose input is the source's COPY TO.
func (f *follower) loadRows(fr *frame.Frame, snapshot *publisher.Snapshot, source *publisher.Table, table *catalog.Table) error {
	feeds, err := snapshot.Feeds(fr.Context(), source, func(rows, bytes int) {
		f.updateStatus(func(status *guard.SubscriptionStatus) {
			status.Copy.Rows += int64(rows)
			status.Copy.Bytes += int64(bytes)
		})
	})
	if err != nil {
		return err
	}
	names := publisher.SentColumns(&source.SourceTable)
	if _, err := positionsOf(table, names); err != nil {
		return err
	}
	name := fr.Scope().FullName(table)
	statement := &pg.CopyStmt{
		Relation: &pg.RangeVar{Schemaname: name.Schema, Relname: name.Name, Inh: true, Location: -1},
		Attlist:  sliceutil.Map(names, pg.MakeStrNode),
		IsFrom:   true,
	}
	bound, err := bind.CopyFrom(fr, statement, false, func(_ *catalog.Table, columns []catalog.Column) (logical.RowSource, error) {
		return &file.Stream{
			Table:   table.Name,
			Columns: sliceutil.Map(columns, func(c catalog.Column) pgcopy.Column { return pgcopy.Column{Name: c.Name, Type: c.Type} }),
			Options: &pgcopy.Options{Dialect: csv.Dialect{Delimiter: '\t', Null: `\N`}, Header: true},
			Format:  fr.Format(),
			Memory:  fr.FileEnv().Memory,
			Feeds:   func() ([]file.Feed, error) { return feeds, nil },
		}, nil
	})
	if err == nil {
		_, err = fr.RunBound(bound, nil)
	}
	return err
}
