// Package tempfile keeps a stream on disk, so that it can be read again or in any order.
// The copy has no name, and so is gone once it is closed or the process ends.
//
// This package is part of the engine's inside and has no stable API.
package tempfile

import (
	"errors"
	"io"
	"os"
)

// File is a copy of a stream. It is read from its start.
type File struct {
	*io.SectionReader
	file *os.File
}

// Create returns an empty file without a name, in a directory or, if that is empty, the system's.
func Create(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "gpgo-copy-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Copy reads a stream to its end, into a file that Create makes.
func Copy(dir string, stream io.Reader) (*File, error) {
	file, err := Create(dir)
	if err != nil {
		return nil, err
	}
	size, err := io.Copy(file, stream)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &File{io.NewSectionReader(file, 0, size), file}, nil
}

// Section returns another reader of the whole copy. It never fails.
func (f *File) Section() (*io.SectionReader, error) {
	return io.NewSectionReader(f.file, 0, f.Size()), nil
}

// Close frees the copy's space.
func (f *File) Close() error { return f.file.Close() }
