package storage

import (
	"context"
	"errors"
	"slices"

	"github.com/gpgo/gpgo/internal/progress"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/datadir"
	"github.com/gpgo/gpgo/storage/index"
	"github.com/gpgo/gpgo/storage/table"
)

// An index file is written by whichever comes first:
//
//   - the writer of its data file, if the key is declared and is just columns
//   - BuildIndexes, for CREATE INDEX and for MaintainIndexes
//   - a lookup that finds it missing or damaged

// indexWriter returns an Indexer for the keys that a catalog declares.
func indexWriter(space *table.Space, c *catalog.Catalog, def *catalog.Table) table.Indexer {
	return func(f *table.Fragment, file *table.File) {
		if f.History || !space.StoresIndexes(file) {
			return
		}
		r := space.Reader(def, f, table.Future)
		for _, key := range index.DeclaredBy(c, def).Plain {
			space.Warnings.Warn("could not write an index file", index.Store(&r, file, key))
		}
	}
}

// eachFile shows visit each file of a table that the transaction sees now.
func (t *Txn) eachFile(ctx context.Context, def *catalog.Table, visit func(*table.Reader) error) error {
	latest := t.Latest()
	defer latest.Close()
	for f, seq := range latest.fragments(def) {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		r := latest.reader(def, f, seq)
		if r.File() == nil {
			continue
		}
		if err := visit(&r); err != nil {
			return err
		}
	}
	return nil
}

// BuildIndexes writes the index files that a table lacks: for its keys of columns, and for the given ones.
func (t *Txn) BuildIndexes(ctx context.Context, def *catalog.Table, computed []*index.Key) error {
	keys := slices.Concat(index.DeclaredBy(t.Catalog(), def).Plain, computed)
	return t.eachFile(ctx, def, func(r *table.Reader) error {
		if r.File().Damaged() {
			return nil
		}
		for _, key := range keys {
			if err := index.Store(r, r.File(), key); err != nil {
				return err
			}
		}
		progress.Of(ctx).Advance(int64(r.Fragment.LiveRows()))
		return nil
	})
}

// DiscardIndexes forgets all that has been derived for a table's keys, as REINDEX must.
func (t *Txn) DiscardIndexes(def *catalog.Table) {
	latest := t.Latest()
	defer latest.Close()
	for f := range latest.fragments(def) {
		f.DiscardIndexes()
	}
}

// VerifyIndexes compares a table's index files for some keys with its rows.
func (t *Txn) VerifyIndexes(ctx context.Context, def *catalog.Table, keys []*index.Key) error {
	var problems error
	err := t.eachFile(ctx, def, func(r *table.Reader) error {
		for _, key := range keys {
			problems = errors.Join(problems, index.Verify(r, key))
		}
		return nil
	})
	return errors.Join(problems, err)
}

// MaintainIndexes writes the index files that a table lacks, and removes those whose keys are no longer declared.
// If a computed key lacks any, it leaves the writing to build, which is to call BuildIndexes.
func (s *Store) MaintainIndexes(ctx context.Context, oid catalog.OID, build func() error) error {
	// In this order, so that the catalog has each key whose transaction had ended.
	isSettled := s.declaringKeys.Load() == 0
	current := s.published.Load()
	def := current.catalog.Table(oid)
	if def == nil || len(current.manifests.of(def.Storage).Files) == 0 {
		return nil
	}
	declared := index.DeclaredBy(current.catalog, def)
	files := current.manifests.of(def.Storage).Files
	if isSettled {
		discardUndeclaredIndexes(files, declared)
	}
	lacksPlain, lacksComputed := s.missingIndexes(files, declared)
	switch {
	case lacksComputed:
		return build()
	case lacksPlain:
		txn := s.Begin()
		defer txn.Rollback()
		if def := txn.Catalog().Table(oid); def != nil {
			return txn.BuildIndexes(ctx, def, nil)
		}
	}
	return nil
}

func discardUndeclaredIndexes(files []*table.Fragment, declared *index.Declared) {
	for _, f := range files {
		for _, x := range f.File().Indexes() {
			if !declared.Has(x.ID) {
				x.Discard()
			}
		}
	}
}

// missingIndexes reports whether any file lacks the index of a key of columns, and of a computed key.
func (s *Store) missingIndexes(files []*table.Fragment, declared *index.Declared) (plain, computed bool) {
	for _, f := range files {
		file := f.File()
		if !s.space.StoresIndexes(file) || file.Damaged() {
			continue
		}
		for _, key := range declared.Plain {
			plain = plain || index.Lacks(s.space, file, key)
		}
		for _, owner := range declared.Computed {
			isStored := func(x *table.IndexFile) bool { return x.ID.Owner == owner && x.IsStored() }
			computed = computed || !slices.ContainsFunc(file.Indexes(), isStored)
		}
	}
	return plain, computed
}

// noteEdit keeps MaintainIndexes from removing the files of a key that only the transaction has declared so far.
func (t *Txn) noteEdit(o catalog.Object) {
	switch o.(type) {
	case *catalog.Index, *catalog.Constraint:
		if !t.declaresKeys {
			t.declaresKeys = true
			t.store.declaringKeys.Add(1)
		}
	}
}

// adoptIndexes finds the index files of the committed data files, and returns the paths of all others.
func (s *Store) adoptIndexes() (stray []string, _ error) {
	files := map[string]*table.File{}
	for storage, manifest := range s.published.Load().manifests {
		for _, f := range manifest.Files {
			files[datadir.FileName(storage, f.ID)] = f.File()
		}
	}
	return s.dir.FindIndexes(func(dataFile string, id datadir.IndexID) bool {
		file := files[dataFile]
		if file != nil {
			s.space.Index(file, id).Adopt()
		}
		return file != nil
	})
}

// IndexSize returns the bytes that a table's indexes take, or just one of them if that is not nil. Rows that
// are in memory, or in files too small to have index files, count with about what their indexes take in memory.
func (s *Snapshot) IndexSize(def *catalog.Table, only *catalog.Index) (bytes int64) {
	const bytesPerRow = 12
	declared := index.DeclaredBy(s.txn.Catalog(), def)
	keys := max(len(declared.Plain)+len(declared.Computed)-1, 0) // less that of row ids
	counts := func(id datadir.IndexID) bool { return id != index.RowIDKey.ID() && declared.Has(id) }
	if only != nil {
		if !only.HasFiles() {
			return 0
		}
		keys = 1
		counts = func(id datadir.IndexID) bool { return id.Owner == only.OID }
		if columns := only.Columns(); columns != nil {
			wanted := index.ColumnKey(def, columns...).ID()
			counts = func(id datadir.IndexID) bool { return id == wanted }
		}
	}
	for f := range s.fragments(def) {
		file := f.File()
		if file == nil || !s.txn.store.space.StoresIndexes(file) {
			bytes += int64(keys * f.Rows() * bytesPerRow)
			continue
		}
		for _, x := range file.Indexes() {
			if counts(x.ID) {
				bytes += x.Bytes()
			}
		}
	}
	return bytes
}
