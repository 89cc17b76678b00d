package modify

import (
	"github.com/gpgo/gpgo/internal/memory"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/spill"
)

// output keeps the rows that an operator yields until it has finished: in memory
// while the budget allows, and the rest in a file.
type output struct {
	memory  memory.Reservation
	batches []*vector.Batch
	dir     *spill.Dir
	file    *spill.File
	reader  *spill.Reader
}

func (o *output) init(env Env) {
	o.memory.Budget = env.Memory
	o.dir = env.Statement.txn.SpillDir()
}

func (o *output) add(b *vector.Batch) (err error) {
	if o.file == nil {
		if kept := b.Clone(); o.memory.Resize(o.memory.Bytes() + kept.Size()) {
			o.batches = append(o.batches, kept)
			return nil
		}
		if o.file, err = o.dir.Create(); err != nil {
			return err
		}
		o.reader = o.file.Reader()
	}
	return o.file.Write(b)
}

func (o *output) next() (b *vector.Batch, _ error) {
	if len(o.batches) > 0 {
		b, o.batches = o.batches[0], o.batches[1:]
	} else if o.file != nil {
		return o.reader.Next()
	}
	return b, nil
}

// close leaves it empty.
func (o *output) close() error {
	file := o.file
	o.memory.Release()
	o.batches, o.file, o.reader = nil, nil, nil
	if file == nil {
		return nil
	}
	return file.Close()
}
