package lake

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/iceberg"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/table"
)

const (
	dataFileFormat = dataFolder + ownPrefix + "%d-%d-%d-"
	// positionsKey is the note in a data file's footer that has the positions of its rows in their fragment.
	positionsKey = "gpgo.positions"
	// maxRuns is how often a memtable's new rows get files of their own, before all its rows are written together.
	maxRuns = 8
)

// mirroredFragment is the files that have a fragment's first rows.
type mirroredFragment struct {
	rows  int
	files []*dataFile
	// seen has deleted rows that have been dealt with. It need not have them all.
	seen table.Bitmap
}

// dataFile has those of a fragment's rows in [from, to) that were live when it was written, and are in its partition.
type dataFile struct {
	*iceberg.Entry
	from, to int
	// positions are theirs in the fragment. They are nil until they are needed.
	positions *roaring.Bitmap
	// deleted has the numbers of the file's rows that some delete file has.
	deleted *roaring.Bitmap
}

type deleteFile struct {
	*iceberg.Entry
	positions iceberg.Positions
}

func (m *icebergMirror) fragment(id uint64) *mirroredFragment {
	if m.fragments[id] == nil {
		m.fragments[id] = new(mirroredFragment)
	}
	return m.fragments[id]
}

// isWorthMerging reports whether a fragment has grown so often that its small files should be rewritten as one run.
func (m *mirroredFragment) isWorthMerging(f *fragment) bool {
	if f.Inserted == m.rows {
		return false
	}
	runs := slices.CompactFunc(slices.Clone(m.files), func(a, b *dataFile) bool { return a.from == b.from })
	return len(runs) >= maxRuns
}

func (m *mirroredFragment) liveRows() (rows int) {
	for _, file := range m.files {
		rows += int(file.Rows) - int(file.deleted.GetCardinality())
	}
	return rows
}

// writeFiles writes the data and delete files that the mirror lacks.
func (c *icebergChange) writeFiles(ctx context.Context) error {
	for _, f := range c.export.fragments {
		known := c.fragment(f.id())
		if err := c.findDeletes(ctx, f, known); err != nil {
			return err
		}
		if err := c.addRows(ctx, f, known); err != nil {
			return err
		}
	}
	return c.writeDeletes(ctx)
}

// findDeletes notes the rows that a fragment has lost since the mirror last had it, and removes the files that have none left.
func (c *icebergChange) findDeletes(ctx context.Context, f *fragment, known *mirroredFragment) error {
	// Rows are never undeleted, so the same count means the same rows.
	mirroredDeletes := known.rows - known.liveRows()
	if _, ever := f.Fragment.Counts(); ever == mirroredDeletes {
		return nil
	}
	deleted := f.deleted(known.rows)
	if deleted.Count() == mirroredDeletes {
		return nil
	}
	fresh := roaring.New()
	for _, position := range deleted.Without(known.seen) {
		fresh.Add(uint32(position))
	}
	known.seen = deleted
	for _, file := range known.files {
		if err := c.loadPositions(ctx, file); err != nil {
			return err
		}
		rows := roaring.New()
		for _, position := range roaring.And(fresh, file.positions).ToArray() {
			row := uint32(file.positions.Rank(position) - 1)
			if file.deleted.CheckedAdd(row) {
				rows.Add(row)
			}
		}
		if int64(file.deleted.GetCardinality()) == file.Rows {
			c.removed[file.Entry] = true
		} else if !rows.IsEmpty() {
			c.newDeletes[file] = rows
		}
	}
	known.files = slices.DeleteFunc(known.files, func(file *dataFile) bool { return c.removed[file.Entry] })
	return nil
}

func (c *icebergChange) loadPositions(ctx context.Context, file *dataFile) error {
	if file.positions != nil {
		return nil
	}
	file.positions = roaring.New()
	if file.Rows == int64(file.to-file.from) {
		file.positions.AddRange(uint64(file.from), uint64(file.to))
		return nil
	}
	return c.location.withSection(ctx, c.location.nameOf(file.Path), func(in *io.SectionReader) error {
		footer, err := parquet.Open(in)
		if err != nil {
			return err
		}
		if _, err := file.positions.FromBase64(footer.Note(positionsKey)); err != nil || int64(file.positions.GetCardinality()) != file.Rows {
			return pgerr.New(pgerr.DataCorrupted, "it does not say which rows it has")
		}
		return nil
	})
}

