package storage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/datadir"
)

// commitRow commits one row by itself.
func commitRow(s *Store, def *catalog.Table, key int64, value string) error {
	txn := s.Begin()
	defer txn.Rollback()
	if _, err := txn.Insert(ctx, def, contents{key: value}.batch([]int64{key}), nil); err != nil {
		return err
	}
	return txn.Commit(ctx)
}

func markedValue(i int) string { return fmt.Sprintf("value-%03d", i) }

// serveHistory returns a store whose log has a table of its own and then 30 commits of a marked row each.
func serveHistory(t *testing.T) (*Store, model) {
	s := open(t, t.TempDir(), smallOptions(nil, 2))
	t.Cleanup(func() { must(t, s.Close()) })
	def, rows := fill(t, s, "t")
	must(t, s.db.Flush())
	for i := range 30 {
		rows[int64(1000+i)] = markedValue(i)
		must(t, commitRow(s, def, int64(1000+i), markedValue(i)))
	}
	return s, model{"t": rows}
}

func takeBackup(t *testing.T, s *Store) map[string]string {
	backup, err := s.StartBackup()
	must(t, err)
	files := map[string]string{}
	for _, name := range backup.Names {
		f, err := backup.Open(name)
		must(t, err)
		data, err := io.ReadAll(f)
		must(t, errors.Join(err, f.Close()))
		files[name] = string(data)
	}
	must(t, backup.Close())
	return files
}

func writeFiles(t *testing.T, files map[string]string) (dir string) {
	dir = t.TempDir()
	for name, data := range files {
		path := filepath.Join(dir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(data), 0o600)))
	}
	return dir
}

func flipped(data string, at int) string {
	b := []byte(data)
	b[at] ^= 0x10
	return string(b)
}

// harms returns copies of files in which one is missing, cut or changed.
func harms(files map[string]string, name string) map[string]map[string]string {
	with := func(data string) map[string]string {
		harmed := maps.Clone(files)
		harmed[name] = data
		return harmed
	}
	data := files[name]
	all := map[string]map[string]string{"missing": maps.Clone(files)}
	delete(all["missing"], name)
	if data != "" {
		all["empty"] = with("")
		all["cut by a third"] = with(data[:len(data)*2/3])
		all["cut by a byte"] = with(data[:len(data)-1])
		all["changed"] = with(flipped(data, len(data)/2))
	}
	return all
}

// mustRefuse holds that neither a check nor a server takes the files, and that they stay as they are.
func mustRefuse(t *testing.T, what string, files map[string]string) {
	t.Helper()
	dir := writeFiles(t, files)
	if report, err := Check(ctx, dir, smallOptions(nil, 2), noRules); err == nil && report.Problems == nil {
		t.Errorf("%s: the check passes", what)
	}
	if s, err := Open(dir, smallOptions(nil, 2)); err == nil {
		t.Errorf("%s: it opens", what)
		must(t, s.Close())
	} else if !maps.Equal(filesUnder(t, dir), files) {
		t.Errorf("%s: the directory was changed", what)
	}
}

// mustOpenQuietly holds that the files pass a check unchanged, and open twice with the wanted rows.
func mustOpenQuietly(t *testing.T, files map[string]string, want model) {
	t.Helper()
	var logged bytes.Buffer
	dir, options := writeFiles(t, files), smallOptions(nil, 2)
	options.Logger = slog.New(slog.NewTextHandler(&logged, nil))
	report, err := Check(ctx, dir, options, noRules)
	must(t, err)
	if report.Problems != nil || !maps.Equal(filesUnder(t, dir), files) {
		t.Errorf("the check changed the directory, or found %v", report.Problems)
	}
	for range 2 {
		s := open(t, dir, options)
		got, err := readStore(s)
		must(t, errors.Join(err, s.Close()))
		if !got.equal(want) || logged.Len() > 0 {
			t.Errorf("got %v, want %v; the log has %q", got, want, &logged)
		}
	}
}

