package system

import (
	"context"
	"errors"
	"io"
	"sync"

	"github.com/gpgo/gpgo/sql/function/kernel"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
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
		check(context.Canceled)
	}
	if len(r.names) == 0 {
		return "", nil, false
	}
	name = r.names[0]
	if r.file == nil {
		r.file = must(r.backup.Open(name))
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

func backupFiles(r *kernel.Row) kernel.Set {
	backup := must(envOf(r.Call).Guard().StartBackup())
	reader := &backupReader{backup: backup, names: backup.Names}
	context.AfterFunc(r.Ctx, reader.close)
	return func() (types.Value, bool) {
		name, data, ok := reader.next()
		return r.Record(types.TextValue(name), types.Value{Bytes: data}), ok
	}
}

func init() {
	define("gpgo_backup", "The files of a consistent copy of the data directory, in chunks; gpgo backup calls it.",
		kernel.F1("-> path text, data bytea", backupFiles, kernel.Volatile))
}
