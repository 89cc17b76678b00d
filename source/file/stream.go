package file

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"github.com/gpgo/gpgo/format/pgcopy"
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/objstore"
)

// Stream is rows in one of COPY's formats. Its columns are those of a pgcopy.Reader's batches.
type Stream struct {
	// Table names the rows in errors.
	Table   string
	Columns []pgcopy.Column
	Options *pgcopy.Options
	Format  *types.Format
	Memory  *memory.Budget
	// Feeds must return the same each time.
	Feeds func() ([]Feed, error)
	// InOrder has one goroutine read all feeds.
	InOrder bool
	// Log, if set, takes the rows that are passed over. Notify is told how many there were.
	Log    func([]pgcopy.Rejection) error
	Notify func(*pgerr.Error)

	// rejects is set by WithLateRejects.
	rejects *pgcopy.Rejects
}

// Name implements logical.RowSource.
func (s *Stream) Name() string { return s.Table }

// Estimate implements logical.RowSource. It leaves an error for Splits.
func (s *Stream) Estimate() logical.SourceEstimate {
	if s.InOrder {
		return logical.SourceEstimate{}
	}
	const (
		assumedBytes = 64 << 20
		fieldBytes   = 10
	)
	feeds, _ := s.Feeds()
	var bytes int64
	for _, feed := range feeds {
		if feed.Size == objstore.UnknownSize {
			bytes += assumedBytes
		} else {
			bytes += feed.Size
		}
	}
	return logical.SourceEstimate{Rows: float64(bytes/int64(fieldBytes*len(s.Columns)+1) + 1), Parallel: bytes > smallBytes}
}

// Splits implements logical.RowSource.
func (s *Stream) Splits(ctx context.Context, request logical.Request) ([]logical.Split, error) {
	feeds, err := s.Feeds()
	if err != nil {
		return nil, err
	}
	readers := readersFor(request)
	rejects := cmp.Or(s.rejects, &pgcopy.Rejects{Log: s.Log})
	// The files that are open at once share the processors and the memory for parsing.
	const chunkBytes = 1 << 20
	parsers := min(runtime.GOMAXPROCS(0), int(request.Memory/chunkBytes))
	openFeeds := max(min(len(feeds), readers), 1)
	ahead := parsers/openFeeds + 1
	headroom := NewHeadroom(ctx, s.Memory)
	all := &passes{files: len(feeds)}
	all.start = func(ctx context.Context, i int) (pass, error) {
		parts, err := feeds[i].Open(ctx)
		if err != nil {
			return nil, err
		}
		return &streamPass{Stream: s, ctx: ctx, request: request, isShared: readers > 1, ahead: ahead, rejects: rejects, headroom: headroom, parts: parts}, nil
	}
	all.end = func() {
		headroom.Release()
		if notice := rejects.Notice(s.Options); notice != nil && s.rejects == nil && !all.failed.Load() {
			s.Notify(notice)
		}
	}
	return all.newSplits(readers), nil
}

// streamPass reads a feed. Its reader parses on all cores, and the cursors take turns at the batches.
type streamPass struct {
	*Stream
	ctx      context.Context
	request  logical.Request
	isShared bool
	ahead    int
	rejects  *pgcopy.Rejects
	headroom *Headroom

	mu     sync.Mutex
	parts  Parts
	reader *pgcopy.Reader
	ended  bool
	err    error
}

func (p *streamPass) newCursor() cursor {
	return &streamCursor{pass: p, copied: vector.NewBatch(len(p.request.Positions))}
}

func (p *streamPass) close() { p.parts.Close() }

func (p *streamPass) next() (b *vector.Batch, _ error) {
	for b == nil && !p.ended && p.err == nil {
		if p.reader == nil {
			p.err = p.nextPart()
		} else if b, p.err = p.reader.Next(p.ctx); b == nil {
			p.reader = nil
		}
	}
	return b, p.err
}

func (p *streamPass) nextPart() error {
	part, err := p.parts.Next()
	if part == nil {
		p.ended = true
		return err
	}
	options := *p.Options
	options.Header = options.Header && !part.HeaderDropped
	if p.reader, err = pgcopy.NewReader(part, &options, p.Table, p.Columns, p.Format); err != nil {
		return err
	}
	p.reader.Rejects = p.rejects
	p.reader.File = part.Name
	p.reader.LinesBefore = part.LinesBefore
	p.reader.Ahead = p.ahead
	p.reader.ReserveBy(p.headroom.Reserve)
	return nil
}

type streamCursor struct {
	pass   *streamPass
	copied *vector.Batch
	memory int64
	// holdsReader is set for the cursor that took a pass's first batch, and answers for its reader's memory.
	holdsReader bool
}

func (c *streamCursor) Next() (*vector.Batch, error) {
	p := c.pass
	p.mu.Lock()
	defer p.mu.Unlock()
	c.holdsReader = c.holdsReader || p.reader == nil
	b, err := p.next()
	if b == nil {
		return nil, err
	}
	if c.holdsReader {
		c.memory = p.reader.Memory()
	}
	b = p.request.Pick(b)
	if !p.isShared {
		return b, nil
	}
	// The reader's batch lasts only until another cursor asks for the next.
	c.copied.Clear()
	c.copied.Append(b, nil)
	return c.copied, nil
}

func (c *streamCursor) Memory() int64 { return c.memory }

func (*streamCursor) Close() {}
