package spill

import (
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/disk"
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

// smallDisk has a fixed amount of space for the files of one directory.
type smallDisk struct {
	*vfs.MemFS
	space int64
}

func (d smallDisk) GetDiskUsage(path string) (vfs.DiskUsage, error) {
	names, err := d.List(path)
	free := d.space
	for _, name := range names {
		info, err := d.Stat(d.PathJoin(path, name))
		if err != nil {
			return vfs.DiskUsage{}, err
		}
		free -= info.Size()
	}
	return vfs.DiskUsage{AvailBytes: uint64(free)}, err
}

func TestAllFilesTakeHalfOfTheFreeSpace(t *testing.T) {
	const free = 4 << 20
	dir, err := OpenDir(smallDisk{vfs.NewMem(), disk.Margin + free}, "/spill")
	must(t, err)
	batch := &vector.Batch{Rows: 1000, Columns: []*vector.Vector{{Words: make([]int64, 1000)}}}
	fill := func() *File {
		f, err := dir.NewUser().Create()
		for err == nil {
			err = f.Write(batch)
		}
		if !pgerr.Is(err, pgerr.DiskFull) {
			t.Fatal(err)
		}
		return f
	}
	first, second := fill(), fill()
	if first.Size() > free/2 || first.Size() < free*49/100 || second.Size() > 0 {
		t.Errorf("the files have %d and %d bytes", first.Size(), second.Size())
	}
	must(t, first.Close())
	if third := fill(); third.Size() != first.Size() {
		t.Errorf("the freed space took %d bytes", third.Size())
	}
}
