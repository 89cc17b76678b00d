package system

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/sql/types/datetime"
	"github.com/gpgo/gpgo/storage"
)

// backupChunk is small, as a batch holds some two thousand of them.
const backupChunk = 4 << 10

// backupReader reads a backup's files one after another.
type backupReader struct {
	mu     sync.Mutex
	backup *storage.Backup // nil once closed
	names  []string
	file   io.ReadCloser
	chunk  [backupChunk]byte
}

// next returns a chunk of the current file. Every file ends with a short one, which may be empty.
func (r *backupReader) next() (name string, data []byte, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.backup == nil {
		pgerr.Check(context.Canceled)
	}
	if len(r.names) == 0 {
		return "", nil, false
	}
	name = r.names[0]
	if r.file == nil {
		r.file = pgerr.Must(r.backup.Open(name))
	}
	n, err := io.ReadFull(r.file, r.chunk[:])
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err, r.file, r.names = r.file.Close(), nil, r.names[1:]
	}
	if err != nil {
		panic(pgerr.New(pgerr.IOError, `could not read file "%s": %w`, name, err))
	}
	return name, r.chunk[:n], true
}

func (r *backupReader) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.file != nil {
		_ = r.file.Close()
	}
	// A copy of the log that cannot be removed now goes at the next start.
	_, r.backup = r.backup.Close(), nil
}

func startBackup(r *kernel.Row) *backupReader {
	reader := &backupReader{backup: pgerr.Must(envOf(r.Call).Guard().StartBackup())}
	reader.names = reader.backup.Names
	return reader
}

// rows hands the reader over to the statement, whose end closes it.
func (r *backupReader) rows(row *kernel.Row) kernel.Set {
	context.AfterFunc(row.Ctx, r.close)
	return kernel.Stream(func() (types.Value, bool) {
		name, data, ok := r.next()
		return row.Record(types.TextValue(name), types.Value{Bytes: data}), ok
	})
}

func backupFiles(r *kernel.Row) kernel.Set { return startBackup(r).rows(r) }

// lackingFiles takes an archive's holdings as JSON. It first yields the backup's list, as a file without a name.
func lackingFiles(r *kernel.Row, holdingsText []byte) kernel.Set {
	var holdings map[string]int64
	if err := json.Unmarshal(holdingsText, &holdings); err != nil {
		panic(pgerr.New(pgerr.InvalidParameterValue, "the holdings of an archive must be an object of sizes"))
	}
	reader := startBackup(r)
	described, err := reader.backup.Describe()
	var list []byte
	if err == nil {
		list, err = described.Encode()
	}
	if err != nil {
		reader.close()
		pgerr.Check(err)
	}
	reader.file, reader.names = io.NopCloser(bytes.NewReader(list)), []string{""}
	for _, f := range described.Lacking(holdings) {
		reader.names = append(reader.names, f.Name)
	}
	return reader.rows(r)
}

func archiveStatus(r *kernel.Row) kernel.Set {
	status := pgerr.Must(envOf(r.Call).Guard().ArchiveStatus())
	if status == nil {
		return kernel.SetOf(nil)
	}
	until, failure := types.Null, types.Null
	if !status.Time.IsZero() {
		until = types.IntValue(datetime.FromTime(status.Time))
	}
	if status.Err != nil {
		failure = types.TextValue(status.Err.Error())
	}
	return kernel.SetOf([]types.Value{r.Record(types.TextValue(status.Location), until, types.FloatValue(status.Lag.Seconds()), failure)})
}

func init() {
	define("gpgo_backup", "The files of a consistent copy of the data directory, in chunks; gpgo backup calls it.",
		kernel.F1("-> path text, data bytea", backupFiles, kernel.Volatile),
		kernel.F2("holdings json -> path text, data bytea", lackingFiles, kernel.Volatile))
	define("gpgo_archive_status", "How far the server's archive has come. It has no row if there is none.",
		kernel.F1("-> location text, archived_until timestamptz, lag_seconds float8, last_error text", archiveStatus, kernel.Volatile))
	define("gpgo_archive_flush", "Waits until the server's archive has every commit so far.", kernel.F1("-> void", func(r *kernel.Row) types.Value {
		pgerr.Check(envOf(r.Call).Guard().FlushArchive(r.Ctx))
		return types.Value{}
	}, kernel.Volatile))
}
