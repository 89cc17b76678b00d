package opentable

import (
	"cmp"
	"context"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/gpgo/gpgo/format/hudi"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/objstore"
)

// hudiTable is a table while its files are being listed.
type hudiTable struct {
	*folder
	properties hudi.Properties
	timeline   *hudi.Timeline
	// commits has the active ones, by their times.
	commits map[string]*hudi.Commit
}

// Hudi lists the base files of the table in a folder. Its meta fields, if it has any, are its last columns.
func Hudi(ctx context.Context, r Request) (_ *dataset.Table, err error) {
	t := &hudiTable{commits: map[string]*hudi.Commit{}}
	if t.folder, err = newFolder(r.Access, r.Location); err != nil {
		return nil, err
	}
	t.properties, err = parse(ctx, t.folder, t.name+hudi.PropertiesFile, hudi.ParseProperties)
	if pgerr.Is(err, pgerr.UndefinedFile) {
		return nil, t.errNoTable("Hudi", "file "+hudi.PropertiesFile)
	}
	if err != nil {
		return nil, err
	}
	if err := t.properties.Check(); err != nil {
		return nil, err
	}
	names, err := t.names(ctx, t.properties.TimelineFolder())
	if err != nil {
		return nil, err
	}
	t.timeline = hudi.NewTimeline(names)
	upTo, err := t.choose(r)
	if err != nil {
		return nil, err
	}
	if err := t.readCommits(ctx, upTo); err != nil {
		return nil, err
	}
	table := new(dataset.Table)
	if table.Columns, err = t.columns(upTo); err != nil || len(upTo) == 0 {
		return table, err
	}
	table.Files, err = t.files(ctx, upTo, table.Columns, r)
	return table, err
}

// choose returns the instants up to the requested one.
func (t *hudiTable) choose(r Request) ([]hudi.Instant, error) {
	all, last := t.timeline.Completed, r.Snapshot
	if !r.AsOf.IsZero() {
		last = keyed.Instant(r.AsOf.UnixMilli()).String()
	}
	if last == "" {
		return all, nil
	}
	n := sort.Search(len(all), func(i int) bool { return all[i].Time > last })
	if n == 0 || r.Snapshot != "" && all[n-1].Time != last {
		return nil, r.errNoVersion()
	}
	return all[:n], nil
}

// readCommits reads all that are active, since even later ones tell which files an instant had.
func (t *hudiTable) readCommits(ctx context.Context, upTo []hudi.Instant) error {
	commits, err := inParallel(t.timeline.Completed, func(i hudi.Instant) (*hudi.Commit, error) {
		commit, err := parse(ctx, t.folder, t.name+t.properties.TimelineFolder()+i.File, hudi.ParseCommit)
		if pgerr.Is(err, pgerr.UndefinedFile) && i.Time < upTo[len(upTo)-1].Time { // it has just been archived
			return new(hudi.Commit), nil
		}
		return commit, err
	})
	for i, instant := range t.timeline.Completed {
		t.commits[instant.Time] = commits[i]
	}
	return err
}

// columns returns those of the last instant that has any.
func (t *hudiTable) columns(instants []hudi.Instant) ([]parquet.Declared, error) {
	schema := t.properties["hoodie.table.create.schema"]
	for _, instant := range slices.Backward(instants) {
		extra := t.commits[instant.Time].Extra
		if extra["latest_schema"] != "" {
			return nil, pgerr.Unsupported("a Hudi table with schema evolution on read")
		}
		if strings.HasPrefix(extra["schema"], "{") {
			schema = extra["schema"]
			break
		}
	}
	if schema == "" {
		return nil, t.errNoTable("Hudi", "commit with a schema")
	}
	columns, err := hudi.ParseSchema(schema)
	columns = slices.DeleteFunc(columns, func(c parquet.Declared) bool { return catalog.IsMetaField(c.Name) })
	for _, f := range catalog.MetaFields {
		columns = append(columns, parquet.Declared{Name: f.Name, StoredNames: []string{f.Name}, Scalar: types.Text})
	}
	return columns, dataset.InFile(t.name, err)
}

