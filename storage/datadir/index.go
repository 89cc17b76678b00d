package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/disk"
)

// IndexSuffix ends the name of each index file.
const IndexSuffix = ".index"

const (
	unfinishedIndexSuffix = IndexSuffix + ".new"
	indexIDFormat         = ".%d-%016x" + IndexSuffix
)

// IndexID tells apart the index files of one data file.
type IndexID struct {
	// Owner is the object whose expressions compute the key, or zero if that is just columns.
	Owner catalog.OID
	Hash  uint64
}

// Suffix returns what an index file's name has in place of its data file's FileSuffix.
func (id IndexID) Suffix() string { return fmt.Sprintf(indexIDFormat, id.Owner, id.Hash) }

// WriteIndex writes an index file so that a crash leaves all of it or none.
func (d Dir) WriteIndex(path string, data []byte) error {
	if err := d.CheckSpace(int64(len(data))); err != nil {
		return err
	}
	unfinished := strings.TrimSuffix(path, IndexSuffix) + unfinishedIndexSuffix
	return d.writeAndRename(unfinished, path, writing(path, data))
}

// FindIndexes shows adopt each index file, by the name of its data file. It returns
// the paths of those that adopt refuses, and of those that were never finished.
func (d Dir) FindIndexes(adopt func(dataFile string, id IndexID) bool) (stray []string, _ error) {
	names, err := d.FS.List(d.Join(Data))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, disk.Error("list", d.Join(Data), err)
	}
	for _, name := range names {
		if !strings.HasSuffix(name, IndexSuffix) && !strings.HasSuffix(name, unfinishedIndexSuffix) {
			continue
		}
		base, _, _ := strings.Cut(name, ".")
		var id IndexID
		_, err := fmt.Sscanf(name[len(base):], indexIDFormat, &id.Owner, &id.Hash)
		if err != nil || name != base+id.Suffix() || !adopt(base+FileSuffix, id) {
			stray = append(stray, d.Join(Data, name))
		}
	}
	return stray, nil
}
