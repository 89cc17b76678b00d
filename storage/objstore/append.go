package objstore

import (
	"context"
	"errors"
	"io"
	"os"
	"syscall"

	"github.com/gpgo/gpgo/internal/tempfile"
)

// Append starts content that Commit adds to the end of a local file, whole or not at all.
func (a *Access) Append(_ context.Context, path string) (Writer, error) {
	if err := (local{a}).permit(path); err != nil {
		return nil, err
	}
	pending, err := tempfile.Create(a.TempDir)
	if err != nil {
		return nil, fileError("write", path, err)
	}
	return &appender{local: local{a}, path: path, pending: pending}, nil
}

type appender struct {
	local
	path    string
	pending *os.File
}

func (w *appender) Write(p []byte) (int, error) {
	n, err := w.pending.Write(p)
	return n, fileError("write", w.path, err)
}

func (w *appender) Finish() error {
	_, err := w.pending.Seek(0, io.SeekStart)
	return fileError("write", w.path, err)
}

func (w *appender) Commit() error {
	defer w.Abort()
	// A link that led nowhere when it was permitted must not make a file now.
	file, err := os.OpenFile(resolve(w.path), os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW, 0o666)
	if err != nil {
		return fileError("open", w.path, err)
	}
	return fileError("write", w.path, errors.Join(w.addTo(file), file.Close()))
}

func (w *appender) addTo(file *os.File) error {
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	before, err := file.Stat()
	if err != nil {
		return err
	}
	if _, err := io.Copy(file, w.pending); err != nil {
		return errors.Join(err, file.Truncate(before.Size()))
	}
	return nil
}

func (w *appender) Abort() { _ = w.pending.Close() }
