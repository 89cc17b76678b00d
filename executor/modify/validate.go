package modify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage"
	"github.com/gpgo/gpgo/storage/index"
)

// Validate checks the rows that a table already has against one of its rules: a
// check, a foreign key or an index, whose files it writes, or its NOT NULL columns if rule is
// zero. The caller's locks must keep writers out, from a foreign key's parent too.
func Validate(c *eval.Context, txn *storage.Txn, target *logical.Target, rule catalog.OID) error {
	latest := txn.Latest()
	defer latest.Close()
	w := newWriters(Env{Statement: NewStatement(latest, nil), Eval: c}).writerOf(target)
	if rule == 0 {
		return w.validateNotNull()
	}
	for _, check := range w.checks {
		if check.OID == rule {
			return w.validateCheck(check.violated, check.Name)
		}
	}
	for _, key := range w.keys {
		if key.index.OID == rule || key.constraint.OID == rule {
			if err := txn.BuildIndexes(c.Ctx, w.table, []*index.Key{key.Key}); err != nil {
				return err
			}
			return w.validateKey(key)
		}
	}
	if _, isIndex := txn.Catalog().Object(rule).(*catalog.Index); isIndex {
		return w.buildIndex(rule)
	}
	for _, fk := range w.references {
		if fk.OID == rule {
			return w.validateForeignKey(fk)
		}
	}
	return pgerr.Internal(`table "%s" has no rule %d`, w.table.Name, rule)
}

// buildIndex writes the files of an index that is not unique.
func (w *writer) buildIndex(oid catalog.OID) error {
	var computed []*index.Key
	for _, key := range w.indexes {
		if key.Owner != oid {
			continue
		}
		if err := w.scanKey(key, func([]*vector.Vector) error { return nil }); err != nil {
			return err
		}
		computed = append(computed, key.Key)
	}
	return w.txn.BuildIndexes(w.eval.Ctx, w.table, computed)
}

// ValidateAll is Validate for a table's NOT NULL columns, unique keys and valid foreign keys, and
// verifies the index files of its computed keys.
// Its checks are left out, since they may depend on settings or the time.
func ValidateAll(c *eval.Context, txn *storage.Txn, target *logical.Target) error {
	latest := txn.Latest()
	defer latest.Close()
	w := newWriters(Env{Statement: NewStatement(latest, nil), Eval: c}).writerOf(target)
	err := errors.Join(w.validateNotNull(), txn.VerifyIndexes(c.Ctx, w.table, ComputedKeys(c, target)))
	for _, key := range w.keys {
		err = errors.Join(err, w.validateKey(key))
	}
	for _, fk := range w.references {
		if !fk.NotValid {
			err = errors.Join(err, w.validateForeignKey(fk))
		}
	}
	return err
}

func (w *writer) scan(columns []catalog.ColumnID, visit func(*vector.Batch) error) error {
	return w.snapshot.Scan(w.table, columns, func(b *vector.Batch) error {
		if w.eval.Ctx.Err() != nil {
			return context.Cause(w.eval.Ctx)
		}
		return visit(b)
	})
}

func (w *writer) scanKey(key tableKey, visit func(values []*vector.Vector) error) error {
	return w.scan(key.Reads, func(reads *vector.Batch) (err error) {
		values := reads.Columns
		if key.Compute != nil {
			if values, err = key.Compute(reads); err != nil {
				return err
			}
		}
		return visit(values)
	})
}

func (w *writer) validateNotNull() error {
	columns := slices.DeleteFunc(w.allColumns(), func(i int) bool { return !w.table.Columns[i].NotNull })
	return w.scan(columnIDs(w.table, columns), func(b *vector.Batch) error {
		at := slices.IndexFunc(b.Columns, (*vector.Vector).HasNulls)
		if at < 0 {
			return nil
		}
		name := w.table.Columns[columns[at]].Name
		err := pgerr.New(pgerr.NotNullViolation, `column "%s" of relation "%s" contains null values`, name, w.table.Name)
		err.Column = name
		return w.naming(err, w.table, "")
	})
}

func (w *writer) validateCheck(violated *eval.Expr, name string) error {
	return w.scan(columnIDs(w.table, w.allColumns()), func(b *vector.Batch) error {
		rows, err := violated.Select(b)
		if err != nil || len(rows) == 0 {
			return err
		}
		return w.naming(pgerr.New(pgerr.CheckViolation,
			`check constraint "%s" of relation "%s" is violated by some row`, name, w.table.Name), w.table, name)
	})
}

func (w *writer) validateKey(key *uniqueKey) error {
	if key.Exclusion != nil {
		return w.validateExclusion(key)
	}
	return w.scanKey(key.tableKey, func(values []*vector.Vector) error {
		probe := index.NewProbe(key.Key, values, nil)
		row := int32(-1)
		if earlier := probe.Repeats(); earlier != nil { // looking these up could find very many
			row = int32(slices.IndexFunc(earlier, func(other int32) bool { return other >= 0 }))
		} else if matches, err := w.snapshot.Lookup(cmp.Or(key.Across, w.table), probe); err != nil {
			return err
		} else if len(matches.Probes) > 1 {
			row = firstRepeated(matches.Probes)
		}
		if row < 0 {
			return nil
		}
		return w.naming(pgerr.New(pgerr.UniqueViolation, `could not create unique index "%s"`, key.index.Name).
			Detail("%s is duplicated.", key.show(w.eval.Env, values, row)), w.table, key.index.Name)
	})
}

func (w *writer) validateForeignKey(fk *foreignKey) error {
	return w.scanKey(fk.child, func(values []*vector.Vector) error {
		has, err := lookup(w.txn.Latest(), fk.Parent.Table, fk.parent, values)
		if orphans := fk.lacking(values, has); len(orphans) > 0 {
			return fk.orphanError(values, orphans[0])
		}
		return err
	})
}
