package executor

import (
	"cmp"
	"slices"

	"github.com/gpgo/gpgo/executor/hashtable"
	"github.com/gpgo/gpgo/optimizer/plan"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/spill"
)

// keyPageBytes is about how much of a keyFile one search reads.
const keyPageBytes = 4 << 10

// keyFile is a set of keys on disk, for an operator that must answer each batch
// before it sees the next, and so cannot partition its input. A row is a hash and
// then the keys, in key form. Rows are sorted by hash, and memory holds only the
// last hash of each page. Any number of goroutines may search it.
type keyFile struct {
	store      *rowStore
	lastHashes []int64
}

func byHash(keys int) ordering {
	o := orderingByPosition(1 + keys)
	o.thenBy(0, types.Int8, ascending)
	return o
}

// newKeyFile stores an input whose columns are keys of the given types.
func (w *worker) newKeyFile(n plan.Node, input operator, keyTypes []types.T) (*keyFile, error) {
	keyers := hashtable.NewKeyers(keyTypes)
	var hasher hashtable.Hasher
	var hashes vector.Vector
	hashed := &mapped{input, func(b *vector.Batch) (*vector.Batch, error) {
		keys := keyers.Keys(b.Columns)
		hashes.Reset(vector.Word, b.Rows)
		for i, hash := range hasher.Hash(keys, 0, b.Rows) {
			hashes.Words[i] = int64(hash)
		}
		return &vector.Batch{Rows: b.Rows, Columns: append([]*vector.Vector{&hashes}, keys...)}, nil
	}}
	s := w.newSorter(n, byHash(len(keyTypes)))
	defer s.close()
	sorted, err := s.sorted(hashed)
	if err != nil {
		return nil, err
	}
	return w.writeKeyFile(n, sorted)
}

func (w *worker) writeKeyFile(n plan.Node, sorted operator) (*keyFile, error) {
	f := &keyFile{store: w.newSpillFile(n)}
	err := drain(rebatched(sorted, keyPageBytes), func(page *vector.Batch) error {
		f.lastHashes = append(f.lastHashes, page.Columns[0].Words[page.Rows-1])
		return f.store.write(page)
	})
	if err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *keyFile) close() {
	if f != nil {
		f.store.close()
	}
}

// keySearch looks for keys in keyFiles. It belongs to one goroutine.
type keySearch struct {
	hasher  hashtable.Hasher
	rows    []int32
	order   []logical.SortKey
	file    *keyFile
	scanner *spill.Reader
}

// mark sets found for each row whose keys are in one of the files. NULL equals NULL.
func (s *keySearch) mark(found []bool, keys []*vector.Vector, files ...*keyFile) error {
	hashes := s.hasher.Hash(keys, 0, len(found))
	s.order = slices.Grow(s.order[:0], len(keys))[:len(keys)]
	// In the files' order, no page is read twice.
	s.rows = vector.Sequence(s.rows, len(found))
	slices.SortFunc(s.rows, func(a, b int32) int { return cmp.Compare(int64(hashes[a]), int64(hashes[b])) })
	for _, file := range files {
		for _, row := range s.rows {
			if found[row] {
				continue
			}
			has, err := s.has(file, int64(hashes[row]), keys, int(row))
			if err != nil {
				return err
			}
			found[row] = has
		}
	}
	return nil
}

func (s *keySearch) has(file *keyFile, hash int64, keys []*vector.Vector, row int) (bool, error) {
	first, _ := slices.BinarySearch(file.lastHashes, hash)
	for number := first; number < len(file.lastHashes); number++ {
		if s.file != file {
			s.file = file
			s.scanner = file.store.file.Reader()
		}
		page, err := s.scanner.Batch(number)
		if err != nil {
			return false, err
		}
		hashes := page.Columns[0].Words
		at, _ := slices.BinarySearch(hashes, hash)
		for ; at < len(hashes) && hashes[at] == hash; at++ {
			if compareRows(s.order, keys, row, page.Columns[1:], at) == 0 {
				return true, nil
			}
		}
		if at < len(hashes) {
			break
		}
	}
	return false, nil
}
