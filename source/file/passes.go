package file

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/vector"
)

// pass is an open file, whose rows several cursors may share out.
type pass interface {
	newCursor() cursor
	// close follows that of its cursors.
	close()
}

// cursor belongs to one goroutine. Once it has returned nil, no other will find rows that it has not yet taken.
type cursor interface {
	Next() (*vector.Batch, error)
	Memory() int64
	Close()
}

// passes hands out the files of one execution. Each reader takes a file of its own while there
// is one, and then joins another's: so both many small files and one large file keep all busy.
type passes struct {
	// start opens a file, or returns nil if it has no rows that are wanted.
	start func(ctx context.Context, file int) (pass, error)
	files int
	// end, if set, is called once all splits are closed.
	end func()

	// failed is set once a split has returned an error.
	failed atomic.Bool

	mu sync.Mutex
	// begun counts the files that have been taken. open are those that may have rows left.
	begun  int
	open   []*sharedPass
	splits int
}

type sharedPass struct {
	pass
	file    int
	started sync.Once
	err     error
	// readers is guarded by the lock of its passes.
	readers int
}

// readerBytes is about what a reader of text holds, or one of Parquet with usual pages.
const readerBytes = 4 << 20

// readersFor returns how many goroutines the memory has room for.
func readersFor(request logical.Request) int {
	return max(min(request.Readers, int(request.Memory/readerBytes)), 1)
}

func (p *passes) newSplits(readers int) (splits []logical.Split) {
	p.splits = readers
	for range readers {
		splits = append(splits, &split{passes: p})
	}
	return splits
}

func (p *passes) take() *sharedPass {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.begun < p.files {
		p.open = append(p.open, &sharedPass{file: p.begun})
		p.begun++
	}
	if len(p.open) == 0 {
		return nil
	}
	taken := slices.MinFunc(p.open, func(a, b *sharedPass) int { return a.readers - b.readers })
	taken.readers++
	return taken
}

// leave ends a reader's part in a pass. It has found the end, or the statement has ended, so no other need join.
func (p *passes) leave(left *sharedPass) {
	p.mu.Lock()
	p.open = slices.DeleteFunc(p.open, func(other *sharedPass) bool { return other == left })
	left.readers--
	isLast := left.readers == 0
	p.mu.Unlock()
	if isLast && left.pass != nil {
		left.close()
	}
}

// split is one reader's way through the files.
type split struct {
	passes *passes
	pass   *sharedPass
	cursor cursor
}

func (s *split) Next(ctx context.Context) (*vector.Batch, error) {
	b, err := s.next(ctx)
	if err != nil {
		s.passes.failed.Store(true)
	}
	return b, err
}

func (s *split) next(ctx context.Context) (*vector.Batch, error) {
	for {
		if s.cursor != nil {
			if b, err := s.cursor.Next(); b != nil || err != nil {
				return b, err
			}
		}
		s.leave()
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		p := s.passes.take()
		if p == nil {
			return nil, nil
		}
		s.pass = p
		p.started.Do(func() { p.pass, p.err = s.passes.start(ctx, p.file) })
		if p.err != nil {
			return nil, p.err
		}
		if p.pass != nil {
			s.cursor = p.newCursor()
		}
	}
}

func (s *split) Memory() int64 {
	if s.cursor == nil {
		return 0
	}
	return s.cursor.Memory()
}

func (s *split) leave() {
	if s.cursor != nil {
		s.cursor.Close()
	}
	if s.pass != nil {
		s.passes.leave(s.pass)
	}
	s.cursor = nil
	s.pass = nil
}

func (s *split) Close() {
	s.leave()
	p := s.passes
	p.mu.Lock()
	p.splits--
	isLast := p.splits == 0
	p.mu.Unlock()
	if isLast && p.end != nil {
		p.end()
	}
}
