package index

import (
	"bytes"
	"iter"
	"runtime"
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/indexfile"
	"github.com/gpgo/gpgo/storage/table"
)

// derive returns the index of a reader's rows in [from, to).
func derive(r *table.Reader, key *Key, from, to int, seed uint64) (*indexfile.Image, error) {
	builder := indexfile.NewBuilder(to - from)
	position := int32(from)
	var encoded []byte
	add := func(keys keyRows, rows int) {
		for row := 0; row < rows && keys != nil; row++ {
			if key.Partial && keys[len(keys)-1].IsNull(row) {
				continue
			}
			var leading int
			encoded, leading = keys[:key.Width()].encode(encoded, row)
			builder.Add(shorten(encoded), leading, position+int32(row))
		}
		position += int32(rows)
	}
	err := r.EachInRange(key.Reads, from, to, func(reads *vector.Batch) error { return key.evaluateEach(reads, add) })
	if err != nil {
		return nil, err
	}
	return builder.Finish(seed)
}

// evaluateEach shows add the keys of a batch of Reads, in order. It halves the batch until it finds each
// row whose key is an error, such as a division by zero, and gives nil for that: it was deleted before
// the key was declared, so nobody seeks it.
func (k *Key) evaluateEach(reads *vector.Batch, add func(keys keyRows, rows int)) error {
	keys, err := k.evaluate(reads)
	switch {
	case err == nil:
		add(keys, reads.Rows)
		return nil
	case !isAboutRow(err):
		return err
	case reads.Rows == 1:
		add(nil, 1)
		return nil
	}
	half := vector.NewBatch(len(reads.Columns))
	half.Slice(reads, 0, reads.Rows/2)
	if err := k.evaluateEach(half, add); err != nil {
		return err
	}
	half.Slice(reads, reads.Rows/2, reads.Rows)
	return k.evaluateEach(half, add)
}

// isAboutRow reports whether an error is one that the same row would always raise.
func isAboutRow(err error) bool {
	const dataException, constraintViolation, raised = "22", "23", "P0"
	class := pgerr.From(err).Code[:2]
	return class == dataException || class == constraintViolation || class == raised
}

// openFile returns a reader of the index of a reader's file.
func openFile(r *table.Reader, key *Key) (*table.IndexReader, error) {
	onHeap := *r // so that r itself can stay on its caller's stack
	return r.Space().Index(r.File(), key.ID()).Reader(func(seed uint64) (*indexfile.Image, error) {
		return derive(&onHeap, key, 0, onHeap.Rows(), seed)
	})
}

// Store writes the index of a file whose rows a reader has, unless it is stored or need not be.
func Store(r *table.Reader, file *table.File, key *Key) error {
	if !Lacks(r.Space(), file, key) {
		return nil
	}
	x := r.Space().Index(file, key.ID())
	image, err := derive(r, key, 0, file.Rows, x.Seed())
	if err != nil {
		return err
	}
	return x.Store(image)
}

// Lacks reports whether Store has anything to do.
func Lacks(space *table.Space, file *table.File, key *Key) bool {
	servesItself := key == RowIDKey && isSortedByID(file)
	return space.StoresIndexes(file) && !servesItself && !space.Index(file, key.ID()).IsStored()
}

// Verify compares the stored index of a reader's file, if there is one, with its rows.
func Verify(r *table.Reader, key *Key) error {
	x := r.Space().Index(r.File(), key.ID())
	if !x.IsStored() {
		return nil
	}
	image, err := derive(r, key, 0, r.Rows(), x.Seed())
	if err != nil {
		return err
	}
	return x.Verify(image)
}

// candidatesInFile returns the rows that a file's index lists for the given rows of a probe.
func candidatesInFile(r *table.Reader, p *Probe, rows []int32) (hits []table.Hit, _ error) {
	sought := p.encoded()
	x, err := openFile(r, p.key)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if filter := x.Filter(); filter != nil && !filter.MayHave(sought.hashes[row]) {
			continue
		}
		before := len(hits)
		hits, err = appendHits(hits, x, sought.key(row), row)
		if err == nil && len(hits) == before {
			err = x.NoteMiss()
		}
		if err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(hits, func(hit table.Hit) bool { return int(hit.Position) >= r.Inserted }), nil
}

// appendHits appends the entries whose keys have a prefix, as hits for a row of a probe.
func appendHits(hits []table.Hit, x *table.IndexReader, prefix []byte, row int32) ([]table.Hit, error) {
	for i := x.Head.Seek(prefix); i < x.Head.Blocks; i++ {
		fence := x.Head.Fence(i)
		if bytes.Compare(fence, prefix) > 0 && !bytes.HasPrefix(fence, prefix) {
			break
		}
		block, err := x.Block(i)
		if err != nil {
			return nil, err
		}
		for entry := block.Seek(prefix); entry < block.Entries && block.HasPrefix(entry, prefix); entry++ {
			hits = append(hits, table.Hit{Position: block.Position(entry), Key: row})
		}
	}
	return hits, nil
}

// Files yields those of a manifest's files that may have one of the probe's keys. For a
// few keys it costs some nanoseconds a file, so that a table may have thousands.
func (p *Probe) Files(space *table.Space, m *table.Manifest) iter.Seq[*table.Fragment] {
	const few = 8
	return func(yield func(*table.Fragment) bool) {
		var indexes []*table.IndexFile
		var hashes []uint64
		if len(p.rows) <= few && len(m.Files) > few {
			indexes = m.Indexes(space, p.key.ID())
			for _, row := range p.rows {
				hashes = append(hashes, p.encoded().hashes[row])
			}
			touchFilters(indexes, hashes)
		}
		for i, f := range m.Files {
			if indexes != nil {
				if filter := indexes[i].Filter(); filter != nil && !slices.ContainsFunc(hashes, filter.MayHave) {
					continue
				}
			}
			if !p.Misses(f.File()) && !yield(f) {
				return
			}
		}
	}
}

// touchFilters brings into the processor's cache what testing the filters will read.
func touchFilters(indexes []*table.IndexFile, hashes []uint64) {
	var loaded uint32
	for _, hash := range hashes {
		for _, x := range indexes {
			if filter := x.Filter(); filter != nil {
				loaded += filter.Touch(hash)
			}
		}
	}
	runtime.KeepAlive(loaded)
}
