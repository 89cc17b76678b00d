package lake

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gpgo/gpgo/format/hudi"
	"github.com/gpgo/gpgo/sql/keyed"
	"github.com/gpgo/gpgo/storage/objstore"
)

// A Hudi mirror is a copy-on-write table of version 6. A fragment's rows in one partition are a file group:
//
//	PARTITION/gpgo-FRAGMENT-RANDOM_0-ROWS-LIVE_INSTANT.parquet
//
// ROWS and LIVE count the whole fragment's, so they tell whether it has changed. Instants are not
// numbered, so the versions that keep other servers out are files of their own, which hold only a token.
const (
	groupFormat   = ownPrefix + "%d-"
	tokenFormat   = "0-%d-%d"
	versionFolder = hudi.MetaFolder + ".aux/"
	versionFormat = versionFolder + ownPrefix + "%d"
)

// hudiMirror is what its location had when it was last listed.
type hudiMirror struct {
	// commits keeps those that have been read, by their times.
	commits map[string]*hudi.Commit

	versions []int // rising
	token    string
	timeline *hudi.Timeline
	files    []hudi.BaseFile
	// markers has the partitions that are marked as such.
	markers    map[string]bool
	unfinished []string
	properties []byte

	// garbage is to be removed in order.
	garbage []string
}

func (m *hudiMirror) publish(ctx context.Context, e *export) (Version, error) {
	l := e.location
	if err := m.list(ctx, l); err != nil {
		return Version{}, err
	}
	c := &hudiChange{hudiMirror: m, export: e}
	if err := c.plan(ctx); err != nil {
		return Version{}, err
	}
	properties := hudiProperties(e.table).Encode()
	// Readers take a file that is older than the timeline for committed, so those that are not must go first.
	abandoned := m.abandoned()
	m.garbage = m.expired(e.settings.RetainFor)
	if !c.isNeeded && len(abandoned)+len(m.garbage) == 0 && bytes.Equal(properties, m.properties) {
		return m.version(l), nil
	}
	if err := m.claim(ctx, l); err != nil {
		return Version{}, err
	}
	for _, name := range abandoned {
		if err := l.remove(ctx, name); err != nil {
			return Version{}, err
		}
	}
	m.files = slices.DeleteFunc(m.files, func(f hudi.BaseFile) bool { return !m.timeline.IsCommitted(f.Time) })
	if c.isNeeded {
		if err := c.commit(ctx); err != nil {
			return Version{}, err
		}
	}
	m.garbage = m.expired(e.settings.RetainFor)
	// The properties come last, since they make the folder a table.
	if !bytes.Equal(properties, m.properties) {
		if err := l.put(ctx, hudi.PropertiesFile, properties, objstore.Replace); err != nil {
			return Version{}, err
		}
	}
	return m.version(l), nil
}

// newest returns the last instant, which is zero if there is none, and its commit.
func (m *hudiMirror) newest() (hudi.Instant, *hudi.Commit) {
	if len(m.timeline.Completed) == 0 {
		return hudi.Instant{}, new(hudi.Commit)
	}
	last := m.timeline.Completed[len(m.timeline.Completed)-1]
	return last, m.commits[last.Time]
}

// madeKey has, in a commit, the clock's time in the form of an instant. Its own instant may be much older.
const madeKey = "gpgo.made"

func (m *hudiMirror) version(l *location) Version {
	last, commit := m.newest()
	made, _ := keyed.ParseInstant(commit.Extra[madeKey])
	return Version{
		File: l.locate(hudi.MetaFolder + last.File), Snapshot: last.Time, Made: time.UnixMilli(int64(made)),
		AsText: parseProvenance(commit.Extra[provenanceKey]).asText(),
	}
}

// list reads the state of the mirror from its location. It fails if that is not this server's.
func (m *hudiMirror) list(ctx context.Context, l *location) error {
	objects, err := objstore.Walk(ctx, l.store, l.folder, "")
	if err != nil {
		return err
	}
	*m = hudiMirror{commits: m.commits, markers: map[string]bool{}}
	var instants []string
	hasOthers := false
	for _, o := range objects {
		name := strings.TrimPrefix(o.Key, l.folder)
		folder, base := path.Split(name)
		var number int
		_, scanErr := fmt.Sscanf(name, versionFormat, &number)
		isVersion := scanErr == nil
		file, isBase := hudi.ParseBaseFile(name)
		switch {
		case strings.Contains(name, "/"+hudi.MetaFolder): // another table, whose files would be taken for this one's
			return l.errNotEmpty()
		case isVersion:
			m.versions = append(m.versions, number)
		case isBase && strings.HasPrefix(base, ownPrefix):
			m.files = append(m.files, file)
		case isUnfinished(name):
			m.unfinished = append(m.unfinished, name)
		case base == hudi.PartitionMarker:
			m.markers[strings.TrimSuffix(folder, "/")] = true
		case name == hudi.PropertiesFile:
			if m.properties, err = l.read(ctx, name); err != nil {
				return err
			}
		case folder == hudi.MetaFolder:
			instants = append(instants, base)
		}
		hasOthers = hasOthers || !isClutter(name)
	}
	slices.Sort(m.versions)
	m.timeline = hudi.NewTimeline(instants)
	if m.versions == nil {
		if hasOthers {
			return l.errNotEmpty()
		}
		return nil
	}
	token, err := l.read(ctx, fmt.Sprintf(versionFormat, slices.Max(m.versions)))
	if err != nil {
		return err
	}
	m.token = string(token)
	if err := l.requireOwn(m.token); err != nil {
		return err
	}
	return m.readCommits(ctx, l)
}

