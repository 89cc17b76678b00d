package index

import (
	"log/slog"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/internal/warnings"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/table"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newSpace(t *testing.T) *table.Space {
	dir := datadir.Dir{FS: vfs.NewMem(), Path: "/db"}
	must(t, dir.FS.MkdirAll(dir.Join(datadir.Data), 0o700))
	columnCache, err := cache.New(1 << 20)
	must(t, err)
	t.Cleanup(columnCache.Close)
	return table.NewSpace(table.Config{
		Limits:   table.Limits{FileRows: 100, FileBytes: 1 << 20, BufferBytes: 1 << 20},
		Dir:      dir,
		Cache:    columnCache,
		Warnings: &warnings.Log{Logger: slog.New(slog.DiscardHandler)},
		Segments: 1,
	})
}

// collidingKeys returns two keys with one hash, the lesser first.
func collidingKeys() (a, b int64) {
	seen := map[uint32]int64{}
	for ; ; b++ {
		hash := keyRows{&vector.Vector{Words: []int64{b}}}.hashes()[0]
		if a, found := seen[hash]; found {
			return a, b
		}
		seen[hash] = b
	}
}

func TestCollidingKeysAreToldApart(t *testing.T) {
	def := &catalog.Table{Columns: []catalog.Column{{ID: 1, Type: types.Int8}}}
	probe := func(keys ...int64) *Probe { return NewProbe(ColumnKey(def, 1), []*vector.Vector{{Words: keys}}, nil) }
	a, b := collidingKeys()

	space := newSpace(t)
	writer := table.Writer{Space: space, Buffer: new(table.Buffer), Uncommitted: true}
	defer writer.Close(false)
	// Falling keys, so that the file's order does not serve as the index.
	must(t, writer.Insert(def, &vector.Batch{Rows: 2, Columns: []*vector.Vector{{Words: []int64{b, a}}}}, []int64{1, 2}, 1))
	inMemory := space.Reader(def, writer.Fragments()[0], table.Future)
	files, err := writer.FinishAsFiles()
	must(t, err)
	inFile := space.Reader(def, files[0], table.Future)

	for where, r := range map[string]*table.Reader{"a memtable": &inMemory, "a file": &inFile} {
		hits, err := Find(r, probe(a), table.Future)
		must(t, err)
		if !slices.Equal(Positions(hits), []int32{1}) {
			t.Errorf("in %s, key %d has the rows %v", where, a, hits)
		}
	}
	if earlier := probe(a, b).Repeats(); earlier != nil {
		t.Errorf("%d counts as a repeat of %d", b, a)
	}
}
