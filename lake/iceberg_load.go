package lake

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/gpgo/gpgo/format/iceberg"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// refresh reads the mirror, unless the version that it has is still the newest.
func (m *icebergMirror) refresh(ctx context.Context, l *location) error {
	if m.metadata != nil {
		isThere, err := l.exists(ctx, versionFile(m.number))
		if err != nil {
			return err
		}
		isSuperseded, err := l.exists(ctx, versionFile(m.number+1))
		if err != nil || isThere && !isSuperseded {
			return err
		}
	}
	*m = icebergMirror{fragments: map[uint64]*mirroredFragment{}, deletes: map[string][]*deleteFile{}, hasUploads: true}
	found, hasOthers, err := m.listFiles(ctx, l)
	switch {
	case err != nil:
		return err
	case m.number == 0 && hasOthers:
		return l.errNotEmpty()
	case m.number == 0:
		m.metadata = iceberg.New(l.url)
		m.orphans = found
		return nil
	}
	if err := m.readMetadata(ctx, l); err != nil {
		return err
	}
	needed, err := m.readSnapshots(ctx, l)
	if err != nil {
		return err
	}
	m.orphans = slices.DeleteFunc(found, func(name string) bool { return needed[name] })
	hint, err := l.read(ctx, hintFile)
	m.needsVersion = len(m.orphans) > 0 || err != nil || string(hint) != strconv.Itoa(m.number)
	return nil
}

var versionName = regexp.MustCompile(`^metadata/v([1-9]\d{0,17})\.metadata\.json$`)

// listFiles finds the newest version. It returns the files that gpgo has named, with the versions in order.
func (m *icebergMirror) listFiles(ctx context.Context, l *location) (own []string, hasOthers bool, _ error) {
	var versions []int
	for _, subfolder := range []string{"", metadataFolder, dataFolder} {
		names, err := l.list(ctx, subfolder)
		if err != nil {
			return nil, false, err
		}
		for _, name := range names {
			switch match := versionName.FindStringSubmatch(name); {
			case match != nil:
				versions = append(versions, pgerr.Must(strconv.Atoi(match[1])))
			case subfolder != "" && !strings.HasSuffix(name, "/") && (strings.HasPrefix(name, subfolder+ownPrefix) || isUnfinished(name)):
				own = append(own, name)
			case name != metadataFolder && name != dataFolder && !isClutter(name):
				hasOthers = true
			}
		}
	}
	slices.Sort(versions)
	for _, number := range versions {
		own = append(own, versionFile(number))
		m.number = number
	}
	return own, hasOthers, nil
}

func (m *icebergMirror) readMetadata(ctx context.Context, l *location) (err error) {
	m.metadata, err = parseFile(ctx, l, versionFile(m.number), func(content []byte) (*iceberg.Metadata, error) {
		m.content = content
		return iceberg.ParseMetadata(content)
	})
	switch {
	case err != nil:
		return err
	// The second is a copy of a mirror, whose files are still those of the original.
	case m.metadata.Properties[tokenKey] == "" || m.metadata.Location != l.url:
		return l.errNotEmpty()
	}
	return l.requireOwn(m.metadata.Properties[tokenKey])
}

// readSnapshots takes in the current snapshot's files, and retires those of the others. It returns all that the version needs.
func (m *icebergMirror) readSnapshots(ctx context.Context, l *location) (needed map[string]bool, _ error) {
	needed = map[string]bool{versionFile(m.number): true}
	for _, earlier := range m.metadata.MetadataLog {
		needed[l.nameOf(earlier.File)] = true
	}
	for _, snapshot := range slices.Backward(m.metadata.Snapshots) {
		isCurrent := snapshot.ID == m.metadata.SnapshotID
		// need reports whether this is the last snapshot that has a file.
		need := func(located string) bool {
			name := l.nameOf(located)
			isLast := !needed[name]
			needed[name] = true
			if isLast && !isCurrent {
				m.retired = append(m.retired, retiredFile{name: name, last: snapshot.Sequence})
			}
			return isLast
		}
		need(snapshot.ManifestList)
		list, err := parseFile(ctx, l, l.nameOf(snapshot.ManifestList), iceberg.ParseManifestList)
		if err != nil {
			return nil, err
		}
		for _, listed := range list {
			if !need(listed.Path) {
				continue
			}
			entries, err := parseFile(ctx, l, l.nameOf(listed.Path), func(content []byte) ([]*iceberg.Entry, error) {
				return m.metadata.ParseManifest(content, listed)
			})
			if err != nil {
				return nil, err
			}
			entries = slices.DeleteFunc(entries, func(e *iceberg.Entry) bool { return e.Status == iceberg.Deleted })
			for _, e := range entries {
				need(e.Path)
			}
			if isCurrent {
				m.manifests = append(m.manifests, &manifest{Manifest: listed, entries: entries})
			}
		}
	}
	slices.Reverse(m.retired)
	return needed, m.readFiles(ctx, l)
}

// readFiles finds the fragments of the current data files, and their deleted rows.
func (m *icebergMirror) readFiles(ctx context.Context, l *location) error {
	var entries []*iceberg.Entry
	for _, each := range m.manifests {
		entries = append(entries, each.entries...)
	}
	slices.SortStableFunc(entries, func(a, b *iceberg.Entry) int { return cmp.Compare(a.Sequence, b.Sequence) })
	data, deletes := sliceutil.Partition(entries, func(e *iceberg.Entry) bool { return e.Content == iceberg.Data })
	isCurrent := map[string]bool{}
	for _, e := range data {
		isCurrent[e.Path] = true
	}
	deleted := iceberg.Positions{}
	for _, e := range deletes {
		file := &deleteFile{Entry: e}
		err := l.withSection(ctx, l.nameOf(e.Path), func(in *io.SectionReader) (err error) {
			file.positions, err = iceberg.ReadPositions(in)
			return err
		})
		if err != nil {
			return err
		}
		maps.DeleteFunc(file.positions, func(path string, _ *roaring.Bitmap) bool { return !isCurrent[path] })
		for path, rows := range file.positions {
			deleted.Add(path, rows)
		}
		m.deletes[e.PartitionKey()] = append(m.deletes[e.PartitionKey()], file)
	}
	for _, e := range data {
		file := &dataFile{Entry: e, deleted: cmp.Or(deleted[e.Path], roaring.New())}
		var id uint64
		if _, err := fmt.Sscanf(l.nameOf(e.Path), dataFileFormat, &id, &file.from, &file.to); err != nil {
			return pgerr.New(pgerr.DataCorrupted, `the published table has the file "%s", which gpgo did not write`, e.Path)
		}
		f := m.fragment(id)
		f.files = append(f.files, file)
		f.rows = max(f.rows, file.to)
	}
	return nil
}