func (m *hudiMirror) readCommits(ctx context.Context, l *location) (err error) {
	known := m.commits
	m.commits = map[string]*hudi.Commit{}
	for _, instant := range m.timeline.Completed {
		if commit := known[instant.Time]; commit != nil {
			m.commits[instant.Time] = commit
			continue
		}
		if m.commits[instant.Time], err = parseFile(ctx, l, hudi.MetaFolder+instant.File, hudi.ParseCommit); err != nil {
			return err
		}
	}
	return nil
}

// claim makes the next version, which comes before any other change.
func (m *hudiMirror) claim(ctx context.Context, l *location) error {
	token, err := l.nextToken(m.token)
	if err != nil {
		return err
	}
	number, previous := 1, ""
	if m.versions != nil {
		newest := slices.Max(m.versions)
		number = newest + 1
		previous = fmt.Sprintf(versionFormat, newest)
	}
	if err := l.putVersion(ctx, fmt.Sprintf(versionFormat, number), previous, []byte(token)); err != nil {
		return err
	}
	for _, old := range m.versions {
		if err := l.remove(ctx, fmt.Sprintf(versionFormat, old)); err != nil {
			return err
		}
	}
	m.versions = []int{number}
	return objstore.AbortUploads(ctx, l.store, l.folder, func(key string) bool {
		file, isBase := hudi.ParseBaseFile(strings.TrimPrefix(key, l.folder))
		return isBase && strings.HasPrefix(file.ID, ownPrefix) && m.markers[file.Partition]
	})
}

// requireClaim fails if another server has made a version since this one's.
func (m *hudiMirror) requireClaim(ctx context.Context, l *location) error {
	names, err := l.list(ctx, versionFolder)
	if err != nil {
		return err
	}
	own := fmt.Sprintf(versionFormat, m.versions[0])
	if !slices.Equal(slices.DeleteFunc(names, isClutter), []string{own}) {
		return l.errOtherServer()
	}
	return nil
}

// abandoned returns the files of attempts that failed.
func (m *hudiMirror) abandoned() []string {
	names := slices.Clone(m.unfinished)
	for _, f := range m.files {
		if !m.timeline.IsCommitted(f.Time) {
			names = append(names, f.Path())
		}
	}
	return names
}

// expired returns the files that only those instants need which were superseded long enough ago. The
// instants come first, so that none is read without its files, and the marks of empty partitions last.
func (m *hudiMirror) expired(retainFor time.Duration) (names []string) {
	before := keyed.Instant(time.Now().Add(-retainFor).UnixMilli()).String()
	kept := m.timeline.Completed
	if len(kept) == 0 {
		return nil
	}
	// An instant that replaces file groups must outlast their files, which the timeline would otherwise show again.
	var replacing []string
	for ; len(kept) > 1 && m.commits[kept[1].Time].Extra[madeKey] <= before; kept = kept[1:] {
		if kept[0].Action == hudi.ReplaceAction || replacing != nil {
			replacing = append(replacing, hudi.MetaFolder+kept[0].File)
		} else {
			names = append(names, hudi.MetaFolder+kept[0].File)
		}
	}
	isNeeded := map[hudi.BaseFile]bool{}
	for _, f := range m.timeline.FilesAt(kept[0].Time, m.files, m.commits) {
		isNeeded[f] = true
	}
	hasFiles := map[string]bool{}
	for _, f := range m.files {
		if isNeeded[f] || f.Time > kept[0].Time {
			hasFiles[f.Partition] = true
		} else {
			names = append(names, f.Path())
		}
	}
	names = append(names, replacing...)
	for partition := range m.markers {
		if !hasFiles[partition] {
			names = append(names, path.Join(partition, hudi.PartitionMarker))
		}
	}
	return names
}

func (m *hudiMirror) clean(ctx context.Context, l *location) error {
	for _, name := range m.garbage {
		if err := l.remove(ctx, name); err != nil {
			return err
		}
	}
	return nil
}
