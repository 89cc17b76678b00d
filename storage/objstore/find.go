package objstore

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// MaxFiles is the most that one location may stand for.
const MaxFiles = 1_000_000

const wildcards = "*?["

// Find returns the files that a location names, in order of their names: a file, all files below a
// folder, or those that match a pattern. In a pattern, ** stands for any number of folders.
//
// Folders and wildcards pass over names that start with _ or a dot, as Hive and Spark do.
// It is an error if nothing is found.
func (a *Access) Find(ctx context.Context, location string) ([]Object, error) {
	store, key, err := a.Resolve(location)
	if err != nil {
		return nil, err
	}
	// A file's own name may have a bracket or an asterisk.
	o, statErr := store.Stat(ctx, key)
	_, isWeb := store.(web)
	isPattern := strings.ContainsAny(key, wildcards)
	switch {
	case statErr == nil && !o.IsFolder:
		return []Object{o}, nil
	case isWeb, statErr != nil && !isPattern && !pgerr.Is(statErr, pgerr.UndefinedFile):
		return nil, statErr
	}

	s := search{ctx: ctx, store: store}
	if statErr == nil || !isPattern {
		err = s.addBelow(AsFolder(key), []string{"*"})
	} else {
		err = s.match("", strings.Split(key, "/"))
	}
	switch {
	case err != nil:
		return nil, err
	case len(s.found) > 0:
		slices.SortFunc(s.found, func(a, b Object) int { return strings.Compare(a.Key, b.Key) })
		return s.found, nil
	case statErr == nil:
		return nil, pgerr.New(pgerr.UndefinedFile, `folder "%s" has no files`, Redact(location))
	case isPattern:
		return nil, pgerr.New(pgerr.UndefinedFile, `no file matches "%s"`, Redact(location))
	}
	return nil, statErr
}

// FindAll returns the files of some locations, one after another.
func (a *Access) FindAll(ctx context.Context, locations []string) (all []Object, _ error) {
	for _, location := range locations {
		found, err := a.Find(ctx, location)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// FilesBelow returns the files that a reader of a folder would take. There may be none, or no folder.
func FilesBelow(ctx context.Context, store Store, folder string) ([]Object, error) {
	s := search{ctx: ctx, store: store}
	err := s.addBelow(AsFolder(folder), []string{"*"})
	return s.found, err
}

// AsFolder returns a key as List takes it.
func AsFolder(key string) string {
	if key == "" || strings.HasSuffix(key, "/") {
		return key
	}
	return key + "/"
}

type search struct {
	ctx   context.Context
	store Store
	found []Object
}

func (s *search) add(o Object) error {
	if len(s.found) == MaxFiles {
		return errTooManyFiles()
	}
	s.found = append(s.found, o)
	return nil
}

func errTooManyFiles() error {
	return pgerr.New(pgerr.ProgramLimitExceeded, "a location may stand for at most %d files", MaxFiles)
}

// match adds the files that the steps of a pattern lead to from a folder.
func (s *search) match(folder string, steps []string) error {
	step, rest := steps[0], steps[1:]
	switch {
	case step == "**" && len(rest) == 0, step == "" && len(rest) == 0:
		return s.addBelow(folder, []string{"*"})
	case step == "**":
		return s.addBelow(folder, rest)
	case len(rest) > 0 && !strings.ContainsAny(step, wildcards):
		return s.match(folder+step+"/", rest)
	}
	if _, err := path.Match(step, ""); err != nil {
		return pgerr.New(pgerr.InvalidName, `"%s" is not a valid pattern`, step)
	}
	prefix := step
	if at := strings.IndexAny(step, wildcards+`\`); at >= 0 {
		prefix = step[:at]
	}
	entries, err := s.store.List(s.ctx, folder, prefix, false)
	for _, o := range entries {
		switch {
		case err != nil || !matches(step, path.Base(o.Key)):
		case o.IsFolder && len(rest) > 0:
			err = s.match(AsFolder(o.Key), rest)
		case o.IsFolder:
			err = s.addBelow(AsFolder(o.Key), []string{"*"})
		case len(rest) == 0:
			err = s.add(o)
		}
	}
	return err
}

// addBelow adds the files at any depth below a folder whose paths end in the given steps.
func (s *search) addBelow(folder string, last []string) error {
	entries, err := s.store.List(s.ctx, folder, "", true)
	if err != nil {
		return err
	}
	for _, o := range entries {
		names := strings.Split(strings.TrimPrefix(o.Key, folder), "/")
		between := len(names) - len(last)
		if between < 0 || slices.ContainsFunc(names[:between], isHidden) {
			continue
		}
		if !slices.EqualFunc(last, names[between:], matches) {
			continue
		}
		if err := s.add(o); err != nil {
			return err
		}
	}
	return nil
}

// clutter matches what people and their programs leave beside data.
var clutter = regexp.MustCompile(`(?i)^((readme|license)(\.txt|\.md)?|thumbs\.db|desktop\.ini|~\$.*)$`)

// isHidden is false for a partition's folder such as _day=1.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
	if pattern == "*" && clutter.MatchString(name) {
		return false
	}
	return matched && (!isHidden(name) || pattern[0] == name[0])
}
