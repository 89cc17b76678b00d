package opentable

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/deletion"
	"github.com/gpgo/gpgo/format/delta"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const deltaLog = "_delta_log/"

// Delta lists the files of the table in a folder.
func Delta(ctx context.Context, r Request) (*dataset.Table, error) {
	f, err := newFolder(r.Access, r.Location)
	if err != nil {
		return nil, err
	}
	names, err := f.names(ctx, deltaLog)
	if err != nil {
		return nil, err
	}
	log := delta.NewLog(names)
	if log.Newest() < 0 {
		return nil, f.errNoTable("Delta", "commit in _delta_log")
	}
	version, err := f.deltaVersion(ctx, log, r)
	if err != nil {
		return nil, err
	}
	names, isWhole := log.FilesFor(version)
	if !isWhole && version == log.Newest() {
		return nil, pgerr.New(pgerr.DataCorrupted, `the log of the table at "%s" has a gap`, f.name)
	}
	if !isWhole {
		return nil, r.errNoVersion()
	}
	actions, err := inParallel(names, func(name string) ([]delta.Action, error) { return f.deltaActions(ctx, f.name+deltaLog+name) })
	if err != nil {
		return nil, err
	}
	var state delta.State
	for _, a := range slices.Concat(actions...) {
		state.Apply(a)
	}
	if err := state.Check(); err != nil {
		return nil, dataset.InFile(f.name, err)
	}
	table := new(dataset.Table)
	if table.Columns, err = state.Metadata.Columns(); err != nil {
		return nil, err
	}
	for _, file := range state.Files() {
		listed, err := f.deltaFile(file, table.Columns, state.Metadata.PartitionColumns)
		if err != nil {
			return nil, dataset.InFile(file.Location(f.name), err)
		}
		table.Files = append(table.Files, listed)
	}
	return table, nil
}

func (f *folder) deltaVersion(ctx context.Context, log *delta.Log, r Request) (int64, error) {
	if r.Snapshot != "" {
		version, err := strconv.ParseInt(r.Snapshot, 10, 64)
		if err != nil {
			return 0, r.errNoVersion().Hint("A snapshot of a Delta table is the number of a version.")
		}
		return version, nil
	}
	version := log.Newest()
	for ; !r.AsOf.IsZero(); version-- {
		if log.Commits[version] == "" {
			return 0, r.errNoVersion()
		}
		actions, err := parse(ctx, f, f.name+deltaLog+log.Commits[version], delta.ParseActions)
		if err != nil {
			return 0, err
		}
		committed, hasTime := delta.TimeOf(actions)
		if !hasTime {
			return 0, pgerr.Unsupported("as_of in a Delta table whose commits have no times").Hint("Give the version as the option snapshot.")
		}
		if !committed.After(r.AsOf) {
			break
		}
	}
	return version, nil
}

// deltaActions reads a file of the log, with its sidecars.
func (f *folder) deltaActions(ctx context.Context, location string) (actions []delta.Action, err error) {
	addCheckpoint := func(in *io.SectionReader) error {
		more, err := delta.ReadCheckpoint(in)
		actions = append(actions, more...)
		return err
	}
	if strings.HasSuffix(location, ".json") {
		actions, err = parse(ctx, f, location, delta.ParseActions)
	} else {
		err = f.withSection(ctx, location, addCheckpoint)
	}
	for _, a := range actions {
		if a.Sidecar != nil && err == nil {
			err = f.withSection(ctx, a.Sidecar.Location(f.name+deltaLog+"_sidecars/"), addCheckpoint)
		}
	}
	return actions, err
}

func (f *folder) deltaFile(file *delta.File, columns []parquet.Declared, partitionColumns []string) (*dataset.Listed, error) {
	statistics := file.Statistics()
	listed := &dataset.Listed{Input: f.input(file.Location(f.name), file.Size), Rows: cmp.Or(statistics.Rows, guessRows(file.Size))}
	listed.Stats = func(column int) parquet.Stats { return statistics.Of(&columns[column]) }
	for i := range columns {
		if !slices.ContainsFunc(partitionColumns, func(name string) bool { return strings.EqualFold(name, columns[i].Name) }) {
			continue
		}
		value, err := file.Partition(&columns[i])
		if err != nil {
			return nil, err
		}
		lazymap.Set(&listed.Partition, i, value)
	}
	if v := file.Vector; v != nil {
		listed.Deleted = func(ctx context.Context, _ dataset.OpenFile) (*roaring.Bitmap, error) {
			if v.IsInline() {
				return v.Inline()
			}
			location, err := v.Location(f.name)
			if err != nil {
				return nil, err
			}
			const afterVersionByte = 1
			return f.deletionVector(ctx, location, cmp.Or(v.Offset, afterVersionByte), v.Size+deletion.Framing, v.Rows)
		}
	}
	return listed, nil
}

// guessRows is for a file of which only the size is known.
func guessRows(size int64) int64 {
	const bytesPerRow = 40
	return size/bytesPerRow + 1
}
