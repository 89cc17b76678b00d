package publisher

import (
	"context"
	"encoding/binary"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

const (
	// inboxBytes is how far the stream reads ahead.
	inboxBytes = 4 << 20
	// reportInterval is how often the source hears from the stream, however busy its reader is.
	reportInterval = time.Second
)

// Stream is a slot's changes, as whole transactions in the order of their commits. One goroutine reads it.
type Stream struct {
	conn    *pgconn.PgConn
	stop    context.CancelFunc
	running sync.WaitGroup

	// confirmed is the position up to which the source may forget.
	confirmed atomic.Uint64
	// report asks for the source to be told of that now.
	report chan struct{}
	// These each have a token once the inbox has changed so.
	arrived, filled, emptied chan struct{}

	mu sync.Mutex
	// inbox has the messages that have arrived, each after its length, and failure is what follows them.
	inbox   []byte
	failure error

	// taken is the previous inbox, and unread the rest of it.
	taken, unread []byte
	decoder
}

// Stream takes over a connection for replication, and starts at the first transaction that commits at or after a position.
func (c *Conn) Stream(ctx context.Context, s *catalog.Subscription, from types.LSN) (*Stream, error) {
	// In version 1, the source keeps a transaction until it commits, on its disk if need be.
	args := []string{"proto_version '1'", "publication_names " + parse.QuoteLiteral(strings.Join(sliceutil.Map(s.Publications, parse.QuoteAlways), ","))}
	if s.Origin != "any" {
		if c.Version < 16 {
			return nil, pgerr.Unsupported("origin = %s with a publisher older than PostgreSQL 16", s.Origin)
		}
		args = append(args, "origin "+parse.QuoteLiteral(s.Origin))
	}
	err := pglogrepl.StartReplication(ctx, c.conn, parse.QuoteAlways(s.Slot), pglogrepl.LSN(from), pglogrepl.StartReplicationOptions{PluginArgs: args})
	if err != nil {
		return nil, remote(ctx, err)
	}
	c.socket.isStreaming = true
	stream := &Stream{
		conn:    c.conn,
		report:  make(chan struct{}, 1),
		arrived: make(chan struct{}, 1),
		filled:  make(chan struct{}, 1),
		emptied: make(chan struct{}, 1),
	}
	ctx, stream.stop = context.WithCancel(ctx)
	stream.running.Go(func() { stream.fail(remote(ctx, stream.receive(ctx))) })
	stream.running.Go(func() { stream.sendReports(ctx) })
	return stream, nil
}

// Close ends the stream and its connection.
func (s *Stream) Close() {
	s.stop()
	_ = s.conn.Conn().Close() // which ends any wait for the source
	s.running.Wait()
}

// Confirm lets the source forget all before a position, which must be durable.
func (s *Stream) Confirm(position types.LSN) {
	s.confirmed.Store(uint64(position))
	signal(s.report)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (s *Stream) sendReports(ctx context.Context) {
	ticker := time.NewTicker(reportInterval)
	defer ticker.Stop()
	for {
		// Only a timed report asks for an answer, or the two sides would never rest.
		var update pglogrepl.StandbyStatusUpdate
		select {
		case <-ctx.Done():
			return
		case <-s.report:
		case <-ticker.C:
			update.ReplyRequested = true
		}
		update.WALWritePosition = pglogrepl.LSN(s.confirmed.Load())
		if pglogrepl.SendStandbyStatusUpdate(ctx, s.conn, update) != nil {
			return // receive meets the same failure
		}
	}
}

// receive fills the inbox until the stream fails.
func (s *Stream) receive(ctx context.Context) error {
	for {
		message, err := s.conn.Frontend().Receive()
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.CopyData:
			if err := s.deliver(ctx, message.Data); err != nil {
				return err
			}
		case *pgproto3.ErrorResponse:
			return pgconn.ErrorResponseToPgError(message)
		case *pgproto3.CopyDone, *pgproto3.CommandComplete:
			return errors.New("it has ended the stream")
		}
	}
}

func (s *Stream) deliver(ctx context.Context, message []byte) error {
	s.mu.Lock()
	wasEmpty := len(s.inbox) == 0
	s.inbox = binary.LittleEndian.AppendUint32(s.inbox, uint32(len(message)))
	s.inbox = append(s.inbox, message...)
	isFull := len(s.inbox) >= inboxBytes
	s.mu.Unlock()
	if wasEmpty {
		signal(s.arrived)
	}
	for isFull {
		signal(s.filled)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.emptied:
		}
		s.mu.Lock()
		isFull = len(s.inbox) >= inboxBytes
		s.mu.Unlock()
	}
	return nil
}

func (s *Stream) fail(err error) {
	s.mu.Lock()
	s.failure = err
	s.mu.Unlock()
	signal(s.arrived)
}

// Gather waits for a message or an error, and then for more until a time, unless the inbox is full sooner.
func (s *Stream) Gather(ctx context.Context, until time.Time) error {
	if err := s.wait(ctx); err != nil {
		return err
	}
	if len(s.unread) >= inboxBytes/2 {
		return nil
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-s.filled:
	case <-time.After(time.Until(until)):
	}
	_ = s.take() // a failure comes after what is unread
	return nil
}

func (s *Stream) wait(ctx context.Context) error {
	for len(s.unread) == 0 {
		failure := s.take()
		if len(s.unread) > 0 {
			return nil
		}
		if failure != nil {
			return failure
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-s.arrived:
		}
	}
	return nil
}

// take moves the inbox behind what is unread, and returns the failure that follows it.
func (s *Stream) take() error {
	if cap(s.taken) > 4*inboxBytes { // a huge value has passed
		s.taken = nil
	}
	defer signal(s.emptied)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unread) == 0 {
		s.taken, s.inbox = s.inbox, s.taken
	} else {
		s.taken = append(append(s.taken[:0], s.unread...), s.inbox...)
	}
	s.inbox = s.inbox[:0]
	s.unread = s.taken
	return s.failure
}

// IsDrained reports whether all that has been gathered has been read.
func (s *Stream) IsDrained() bool { return len(s.unread) == 0 }

// Next returns a message that lasts until the next call.
func (s *Stream) Next(ctx context.Context) (*Message, error) {
	if err := s.wait(ctx); err != nil {
		return nil, err
	}
	end := 4 + binary.LittleEndian.Uint32(s.unread)
	data := s.unread[4:end]
	s.unread = s.unread[end:]
	return s.decode(data)
}