func (t *hudiTable) files(ctx context.Context, upTo []hudi.Instant, columns []parquet.Declared, r Request) (listed []*dataset.Listed, _ error) {
	all, sizes, err := t.baseFiles(ctx)
	if err != nil {
		return nil, err
	}
	time := upTo[len(upTo)-1].Time
	files := t.timeline.FilesAt(time, all, t.commits)
	if group, isWhole := t.verify(time, files); !isWhole {
		err := pgerr.New(pgerr.UndefinedFile, `the table at "%s" lacks a file of instant %s`, r.Location, time)
		return nil, err.Detail(`File group %s of partition "%s" has been cleaned away or lost.`, group.ID, group.Partition)
	}
	for _, f := range files {
		if f.Format != "parquet" {
			return nil, pgerr.Unsupported("a Hudi table with files in the format %s", strings.ToUpper(f.Format))
		}
		texts := t.properties.PartitionTexts(f.Partition)
		listed = append(listed, &dataset.Listed{
			Input: t.input(t.name+f.Path(), sizes[f]), Rows: guessRows(sizes[f]),
			Stats: func(column int) parquet.Stats { return partitionStats(texts, &columns[column]) },
		})
	}
	return listed, nil
}

// baseFiles returns all versions of those in the table's partitions.
func (t *hudiTable) baseFiles(ctx context.Context) (all []hudi.BaseFile, sizes map[hudi.BaseFile]int64, _ error) {
	objects, err := objstore.Walk(ctx, t.store, t.key, hudi.MetaFolder)
	var nested []string
	for _, o := range objects {
		if folder, isTable := strings.CutSuffix(o.Key, "/"+hudi.PropertiesFile); isTable {
			nested = append(nested, folder+"/")
		}
	}
	isStray := t.strays()
	sizes = map[hudi.BaseFile]int64{}
	for _, o := range objects {
		name := strings.TrimPrefix(o.Key, t.key)
		if slices.ContainsFunc(nested, func(folder string) bool { return strings.HasPrefix(o.Key, folder) }) {
			continue
		}
		if hudi.IsLogFile(name) {
			return nil, nil, pgerr.Unsupported("a merge-on-read Hudi table with log files")
		}
		if f, ok := hudi.ParseBaseFile(name); ok && !isStray(f) {
			all = append(all, f)
			sizes[f] = o.Size
		}
	}
	return all, sizes, err
}

// strays returns a test for the files that their commit does not name, which a task's lost attempt leaves.
func (t *hudiTable) strays() func(hudi.BaseFile) bool {
	isNamed := map[string]bool{}
	for _, commit := range t.commits {
		for _, written := range commit.Written {
			for _, w := range written {
				isNamed[path.Base(w.Path)] = true
			}
		}
	}
	return func(f hudi.BaseFile) bool {
		commit := t.commits[f.Time]
		return commit != nil && len(commit.Written) > 0 && !isNamed[f.Name()]
	}
}

// verify compares the files that were found for a time with what the commits say. It returns a group that lacks its file.
func (t *hudiTable) verify(time string, files []hudi.BaseFile) (_ hudi.Group, isWhole bool) {
	// needed has the least time that each group's file must have.
	needed := map[hudi.Group]string{}
	isYounger := map[hudi.Group]bool{}
	for _, instant := range t.timeline.Completed {
		commit := t.commits[instant.Time]
		for partition, written := range commit.Written {
			for _, w := range written {
				group := hudi.Group{Partition: partition, ID: w.ID}
				switch {
				case w.Path == "":
				case instant.Time <= time:
					needed[group] = instant.Time
				case w.Previous == hudi.NoPrevious || w.Previous == "":
					isYounger[group] = true
				case w.Previous <= time:
					needed[group] = w.Previous
				}
			}
		}
		for partition, ids := range commit.Replaced {
			for _, id := range ids {
				group := hudi.Group{Partition: partition, ID: id}
				if instant.Time <= time {
					delete(needed, group)
				} else if !isYounger[group] {
					needed[group] = cmp.Or(needed[group], "0")
				}
			}
		}
	}
	for _, f := range files {
		if f.Time >= needed[f.Group] {
			delete(needed, f.Group)
		}
	}
	for group := range needed {
		return group, false
	}
	return hudi.Group{}, true
}

// partitionStats bounds a column of a type that Hudi prints in only one way.
func partitionStats(texts map[string]string, column *parquet.Declared) parquet.Stats {
	text, has := texts[column.Name]
	t := column.Type()
	if !has || !slices.ContainsFunc([]types.T{types.Int4, types.Int8, types.Bool, types.Date, types.Text}, t.Is) {
		return noStats
	}
	format := types.DefaultFormat()
	value, err := t.Input(nil, []byte(text), format)
	if err != nil || t.Is(types.Date) && string(t.Print(nil, value, format)) != text {
		return noStats
	}
	return parquet.Stats{Min: value, Max: value}
}
