package objstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// local is this machine's files. A key is a path.
type local struct{ *Access }

// resolve follows the symbolic links of a path, whose last steps may not exist.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	parent, name := filepath.Split(strings.TrimRight(path, "/"))
	if parent == "" {
		return name
	}
	return filepath.Join(resolve(parent), name)
}

// permit refuses a path that leads into a forbidden directory, through whatever symbolic links.
func (l local) permit(path string) error {
	if len(l.Forbidden) == 0 {
		return nil
	}
	at := path
	if !filepath.IsAbs(at) {
		working, err := os.Getwd()
		if err != nil {
			return fileError("open", path, err)
		}
		at = working + "/" + at // Join would take .. back over a link
	}
	for at = resolve(at); ; at = filepath.Dir(at) {
		if info, err := os.Stat(at); err == nil && l.isForbidden(info) {
			return pgerr.New(pgerr.InsufficientPrivilege, `permission denied for file "%s"`, path).
				Detail("The data directory and the server's own process are out of reach.")
		}
		if at == filepath.Dir(at) {
			return nil
		}
	}
}

func (l local) isForbidden(info fs.FileInfo) bool {
	return info.IsDir() && slices.ContainsFunc(l.Forbidden, func(dir string) bool {
		forbidden, err := os.Stat(dir)
		return err == nil && os.SameFile(info, forbidden)
	})
}

func versionOf(info fs.FileInfo) string {
	return fmt.Sprint(info.Sys().(*syscall.Stat_t).Ino, "-", info.Size(), "-", info.ModTime().UnixNano())
}

func (l local) describe(path string, info fs.FileInfo) Object {
	o := Object{Store: l, Key: path, Name: path, Size: UnknownSize, IsFolder: info.IsDir()}
	if info.Mode().IsRegular() {
		o.Size = info.Size()
		o.Version = versionOf(info)
	} else {
		o.IsPipe = !o.IsFolder
	}
	return o
}

func (l local) Stat(_ context.Context, path string) (Object, error) {
	if err := l.permit(path); err != nil {
		return Object{}, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return Object{}, fileError("open", path, err)
	}
	return l.describe(path, info), nil
}

// List follows no link to a folder when it is deep, since links can form a circle.
func (l local) List(ctx context.Context, folder, prefix string, deep bool) (found []Object, _ error) {
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	if err := l.permit(folder + "."); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder + ".")
	if err != nil && !isMissing(err) {
		return nil, fileError("list", folder, err)
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		path := folder + entry.Name()
		info, err := os.Stat(path)
		switch {
		case err != nil && !isMissing(err):
			return nil, fileError("open", path, err)
		case err != nil, l.isForbidden(info):
		case deep && entry.IsDir() && !isHidden(entry.Name()):
			below, err := l.List(ctx, path+"/", "", true)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		case info.Mode().IsRegular(), info.IsDir() && !deep:
			found = append(found, l.describe(path, info))
		}
		if len(found) > MaxFiles {
			return nil, errTooManyFiles()
		}
	}
	return found, nil
}

func (l local) Open(ctx context.Context, o Object) (File, error) {
	if err := l.permit(o.Key); err != nil {
		return nil, err
	}
	file, err := openUntil(ctx, o.Key, os.O_RDONLY, o.IsPipe)
	if err != nil {
		return nil, fileError("open", o.Name, err)
	}
	// Closing a pipe wakes its reader.
	stop := context.AfterFunc(ctx, func() { _ = file.Close() })
	return &localFile{ctx: ctx, file: file, object: o, stop: stop}, nil
}

// openUntil opens a file. A pipe waits for its other end, which only the end of ctx cuts short.
func openUntil(ctx context.Context, path string, mode int, isPipe bool) (*os.File, error) {
	if !isPipe {
		return os.OpenFile(path, mode, 0)
	}
	opened := make(chan struct{})
	defer close(opened)
	// Nothing interrupts the open, so a cancellation plays the other end until it has returned.
	stop := context.AfterFunc(ctx, func() {
		if otherEnd, err := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK, 0); err == nil {
			<-opened
			_ = otherEnd.Close() // nothing was written
		}
	})
	defer stop()
	file, err := os.OpenFile(path, mode, 0)
	if err == nil && ctx.Err() != nil {
		_ = file.Close() // nothing was written
		return nil, context.Cause(ctx)
	}
	return file, err
}

type localFile struct {
	ctx    context.Context
	file   *os.File
	object Object
	stop   func() bool
}

func (f *localFile) Read(p []byte) (int, error) { return f.verified(f.file.Read(p)) }

func (f *localFile) ReadAt(p []byte, offset int64) (int, error) {
	return f.verified(f.file.ReadAt(p, offset))
}

// verified passes on the result of a read, unless the file is no longer the version that was found.
func (f *localFile) verified(n int, err error) (int, error) {
	if cause := context.Cause(f.ctx); cause != nil {
		return 0, cause
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, fileError("read", f.object.Name, err)
	}
	if info, statErr := f.file.Stat(); statErr == nil && !f.object.IsPipe && versionOf(info) != f.object.Version {
		return 0, errChanged(f.object.Name)
	}
	return n, err
}

func (f *localFile) Section() (*io.SectionReader, error) {
	if f.object.IsPipe {
		return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a regular file`, f.object.Name)
	}
	return io.NewSectionReader(f, 0, f.object.Size), nil
}

func (f *localFile) Close() error {
	f.stop()
	return f.file.Close()
}

func (l local) Remove(_ context.Context, path string) error {
	if err := l.permit(path); err != nil {
		return err
	}
	return fileError("remove", path, os.Remove(path))
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func fileError(verb, path string, err error) error {
	if _, isWorded := errors.AsType[*pgerr.Error](err); err == nil || isWorded {
		return err
	}
	code := pgerr.IOError
	switch {
	case isMissing(err):
		code = pgerr.UndefinedFile
	case errors.Is(err, fs.ErrPermission):
		code = pgerr.InsufficientPrivilege
	case errors.Is(err, syscall.ENOSPC):
		code = pgerr.DiskFull
	case errors.Is(err, syscall.EISDIR):
		code = pgerr.WrongObjectType
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno // without the path, which may be the hidden one
	}
	return pgerr.New(code, `could not %s file "%s": %w`, verb, path, err)
}