func TestDamagedBackupIsRefused(t *testing.T) {
	s, want := serveHistory(t)
	files := takeBackup(t, s)
	mustOpenQuietly(t, files, want)
	for name := range files {
		for harm, harmed := range harms(files, name) {
			switch what := name + " " + harm; what {
			case "BACKUP missing", "FORMAT cut by a byte": // which lose nothing
				mustOpenQuietly(t, harmed, want)
			default:
				mustRefuse(t, what, harmed)
			}
		}
	}
}

func TestBackupOfFormat1IsRefusedOnlyIfItsLogLostSomething(t *testing.T) {
	s, want := serveHistory(t)
	files := takeBackup(t, s)
	delete(files, datadir.BackupFile)
	files[datadir.FormatFile] = "gpgo data directory, format 1\n"
	mustOpenQuietly(t, files, want)
	for _, name := range []string{newestFile(files, ".log"), newestFile(files, "/MANIFEST"), newestFile(files, ".sst")} {
		for harm, harmed := range harms(files, name) {
			mustRefuse(t, name+" "+harm, harmed)
		}
	}
}

func newestFile(files map[string]string, infix string) (newest string) {
	for name := range files {
		if strings.Contains(name, infix) {
			newest = max(newest, name)
		}
	}
	return newest
}

func TestDamageToTheFirstCommitsIsRefused(t *testing.T) {
	s := open(t, t.TempDir(), smallOptions(nil, 2))
	def, _ := fill(t, s, "t")
	// Only a later record proves that the first was synced, and the very next one may not; see the test below.
	for i := range 6 {
		must(t, commitRow(s, def, int64(1000+i), markedValue(i)))
	}
	killed := filesUnder(t, s.Path())
	must(t, s.Close())
	name := newestFile(killed, ".log")
	killed[name] = flipped(killed[name], strings.Index(killed[name], markedValue(0)))
	mustRefuse(t, "a new directory", killed)
}

func TestRecentDamageIsToldFromACrash(t *testing.T) {
	s, want := serveHistory(t)
	killed := filesUnder(t, s.Path()) // with no mark, as the background has not run
	mustOpenQuietly(t, killed, want)

	name := newestFile(killed, ".log")
	log := killed[name]
	harmed := maps.Clone(killed)
	// Every field of a record, its header too.
	for at := strings.Index(log, markedValue(24)); at < strings.Index(log, markedValue(25)); at += scale(5, 1) {
		harmed[name] = flipped(log, at)
		mustRefuse(t, fmt.Sprint("byte ", at), harmed)
	}

	// The last record may have been made before Pebble noted the sync of the one before it.
	var logged bytes.Buffer
	options := smallOptions(nil, 2)
	options.Logger = slog.New(slog.NewTextHandler(&logged, nil))
	harmed[name] = flipped(log, strings.Index(log, markedValue(28)))
	dir := writeFiles(t, harmed)
	if report, err := Check(ctx, dir, options, noRules); err == nil && report.Problems == nil {
		t.Error("damage to the last record but one passes the check")
	}
	opened, err := Open(dir, options)
	if err == nil {
		must(t, opened.Close())
	}
	if !strings.Contains(fmt.Sprint(err, &logged), "damaged") {
		t.Errorf("damage to the last record but one gave %v", err)
	}

	harmed[name] = log[:strings.Index(log, markedValue(29))]
	delete(want["t"], 1029)
	mustOpenQuietly(t, harmed, want)

	// The manifest's last edit names the table that has all earlier commits.
	harmed = maps.Clone(killed)
	maps.DeleteFunc(harmed, func(other, _ string) bool { return strings.HasSuffix(other, ".log") && other != name })
	manifest := newestFile(killed, "/MANIFEST")
	harmed[manifest] = flipped(killed[manifest], len(killed[manifest])-2)
	mustRefuse(t, "the manifest's end", harmed)
}
