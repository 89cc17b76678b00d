package storage

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gpgo/gpgo/storage/datadir"
)

func TestBackupHasIndexFilesAndCheckNamesADamagedOne(t *testing.T) {
	s := open(t, t.TempDir(), smallOptions(nil, 2))
	defer func() { must(t, s.Close()) }()
	def, rows := fill(t, s, "t")
	txn := s.Begin()
	must(t, errors.Join(toggleIndex(txn, def), txn.Commit(ctx)))
	files := takeBackup(t, s)
	mustOpenQuietly(t, files, model{"t": rows})

	delete(files, datadir.BackupFile) // whose checksums would notice first
	indexes := 0
	for name, data := range files {
		if !strings.HasSuffix(name, datadir.IndexSuffix) {
			continue
		}
		indexes++
		dir := writeFiles(t, files)
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(flipped(data, len(data)/2)), 0o600))
		report, err := Check(ctx, dir, smallOptions(nil, 2), noRules)
		must(t, err)
		if len(report.Problems) != 1 || !strings.Contains(report.Problems[0].Error(), filepath.Base(name)) {
			t.Errorf("with %s damaged, the check finds %v", name, report.Problems)
		}
	}
	if indexes == 0 {
		t.Error("the backup has no index files")
	}
}

func TestVacuumHoldsUpNoOtherTable(t *testing.T) {
	s := open(t, t.TempDir(), smallOptions(nil, 2))
	defer func() { must(t, s.Close()) }()
	busy, _ := fill(t, s, "busy")
	other, _ := fill(t, s, "other")
	// This is all that a compaction ever holds.
	held := s.sharedTable(busy.Storage)
	held.compacting <- struct{}{}
	held.manifestMu.Lock()
	defer held.manifestMu.Unlock()

	patience, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	must(t, errors.Join(commitRow(s, other, 1000, "v"), s.Vacuum(patience, other), s.backgroundRound(patience)))
}
