package hudi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/twmb/avro/ocf"

	"github.com/gpgo/gpgo/format/codec"
)

// The actions that change a table's rows or files.
const (
	CommitAction  = "commit"
	ReplaceAction = "replacecommit"
	deltaAction   = "deltacommit"
)

// Instant is a completed change.
type Instant struct {
	// Time is digits that order as the changes do.
	Time, Action string
	// File is its name in the timeline's folder.
	File string
}

// Timeline is a table's active changes. The older ones have been archived, except for any with a savepoint.
type Timeline struct {
	// Completed is in order.
	Completed []Instant
	// isCompleted is false for the times of those that are pending.
	isCompleted map[string]bool
	// start is the time of the first that has no savepoint. Archiving may have left holes before it.
	start string
}

var instantName = regexp.MustCompile(`^(\d+)(?:_\d+)?\.([a-z.]+)$`)

// NewTimeline takes the names of the files in its folder.
func NewTimeline(names []string) *Timeline {
	t := &Timeline{isCompleted: map[string]bool{}}
	for _, name := range slices.Sorted(slices.Values(names)) {
		switch m := instantName.FindStringSubmatch(name); {
		case m == nil:
		case m[2] == CommitAction || m[2] == ReplaceAction || m[2] == deltaAction:
			t.Completed = append(t.Completed, Instant{Time: m[1], Action: m[2], File: name})
			t.isCompleted[m[1]] = true
		case !t.isCompleted[m[1]]:
			t.isCompleted[m[1]] = false
		}
	}
	for _, instant := range t.Completed {
		t.start = instant.Time
		if !slices.ContainsFunc(names, func(name string) bool { return isSavepointOf(instant.Time, name) }) {
			break
		}
	}
	return t
}

func isSavepointOf(time, name string) bool {
	m := instantName.FindStringSubmatch(name)
	return m != nil && m[1] == time && m[2] == "savepoint"
}

// IsCommitted reports whether the files that were written at a time are a part of the table's history.
func (t *Timeline) IsCommitted(time string) bool {
	if isCompleted, isActive := t.isCompleted[time]; isActive {
		return isCompleted
	}
	return time < t.start
}

// Group is a file group: the versions of one base file.
type Group struct{ Partition, ID string }

// BaseFile is one of those versions.
type BaseFile struct {
	Group
	// Token tells apart the attempts to write it.
	Token, Time, Format string
}

var (
	baseFileName = regexp.MustCompile(`^([^._][^_]*)_([^_]+)_(\d+)\.(parquet|orc|hfile|lance)$`)
	logFileName  = regexp.MustCompile(`^\.[^_]+_\d+\.log\.\d+(_[\d-]+)?$`)
)

// ParseBaseFile reads a path within a table's folder, and reports whether it is a base file's.
func ParseBaseFile(file string) (_ BaseFile, ok bool) {
	partition, name := path.Split(file)
	m := baseFileName.FindStringSubmatch(name)
	if m == nil {
		return BaseFile{}, false
	}
	return BaseFile{Group: Group{strings.TrimSuffix(partition, "/"), m[1]}, Token: m[2], Time: m[3], Format: m[4]}, true
}

// IsLogFile reports whether a file has changes that are to be merged with a base file's rows.
func IsLogFile(file string) bool { return logFileName.MatchString(path.Base(file)) }

// Name returns the file's own.
func (f BaseFile) Name() string { return f.ID + "_" + f.Token + "_" + f.Time + "." + f.Format }

// Path returns where it is within its table's folder.
func (f BaseFile) Path() string { return path.Join(f.Partition, f.Name()) }

// FilesAt returns, of all a table's files, those that had its rows at a time. Commits has at least those that replace, by their times.
func (t *Timeline) FilesAt(time string, all []BaseFile, commits map[string]*Commit) []BaseFile {
	newest := map[Group]BaseFile{}
	for _, f := range all {
		if f.Time <= time && t.IsCommitted(f.Time) && f.Time > newest[f.Group].Time {
			newest[f.Group] = f
		}
	}
	for _, instant := range t.Completed {
		if instant.Action != ReplaceAction || instant.Time > time {
			continue
		}
		for partition, ids := range commits[instant.Time].Replaced {
			for _, id := range ids {
				delete(newest, Group{partition, id})
			}
		}
	}
	return slices.SortedFunc(maps.Values(newest), func(a, b BaseFile) int {
		return cmp.Or(strings.Compare(a.Partition, b.Partition), strings.Compare(a.ID, b.ID))
	})
}

// Commit is the content of an instant's file.
type Commit struct {
	Written   map[string][]WrittenFile `json:"partitionToWriteStats"`
	Compacted bool                     `json:"compacted"`
	Extra     map[string]string        `json:"extraMetadata"`
	Operation string                   `json:"operationType"`
	Replaced  map[string][]string      `json:"partitionToReplaceFileIds,omitzero"`
}

// WrittenFile is what a commit says of a base file.
type WrittenFile struct {
	ID        string `json:"fileId"`
	Path      string `json:"path"`
	Partition string `json:"partitionPath"`
	// Previous is the time of its group's last version, or NoPrevious.
	Previous string `json:"prevCommit"`
	Rows     int64  `json:"numWrites"`
	Written  int64  `json:"totalWriteBytes"`
	Size     int64  `json:"fileSizeInBytes"`
}

// NoPrevious marks the first file of a group.
const NoPrevious = "null"

// ParseCommit reads one in JSON or, as from table version 8, in Avro.
func ParseCommit(content []byte) (_ *Commit, err error) {
	if bytes.HasPrefix(content, []byte("Obj\x01")) {
		content, err = avroToJSON(content)
	}
	c := new(Commit)
	if err == nil && len(content) > 0 {
		err = json.Unmarshal(content, c)
	}
	if err != nil {
		return nil, codec.Damaged(err)
	}
	return c, nil
}

func avroToJSON(content []byte) ([]byte, error) {
	r, err := ocf.NewReader(bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	defer r.Close()
	var record any
	if err := r.Decode(&record); err != nil {
		return nil, err
	}
	return json.Marshal(record)
}
