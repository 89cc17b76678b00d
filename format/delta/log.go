// Package delta reads the log of a Delta Lake table: its commits and checkpoints, its schema, and what it
// knows of each file. It turns bytes into structures, and knows no catalog or network. Errors are *pgerr.Error.
//
// This package is part of the engine's inside and has no stable API.
package delta

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gpgo/gpgo/format/codec"
	"github.com/gpgo/gpgo/format/parquet"
	"github.com/gpgo/gpgo/internal/lazymap"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// Log is the names of the files in a table's folder _delta_log, by version.
type Log struct {
	Commits map[int64]string
	// checkpoints has only those whose parts are all there.
	checkpoints map[int64][]string
}

var logName = regexp.MustCompile(`^(\d{20})\.(?:json|(checkpoint)(?:\.\d{10}\.(\d{10})|\.[0-9a-fA-F-]{36})?\.(?:parquet|json))$`)

// NewLog sorts out the names.
func NewLog(names []string) *Log {
	type checkpoint struct {
		version int64
		parts   int
	}
	l := &Log{Commits: map[int64]string{}, checkpoints: map[int64][]string{}}
	found := map[checkpoint][]string{}
	for _, name := range names {
		m := logName.FindStringSubmatch(name)
		if m == nil {
			continue
		}
		version, err := strconv.ParseInt(m[1], 10, 64)
		parts, _ := strconv.Atoi(m[3]) // zero for a single file
		switch {
		case err != nil:
		case m[2] == "":
			l.Commits[version] = name
		case parts == 0:
			l.checkpoints[version] = []string{name}
		default:
			c := checkpoint{version, parts}
			found[c] = append(found[c], name)
			if len(found[c]) == parts {
				l.checkpoints[version] = found[c]
			}
		}
	}
	return l
}

// Newest returns the last version, or -1 if there is none.
func (l *Log) Newest() int64 {
	newest := int64(-1)
	for version := range l.Commits {
		newest = max(newest, version)
	}
	for version := range l.checkpoints {
		newest = max(newest, version)
	}
	return newest
}

// FilesFor returns those whose actions, in order, make a version. It reports false if some are gone.
func (l *Log) FilesFor(version int64) (names []string, ok bool) {
	for ; version >= 0 && l.checkpoints[version] == nil; version-- {
		if l.Commits[version] == "" {
			return nil, false
		}
		names = append(names, l.Commits[version])
	}
	slices.Reverse(names)
	names = slices.Concat(l.checkpoints[version], names)
	return names, len(names) > 0
}

// Action is a line of a commit, or a row of a checkpoint. At most one of its fields is set.
type Action struct {
	Add      *File     `json:"add"`
	Remove   *File     `json:"remove"`
	Metadata *Metadata `json:"metaData"`
	Protocol *Protocol `json:"protocol"`
	// Sidecar is a file that has more of a checkpoint's actions.
	Sidecar *File `json:"sidecar"`
	Commit  *struct {
		Millis         int64 `json:"timestamp"`
		InCommitMillis int64 `json:"inCommitTimestamp"`
	} `json:"commitInfo"`
}

// ParseActions reads a commit, or a checkpoint in JSON.
func ParseActions(content []byte) (actions []Action, _ error) {
	lines := json.NewDecoder(bytes.NewReader(content))
	for {
		var a Action
		err := lines.Decode(&a)
		if errors.Is(err, io.EOF) {
			return actions, nil
		}
		if err != nil {
			return nil, codec.Damaged(err)
		}
		actions = append(actions, a)
	}
}

// TimeOf returns when some actions were committed, and reports whether they tell.
func TimeOf(actions []Action) (_ time.Time, ok bool) {
	for _, a := range actions {
		if a.Commit != nil {
			millis := cmp.Or(a.Commit.InCommitMillis, a.Commit.Millis)
			return time.UnixMilli(millis), millis != 0
		}
	}
	return time.Time{}, false
}

// ReadCheckpoint reads one in Parquet, but for the files that it says are removed.
func ReadCheckpoint(in *io.SectionReader) (actions []Action, _ error) {
	file, err := parquet.Open(in)
	if err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(slices.Clone(file.Columns), func(c parquet.Column) bool {
		return !c.Nested || !slices.Contains([]string{"add", "metaData", "protocol", "sidecar"}, c.Name)
	})
	if len(columns) == 0 {
		return nil, codec.Damaged(errors.New("it is no checkpoint"))
	}
	err = file.Each(in, columns, func(b *vector.Batch) error {
		for i, v := range b.Columns {
			for row := range b.Rows {
				if v.IsNull(row) {
					continue
				}
				var a Action
				if err := json.Unmarshal(fmt.Appendf(nil, `{%q: %s}`, columns[i].Name, v.Bytes(row)), &a); err != nil {
					return codec.Damaged(err)
				}
				actions = append(actions, a)
			}
		}
		return nil
	})
	return actions, err
}

// State is a table after some actions.
type State struct {
	Metadata *Metadata
	protocol *Protocol
	files    map[fileID]*File
}

// fileID tells a file from itself with other deleted rows.
type fileID struct {
	path   string
	vector Vector
}

func (f *File) id() fileID {
	id := fileID{path: f.Location("")}
	if v := f.Vector; v != nil {
		id.vector = Vector{Storage: v.Storage, Text: v.Text, Offset: v.Offset}
	}
	return id
}

// Apply takes the next action.
func (s *State) Apply(a Action) {
	s.Metadata = cmp.Or(a.Metadata, s.Metadata)
	s.protocol = cmp.Or(a.Protocol, s.protocol)
	if a.Remove != nil {
		delete(s.files, a.Remove.id())
	}
	if a.Add != nil {
		lazymap.Set(&s.files, a.Add.id(), a.Add)
	}
}

// Files returns the table's, in order of their paths.
func (s *State) Files() []*File {
	return slices.SortedFunc(maps.Values(s.files), func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
}

// Protocol is what a table needs of its readers.
type Protocol struct {
	Version  int      `json:"minReaderVersion"`
	Features []string `json:"readerFeatures"`
}

var knownFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint", "vacuumProtocolCheck",
	"variantType", "variantType-preview",
}

// Check refuses a table that cannot be read.
func (s *State) Check() error {
	switch {
	case s.Metadata == nil || s.protocol == nil:
		return codec.Damaged(errors.New("the log has no schema or no protocol"))
	case s.protocol.Version > 3:
		return pgerr.Unsupported("Delta Lake's reader version %d", s.protocol.Version)
	case s.Metadata.Format.Provider != "parquet":
		return pgerr.Unsupported("a Delta table with files in the format %s", s.Metadata.Format.Provider)
	}
	for _, feature := range s.protocol.Features {
		if !slices.Contains(knownFeatures, feature) {
			return pgerr.Unsupported("Delta Lake's table feature %s", feature)
		}
	}
	return nil
}
