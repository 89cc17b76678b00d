package file

import (
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/spill"
)

// maxPartitions is the most folders that one statement writes.
const maxPartitions = 100_000

// spool sorts rows into partitions and keeps their order within each. What does not fit its memory goes to one temporary file.
type spool struct {
	*Sink
	// keys are the columns of the folders. Without any there is one partition, even if it is empty.
	keys       []int
	partitions []*partition
	byKey      map[string]*partition
	// waitingBytes is the size of the rows that are in memory.
	waitingBytes int64
	file         *spill.File
	spilled      int

	key       []byte
	keyFormat types.Format
}

type partition struct {
	folder string
	// spilled has the numbers of its batches in the file. waiting, which may be nil, follows them.
	spilled []int
	waiting *vector.Batch
	// rows are its own in the batch that is being added.
	rows []int32
}

func newSpool(sink *Sink, keys []int) *spool {
	s := &spool{Sink: sink, keys: keys, byKey: map[string]*partition{}, keyFormat: *sink.Format}
	s.keyFormat.DateStyle = datetime.DateStyle{} // ISO's, which every reader takes
	if keys == nil {
		s.partitions = []*partition{{}}
		s.byKey[""] = s.partitions[0]
	}
	return s
}

// partitionOf returns that of a row, which it adds if it is new.
func (s *spool) partitionOf(b *vector.Batch, row int) (*partition, error) {
	var buffer [32]byte
	s.key = s.key[:0]
	for _, at := range s.keys {
		if value := b.Columns[at].Value(row, buffer[:]); !value.Null {
			s.key = s.Fields[at].Type.Print(append(s.key, '='), value, &s.keyFormat)
		}
		s.key = append(s.key, 0) // which no text holds
	}
	if p := s.byKey[string(s.key)]; p != nil {
		return p, nil
	}
	if len(s.partitions) == maxPartitions {
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "one statement may write at most %d partitions", maxPartitions)
	}
	p := new(partition)
	for _, at := range s.keys {
		var text []byte
		if value := b.Columns[at].Value(row, buffer[:]); !value.Null {
			text = s.Fields[at].Type.Print([]byte{}, value, &s.keyFormat)
		}
		p.folder += dataset.HiveFolder(s.Fields[at].Name, text) + "/"
	}
	s.byKey[string(s.key)] = p
	s.partitions = append(s.partitions, p)
	return p, nil
}

// add keeps some columns of a batch, by the keys among all of them.
func (s *spool) add(all, kept *vector.Batch) error {
	var touched []*partition
	for row := range all.Rows {
		p, err := s.partitionOf(all, row)
		if err != nil {
			return err
		}
		if p.rows == nil {
			touched = append(touched, p)
		}
		p.rows = append(p.rows, int32(row))
	}
	for _, p := range touched {
		if p.waiting == nil {
			p.waiting = vector.NewBatch(len(kept.Columns))
		} else {
			s.waitingBytes -= p.waiting.Size()
		}
		p.waiting.Append(kept, p.rows)
		p.rows = nil
		s.waitingBytes += p.waiting.Size()
		if p.waiting.Rows < vector.BatchRows && p.waiting.Size() < vector.BatchBytes {
			continue
		}
		if err := s.spill(p); err != nil {
			return err
		}
	}
	const maxWaitingBytes = 64 << 20
	if s.waitingBytes < min(s.Memory.Limit()/memoryShare, maxWaitingBytes) {
		return nil
	}
	for _, p := range s.partitions {
		if err := s.spill(p); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) spill(p *partition) (err error) {
	if p.waiting == nil {
		return nil
	}
	if s.file == nil {
		if s.file, err = s.Spill.Create(); err != nil {
			return err
		}
	}
	if err := s.file.Write(p.waiting); err != nil {
		return err
	}
	p.spilled = append(p.spilled, s.spilled)
	s.spilled++
	s.waitingBytes -= p.waiting.Size()
	p.waiting = nil
	return nil
}

// each shows visit a partition's rows.
func (s *spool) each(p *partition, visit func(*vector.Batch) error) error {
	reader := s.file.Reader()
	for _, number := range p.spilled {
		b, err := reader.Batch(number)
		if err == nil {
			err = visit(b)
		}
		if err != nil {
			return err
		}
	}
	if p.waiting == nil {
		return nil
	}
	return visit(p.waiting)
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // start-up removes it if this cannot
	}
}
