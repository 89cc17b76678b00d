package publisher

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/jackc/pglogrepl"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/source/file"
	"github.com/gpgo/gpgo/source/postgres/copyout"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

const (
	// maxCopiers is how many connections read one table at once.
	maxCopiers = 4
	// pagesPerCopier is the least that is worth another.
	pagesPerCopier = 1024
)

// Snapshot is the source's rows at one position of its log: exactly the transactions that commit before it.
type Snapshot struct {
	At types.LSN

	source *Source
	name   string
	// copiers each have a transaction at the snapshot. The first exports it, and has all tables locked.
	copiers []*Conn
}

// TakeSnapshot waits for the transactions that are running at the source, and then keeps DDL from some tables
// until Close. DDL that came between is the caller's to look for, since a rewritten table would seem empty.
func (s *Source) TakeSnapshot(ctx context.Context, tables []*Table) (_ *Snapshot, err error) {
	// Only a new slot ties a snapshot to a position. This one goes with its connection.
	exporter, err := s.ConnectForReplication(ctx)
	if err != nil {
		return nil, err
	}
	defer exporter.Close()
	defer exporter.cancelAtSource(ctx)
	options := pglogrepl.CreateReplicationSlotOptions{Temporary: true, SnapshotAction: "EXPORT_SNAPSHOT"}
	slot, err := pglogrepl.CreateReplicationSlot(ctx, exporter.conn, "gpgo_copy_"+strings.ToLower(rand.Text()), plugin, options)
	if err != nil {
		return nil, remote(ctx, err)
	}
	snapshot := &Snapshot{source: s, name: slot.SnapshotName}
	defer func() {
		if err != nil {
			snapshot.Close()
		}
	}()
	if snapshot.At, err = types.ParseLSN(slot.ConsistentPoint); err != nil {
		return nil, err
	}
	if err := snapshot.addCopier(ctx); err != nil {
		return nil, err
	}
	first := snapshot.copiers[0]
	var locks strings.Builder
	for _, t := range tables {
		// Unlike LOCK TABLE, this needs only the privilege on some column.
		fmt.Fprintf(&locks, "SELECT FROM %s LIMIT 0;", t.from())
	}
	if err := first.Exec(ctx, locks.String()); err != nil {
		return nil, err
	}
	snapshot.name, err = QueryJSON[string](ctx, first, "SELECT to_json(pg_export_snapshot())")
	return snapshot, err
}

func (s *Snapshot) addCopier(ctx context.Context) error {
	c, err := s.source.Connect(ctx)
	if err != nil {
		return err
	}
	s.copiers = append(s.copiers, c)
	return c.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT "+parse.QuoteLiteral(s.name))
}

// Close ends the snapshot.
func (s *Snapshot) Close() {
	for _, c := range s.copiers {
		c.Close()
	}
}

// from names a table without those that merely inherit from it.
func (t *Table) from() string {
	name := parse.QuoteAlways(t.Schema) + "." + parse.QuoteAlways(t.Name)
	if t.PartitionKey != "" {
		return name
	}
	return "ONLY " + name
}

// Feeds returns a table's SentColumns in COPY's text format, in parts that each begin with a header and can be read side
// by side. They must be read to their ends before the next table's. Any of them may call progress with what it has read.
func (s *Snapshot) Feeds(ctx context.Context, t *Table, progress func(rows, bytes int)) (feeds []file.Feed, _ error) {
	size, err := QueryJSON[struct{ Bytes, Pages int64 }](ctx, s.copiers[0], `
		SELECT json_build_object('Bytes', sum(bytes), 'Pages', max(bytes) / current_setting('block_size')::int)
		FROM (SELECT $1::oid UNION SELECT relid FROM pg_partition_tree($1::oid)) t (oid), pg_relation_size(oid) bytes`, fmt.Sprint(t.OID))
	if err != nil {
		return nil, err
	}
	parts := int(min(size.Pages/pagesPerCopier+1, maxCopiers, int64(runtime.GOMAXPROCS(0))))
	for len(s.copiers) < parts {
		if err := s.addCopier(ctx); err != nil {
			return nil, err
		}
	}
	columns := strings.Join(sliceutil.Map(SentColumns(&t.SourceTable), parse.QuoteAlways), ", ")
	for i, c := range s.copiers[:parts] {
		condition := "(" + cmp.Or(t.Filter, "true") + ")"
		if i > 0 {
			condition += fmt.Sprintf(" AND ctid >= '(%d,0)'", size.Pages*int64(i)/int64(parts))
		}
		if i < parts-1 {
			condition += fmt.Sprintf(" AND ctid < '(%d,0)'", size.Pages*int64(i+1)/int64(parts))
		}
		statement := fmt.Sprintf("COPY (SELECT %s FROM %s WHERE %s) TO STDOUT", columns, t.from(), condition)
		feeds = append(feeds, file.Feed{Size: size.Bytes / int64(parts), Open: func(ctx context.Context) (file.Parts, error) {
			return &copiedPart{ctx: ctx, rows: copyout.Start(ctx, c.conn, statement), progress: progress}, nil
		}})
	}
	return feeds, nil
}

// copiedPart is the file.Parts of one COPY.
type copiedPart struct {
	ctx      context.Context
	rows     *copyout.Reader
	progress func(rows, bytes int)
	taken    bool
}

func (p *copiedPart) Next() (*file.Part, error) {
	if p.taken {
		return nil, nil
	}
	p.taken = true
	// After a header, a first value that begins like a byte order mark is not taken for one.
	return &file.Part{Reader: io.MultiReader(strings.NewReader("header\n"), p), LinesBefore: -1}, nil
}

func (p *copiedPart) Read(into []byte) (int, error) {
	n, err := p.rows.Read(into)
	p.progress(bytes.Count(into[:n], []byte{'\n'}), n)
	if errors.Is(err, io.EOF) {
		return n, err
	}
	return n, remote(p.ctx, err)
}

func (p *copiedPart) Close() { p.rows.Close() }
