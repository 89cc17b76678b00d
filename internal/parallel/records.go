package parallel

// Records formats rows on the idle processors, and passes them on in order. It keeps its buffers for the next rows.
type Records struct{ pieces []piece }

// piece is the records of some rows, up to the first that has failed.
type piece struct {
	data []byte
	ends []int
	err  error
}

const (
	// pieceFields is the work of one task.
	pieceFields = 1024
	// fieldRows is about the rows that a scan reads in the time that one field takes, since Grain counts those.
	fieldRows = 16
)

// Pays reports whether rows of so many fields are worth sharing out.
func Pays(rows, fields int) bool { return rows*fields*fieldRows >= 2*Grain }

// Format calls format, from any goroutine, to append the record of each row in [from, to), and gives those to send.
func (r *Records) Format(from, to, fields int, format func(dst []byte, row int) ([]byte, error), send func(record []byte) error) error {
	pieceRows := max(pieceFields/fields, 1)
	count := (to - from + pieceRows - 1) / pieceRows
	r.pieces = append(r.pieces, make([]piece, max(count-len(r.pieces), 0))...)
	For(count, (to-from)*fields*fieldRows, func(i int) {
		first := from + i*pieceRows
		r.pieces[i].fill(first, min(first+pieceRows, to), format)
	})
	for _, p := range r.pieces[:count] {
		start := 0
		for _, end := range p.ends {
			if err := send(p.data[start:end]); err != nil {
				return err
			}
			start = end
		}
		if p.err != nil {
			return p.err
		}
	}
	return nil
}

func (p *piece) fill(from, to int, format func(dst []byte, row int) ([]byte, error)) {
	// Pieces share cache lines, so each is written only at the end.
	data, ends := p.data[:0], p.ends[:0]
	var failure error
	for row := from; row < to; row++ {
		grown, err := format(data, row)
		if err != nil {
			failure = err
			break
		}
		data = grown
		ends = append(ends, len(data))
	}
	*p = piece{data, ends, failure}
}
