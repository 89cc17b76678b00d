package spill

import (
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFile(t *testing.T) {
	fs := vfs.NewMem()
	dir, err := OpenDir(fs, "/spill")
	must(t, err)
	f, err := dir.Create()
	must(t, err)
	words := []int64{3, 1, 4}
	must(t, f.Write(&vector.Batch{Rows: 3, Columns: []*vector.Vector{{Words: words}}}))

	r := f.Reader()
	b, err := r.Next()
	must(t, err)
	if !slices.Equal(b.Columns[0].Words, words) {
		t.Errorf("read %v", b.Columns[0].Words)
	}
	if b, err := r.Next(); b != nil || err != nil {
		t.Errorf("the end gave %v, %v", b, err)
	}

	data, err := fs.UnsafeGetFileDataBuffer(f.path)
	must(t, err)
	data[len(data)-1]++
	if _, err := f.Reader().Next(); !pgerr.Is(err, pgerr.DataCorrupted) {
		t.Errorf("damage gave %v", err)
	}

	_, err = OpenDir(fs, "/spill")
	must(t, err)
	if names, _ := fs.List("/spill"); len(names) > 0 {
		t.Errorf("start-up left %v", names)
	}
}
