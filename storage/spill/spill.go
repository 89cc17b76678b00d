// Package spill keeps batches that do not fit in memory in temporary files.
// Every batch is checksummed. Nothing is synced, and start-up empties the directory.
//
// All files together take at most half of the space that would be free without
// them, so that statements which spill leave others the room to commit.
//
// This package is part of the engine's inside and has no stable API.
package spill

import (
	"errors"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/zeebo/xxh3"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
	"github.com/gpgo/gpgo/storage/batchcodec"
	"github.com/gpgo/gpgo/storage/disk"
)

// Dir is a directory of temporary files, as one of its users has it. Any goroutine may use it.
type Dir struct {
	fs   vfs.FS
	path string
	all  *totals

	// used is the bytes of this user's open files.
	used, limit atomic.Int64
	files       atomic.Int64
	// written and created count its bytes and files, whether or not they are still open.
	written, created atomic.Int64
}

// totals is what all users of a directory share.
type totals struct {
	// created counts files, and used the bytes of those that are open.
	created, used atomic.Int64
}

// NoLimit leaves a user's files to the bound on all files.
const NoLimit = -1

// OpenDir creates the directory, or empties it.
func OpenDir(fs vfs.FS, path string) (*Dir, error) {
	if err := errors.Join(fs.RemoveAll(path), fs.MkdirAll(path, 0o700)); err != nil {
		return nil, disk.Error("create", path, err)
	}
	shared := Dir{fs: fs, path: path, all: new(totals)}
	return shared.NewUser(), nil
}

// NewUser returns the directory for a user whose files count towards a limit of their own. At first there is none.
func (d *Dir) NewUser() *Dir {
	user := &Dir{fs: d.fs, path: d.path, all: d.all}
	user.SetLimit(NoLimit)
	return user
}

// SetLimit bounds the bytes that the user's files hold together.
func (d *Dir) SetLimit(bytes int64) { d.limit.Store(bytes) }

// Usage returns the bytes and the number of the user's open files.
func (d *Dir) Usage() (bytes, files int64) { return d.used.Load(), d.files.Load() }

// Written returns the bytes and the number of all the files that the user has had.
func (d *Dir) Written() (bytes, files int64) { return d.written.Load(), d.created.Load() }

// reserve counts more bytes, unless they pass the user's limit or the bound on all files.
func (d *Dir) reserve(bytes int64) error {
	used := d.used.Add(bytes)
	usedByAll := d.all.used.Add(bytes)
	limit := d.limit.Load()
	if limit != NoLimit && used > limit {
		d.release(bytes)
		return pgerr.New(pgerr.ConfigurationLimitExceeded, `temporary file size exceeds "temp_file_limit" (%dkB)`, limit>>10)
	}
	// As much must stay free as the files take.
	if err := disk.CheckSpace(d.fs, d.path, bytes+usedByAll); err != nil {
		d.release(bytes)
		return pgerr.From(err).Detail("Temporary files may take half of the disk's free space, and have %d kB.", usedByAll>>10)
	}
	return nil
}

func (d *Dir) release(bytes int64) {
	d.used.Add(-bytes)
	d.all.used.Add(-bytes)
}

// File is a sequence of batches. One goroutine writes it. That one may read it meanwhile, and any may afterwards.
type File struct {
	dir    *Dir
	path   string
	file   vfs.File
	frames []frame
	size   int64
}

type frame struct {
	offset, length int64
	checksum       uint64
}

// buffers are shared, since a join that spills writes to many files in turn.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

// Create returns an empty file, which the caller must Close.
func (d *Dir) Create() (*File, error) {
	metrics.SpillFiles.Inc()
	path := d.fs.PathJoin(d.path, strconv.FormatInt(d.all.created.Add(1), 10)+".spill")
	file, err := d.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, disk.Error("create", path, err)
	}
	d.files.Add(1)
	d.created.Add(1)
	return &File{dir: d, path: path, file: file}, nil
}

// Write appends a batch.
func (f *File) Write(b *vector.Batch) error {
	buf := buffers.Get().(*[]byte)
	defer buffers.Put(buf)
	*buf = batchcodec.Append((*buf)[:0], b)
	next := frame{offset: f.size, length: int64(len(*buf)), checksum: xxh3.Hash(*buf)}
	if err := f.dir.reserve(next.length); err != nil {
		return err
	}
	if _, err := f.file.Write(*buf); err != nil {
		f.dir.release(next.length)
		return disk.Error("write", f.path, err)
	}
	f.frames = append(f.frames, next)
	f.size += next.length
	f.dir.written.Add(next.length)
	metrics.SpillBytes.Add(float64(next.length))
	return nil
}

// Size returns the bytes written.
func (f *File) Size() int64 { return f.size }

// Close removes the file. Closing it again does nothing.
func (f *File) Close() error {
	if f.file == nil {
		return nil
	}
	err := errors.Join(f.file.Close(), f.dir.fs.Remove(f.path))
	f.file = nil
	f.dir.release(f.size)
	f.dir.files.Add(-1)
	if err != nil {
		return disk.Error("remove", f.path, err)
	}
	return nil
}

// Reader reads a File's batches. It belongs to one goroutine.
type Reader struct {
	file *File
	next int
	// loaded is the number of the batch that batch holds, or -1.
	loaded int
	buf    []byte
	batch  vector.Batch
}

// Reader returns a reader at the file's start.
func (f *File) Reader() *Reader { return &Reader{file: f, loaded: -1} }

// Next returns a batch that lasts until the next call, or nil at the end.
func (r *Reader) Next() (*vector.Batch, error) {
	if r.next == len(r.file.frames) {
		return nil, nil
	}
	r.next++
	return r.Batch(r.next - 1)
}

// Batch returns the batch with the given number, from zero. It lasts until another is read.
func (r *Reader) Batch(number int) (*vector.Batch, error) {
	if number == r.loaded {
		return &r.batch, nil
	}
	r.loaded = -1
	f := r.file
	frame := f.frames[number]
	r.buf = vector.Resize(r.buf, int(frame.length))
	if _, err := f.file.ReadAt(r.buf, frame.offset); err != nil {
		return nil, disk.Error("read", f.path, err)
	}
	if xxh3.Hash(r.buf) != frame.checksum {
		return nil, pgerr.New(pgerr.DataCorrupted, `temporary file "%s" is damaged`, f.path)
	}
	if err := batchcodec.Decode(&r.batch, r.buf); err != nil {
		return nil, err
	}
	r.loaded = number
	return &r.batch, nil
}
