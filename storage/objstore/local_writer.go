package objstore

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/storage/disk"
)

// HiddenPrefix starts the name of a local file until it is committed.
const HiddenPrefix = ".gpgo-"

// Create writes to a hidden file beside the path, which Commit renames. A pipe or a device is written directly.
func (l local) Create(ctx context.Context, path string) (_ Writer, err error) {
	if err := l.permit(path); err != nil {
		return nil, err
	}
	w := &localWriter{name: path, target: resolve(path), durable: l.Durable}
	old, statErr := os.Stat(path)
	if statErr == nil && !old.Mode().IsRegular() {
		w.file, err = openUntil(ctx, path, os.O_WRONLY, !old.IsDir())
		context.AfterFunc(ctx, w.Abort) // which wakes a write to a pipe that nobody reads
		return w, fileError("create", path, err)
	}
	dir := filepath.Dir(w.target)
	if l.MakeFolders {
		err = w.makeFolder(dir)
	}
	if err == nil {
		w.hidden = filepath.Join(dir, HiddenPrefix+rand.Text())
		w.file, err = os.OpenFile(w.hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	}
	if err == nil && statErr == nil {
		err = w.file.Chmod(old.Mode().Perm())
	}
	if err != nil {
		w.Abort()
		return nil, fileError("create", path, err)
	}
	return w, nil
}

type localWriter struct {
	name, target string
	// hidden is the file that is written, or empty if that is the target itself.
	hidden string
	file   *os.File
	// made are the folders that did not exist, outermost first.
	made                   []string
	durable, keepsExisting bool
}

func (w *localWriter) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := w.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	w.made = append(w.made, dir)
	return os.MkdirAll(dir, 0o777) // another statement may be making it too
}

func (w *localWriter) Write(p []byte) (int, error) {
	n, err := w.file.Write(p)
	return n, fileError("write", w.name, err)
}

func (w *localWriter) Finish() (err error) {
	if w.hidden != "" {
		err = w.file.Sync()
	}
	return fileError("write", w.name, errors.Join(err, w.file.Close()))
}

func (w *localWriter) Commit() error {
	if w.hidden == "" {
		return nil
	}
	switch err := w.moveIntoPlace(); {
	case errors.Is(err, fs.ErrExist):
		return errExists(w.name)
	case err != nil:
		return fileError("write", w.name, err)
	}
	w.hidden = ""
	if !w.durable {
		return nil
	}
	for _, named := range append(slices.Clip(w.made), w.target) {
		if err := disk.SyncDir(vfs.Default, filepath.Dir(named)); err != nil {
			return fileError("write", w.name, err)
		}
	}
	return nil
}

// moveIntoPlace gives the hidden file its name. Unlike a rename, a link fails if that is taken.
func (w *localWriter) moveIntoPlace() error {
	if !w.keepsExisting {
		return os.Rename(w.hidden, w.target)
	}
	if err := os.Link(w.hidden, w.target); err != nil {
		return err
	}
	return os.Remove(w.hidden)
}

// Abort has nobody to tell of its own failures, and leaves a folder that is not empty.
func (w *localWriter) Abort() {
	_ = w.file.Close()
	if w.hidden != "" {
		_ = os.Remove(w.hidden)
	}
	for _, dir := range slices.Backward(w.made) {
		_ = os.Remove(dir)
	}
}
