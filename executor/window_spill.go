package executor

import (
	"errors"
	"slices"

	"github.com/gpgo/gpgo/executor/window"
	"github.com/gpgo/gpgo/sql/vector"
)

// A partition on disk is computed wantedPieces at a time, with one more on each
// side for the frames that reach across.
const wantedPieces = 4

// largePartition is a partition that does not fit in memory. Its stored rows have
// one more column, which marks the first of each group of peers.
type largePartition struct {
	w         *worker
	computer  *window.Computer
	store     *rowStore
	columns   int
	pieceRows int
	flags     vector.Vector
	// initial pays for pieces of the first size, and grown in its place for larger ones, at rowBytes for each row.
	initial, grown *reservation
	rowBytes       int64

	reader  operator
	loaded  []*vector.Batch
	excerpt window.Excerpt
	// next is the first piece whose results have not been yielded.
	next int
	// yielded counts the rows whose results have been, with pieces of any size.
	yielded int64
}

func (p *largePartition) add(rows *vector.Batch, startsPeers []bool) error {
	p.flags.Reset(vector.Word, rows.Rows)
	for i, starts := range startsPeers {
		p.flags.Words[i] = int64(vector.Bit(starts))
	}
	flagged := &vector.Batch{Rows: rows.Rows, Columns: append(slices.Clip(rows.Columns), &p.flags)}
	return drain(slicing(flagged), func(b *vector.Batch) error { return p.store.add(b, nil) })
}

// nextPiece returns nil after the last.
func (p *largePartition) nextPiece() (*vector.Batch, error) {
	piece := vector.NewBatch(p.columns + 1)
	for piece.Rows < p.pieceRows {
		b, err := p.reader.next()
		if b == nil && (err != nil || piece.Rows == 0) {
			return nil, err
		} else if b == nil {
			break
		}
		piece.Append(b, nil)
	}
	return piece, nil
}

func (p *largePartition) results() (operator, error) {
	if err := p.store.seal(); err != nil {
		return nil, err
	}
	return &sequence{more: p.more, cleanup: p.close}, nil
}

func (p *largePartition) close() {
	p.store.close()
	p.grown.close()
}

func (p *largePartition) isOnePiece() bool { return p.pieceRows >= p.store.rows }

// start summarizes all pieces, and goes to the first.
func (p *largePartition) start() error {
	p.reader = p.store.reader(p.w)
	for i := 0; !p.isOnePiece(); i++ {
		piece, err := p.nextPiece()
		if err == nil && piece != nil {
			err = p.computer.Summarize(i, piece)
		}
		if err != nil {
			return err
		}
		if piece == nil {
			break
		}
	}
	p.reader = p.store.reader(p.w)
	return nil
}

// more begins again with larger pieces whenever a call reaches too far, while there is memory for them.
func (p *largePartition) more() (operator, error) {
	for {
		rows, err := p.computeNext()
		if !errors.Is(err, window.ErrTooFar) {
			return rows, err
		}
		p.pieceRows *= 4
		atHand := min((wantedPieces+2)*p.pieceRows, p.store.rows)
		p.initial.Release()
		if err := p.grown.require(int64(atHand)*p.rowBytes, "the rows that a window call needs at once"); err != nil {
			return nil, err
		}
		p.reader = nil
		p.loaded = nil
		p.excerpt = window.Excerpt{}
		p.next = 0
	}
}

// slide keeps the piece before the next wanted one, and loads those that follow.
func (p *largePartition) slide() error {
	e := &p.excerpt
	for ; e.FirstPiece < p.next-1; e.FirstPiece++ {
		e.RowsBefore += int64(p.loaded[0].Rows)
		// A group has ended wherever another starts, but for the partition's first.
		for _, starts := range p.loaded[0].Columns[p.columns].Words[1:] {
			e.GroupsBefore += starts
		}
		p.loaded[0], p.loaded = nil, p.loaded[1:]
		e.GroupsBefore += p.loaded[0].Columns[p.columns].Words[0]
	}
	for ; e.EndPiece <= p.next+wantedPieces; e.EndPiece++ {
		piece, err := p.nextPiece()
		if piece == nil {
			return err
		}
		p.loaded = append(p.loaded, piece)
	}
	return nil
}

func (p *largePartition) computeNext() (operator, error) {
	if p.reader == nil {
		if err := p.start(); err != nil {
			return nil, err
		}
	}
	e := &p.excerpt
	if err := p.slide(); err != nil || p.next == e.EndPiece {
		return nil, err
	}
	end := min(p.next+wantedPieces, e.EndPiece)
	e.From, e.To = 0, 0
	for i, piece := range p.loaded[:end-e.FirstPiece] {
		if e.To += piece.Rows; e.FirstPiece+i < p.next {
			e.From = e.To
		}
	}
	p.next = end
	e.From = max(e.From, int(p.yielded-e.RowsBefore))
	if e.From >= e.To {
		return done{}, nil
	}

	rows := concatenate(p.loaded, p.columns+1)
	e.RowsAfter = int64(p.store.rows-rows.Rows) - e.RowsBefore
	startsPartition := make([]bool, rows.Rows)
	startsPeers := make([]bool, rows.Rows)
	for i, starts := range rows.Columns[p.columns].Words {
		startsPeers[i] = starts != 0
	}
	startsPartition[0], startsPeers[0] = true, true
	excerpt := *e
	if p.isOnePiece() {
		excerpt = window.Excerpt{}
	}
	results, err := p.computer.Compute(rows, startsPartition, startsPeers, excerpt)
	if err != nil {
		return nil, err
	}
	p.yielded += int64(e.To - e.From)
	wanted := vector.NewBatch(p.columns + len(results))
	wanted.Slice(&vector.Batch{Columns: slices.Concat(rows.Columns[:p.columns], results)}, e.From, e.To)
	return slicing(wanted), nil
}