// addRows writes a fragment's new rows.
func (c *icebergChange) addRows(ctx context.Context, f *fragment, known *mirroredFragment) error {
	parts, err := c.partition(ctx, f, f.liveFrom(known.rows))
	if err != nil {
		return err
	}
	for _, part := range parts {
		file := &dataFile{from: known.rows, to: f.Inserted, positions: roaring.New(), deleted: roaring.New()}
		file.positions.AddMany(sliceutil.Map(part.rows, func(row int32) uint32 { return uint32(row) }))
		file.positions.RunOptimize()
		name := fmt.Sprintf(dataFileFormat, f.id(), file.from, file.to) + randomName() + ".parquet"
		file.Entry = c.add(iceberg.Data, name, part.spec, part.values)
		file.Rows = int64(len(part.rows))

		summaries := map[int]*iceberg.Summary{}
		for i, column := range c.columns {
			if !column.output.Type.IsArray() {
				summaries[i] = iceberg.NewSummary(column.output.Stored())
			}
		}
		file.Size, err = c.write(ctx, parquetFile{
			name: name, fragment: f, rows: part.rows, columns: c.columns,
			notes: map[string]string{positionsKey: pgerr.Must(file.positions.ToBase64())},
			observe: func(b *vector.Batch) {
				for i, summary := range summaries {
					summary.Add(b.Columns[i])
				}
			},
		})
		if err != nil {
			return err
		}
		for i, summary := range summaries {
			lazymap.Set(&file.Metrics, c.columns[i].output.ID, summary.Metrics())
		}
		known.files = append(known.files, file)
	}
	known.rows = f.Inserted
	return nil
}

// add returns the entry of a new file.
func (c *icebergChange) add(content iceberg.Content, name string, spec int, partition []types.Value) *iceberg.Entry {
	e := &iceberg.Entry{
		Status: iceberg.Added, SnapshotID: c.snapshot.ID, Sequence: c.snapshot.Sequence,
		Content: content, Path: c.location.locate(name), Format: "PARQUET", SpecID: spec, Partition: partition,
	}
	c.added = append(c.added, e)
	return e
}

// writeDeletes gives each partition that has lost rows one more file, and removes those whose data files have all gone.
func (c *icebergChange) writeDeletes(ctx context.Context) error {
	for e := range c.removed {
		for _, file := range c.deletes[e.PartitionKey()] {
			delete(file.positions, e.Path)
		}
	}
	for key, files := range c.deletes {
		emptied, left := sliceutil.Partition(files, func(file *deleteFile) bool { return len(file.positions) == 0 })
		for _, file := range emptied {
			c.removed[file.Entry] = true
		}
		c.deletes[key] = left
	}
	byPartition := map[string][]*dataFile{}
	for file := range c.newDeletes {
		byPartition[file.PartitionKey()] = append(byPartition[file.PartitionKey()], file)
	}
	for key, files := range byPartition {
		if err := c.writeDeleteFile(ctx, key, files); err != nil {
			return err
		}
	}
	return nil
}

// writeDeleteFile merges in the partition's newest delete files while they have less than twice its rows. As in
// size-tiered compaction, the files stay few, and no delete is rewritten often.
func (c *icebergChange) writeDeleteFile(ctx context.Context, partition string, from []*dataFile) (err error) {
	file := &deleteFile{positions: iceberg.Positions{}}
	for _, data := range from {
		file.positions[data.Path] = c.newDeletes[data]
	}
	older := c.deletes[partition]
	for len(older) > 0 {
		last := older[len(older)-1]
		if last.positions.Count() >= 2*file.positions.Count() {
			break
		}
		older = older[:len(older)-1]
		c.removed[last.Entry] = true
		for path, rows := range last.positions {
			file.positions.Add(path, rows)
		}
	}
	c.deletes[partition] = append(older, file)

	name := dataFolder + ownPrefix + "deletes-" + randomName() + ".parquet"
	file.Entry = c.add(iceberg.PositionDeletes, name, from[0].SpecID, from[0].Partition)
	file.Rows = file.positions.Count()
	file.Size, err = c.location.stream(ctx, name, func(out io.Writer) (err error) {
		file.Metrics, err = iceberg.WritePositions(out, file.positions)
		return err
	})
	return err
}
