package load

import (
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/internal/tempfile"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/storage/objstore"
)

// target is the files that go to one table.
type target struct {
	table  string
	inputs []dataset.Input
}

const stdinName = "standard input"

func (l *loader) findTargets(locations []string) (targets []*target, _ error) {
	for _, location := range locations {
		inputs, err := l.find(location)
		if err != nil {
			return nil, err
		}
		name := l.Table
		if name == "" && l.Format != "mysqldump" {
			if name = tableFor(location, inputs); name == "" {
				return nil, fmt.Errorf("name the table for %s with --table", inputs[0].Name)
			}
		}
		at := slices.IndexFunc(targets, func(t *target) bool { return t.table == name })
		if at < 0 {
			at = len(targets)
			targets = append(targets, &target{table: name})
		}
		targets[at].inputs = append(targets[at].inputs, inputs...)
	}
	return targets, nil
}

// tableFor names a table after a file or a folder, up to its first dot. It returns "" for a pattern or standard input.
func tableFor(location string, inputs []dataset.Input) string {
	location = objstore.Redact(location)
	if absolute, err := filepath.Abs(location); err == nil && strings.Trim(location, "./") == "" {
		location = absolute
	}
	stem, _, _ := strings.Cut(path.Base(location), ".")
	isPattern := strings.ContainsAny(stem, "*?[") && inputs[0].Name != location
	if stem == "" || location == "-" || isPattern {
		return ""
	}
	return parse.Quote(tabular.ColumnName(stem, 0))
}

// find returns the files of a location. A pipe is copied, so that it can be read more than once.
func (l *loader) find(location string) (inputs []dataset.Input, _ error) {
	if location == "-" {
		return l.copyOf(stdinName, l.Stdin)
	}
	objects, err := new(objstore.Access).Find(l.ctx, location)
	if err == nil && objects[0].IsPipe {
		pipe, err := objects[0].Open(l.ctx)
		if err != nil {
			return nil, err
		}
		defer pipe.Close()
		return l.copyOf(location, pipe)
	}
	for _, o := range objects {
		inputs = append(inputs, dataset.InputOf(o))
	}
	return inputs, err
}

func (l *loader) copyOf(name string, stream io.Reader) ([]dataset.Input, error) {
	copied, err := tempfile.Copy("", stream)
	if err != nil {
		return nil, err
	}
	l.copies = append(l.copies, copied)
	return []dataset.Input{dataset.InputOfCopy(name, copied)}, nil
}
