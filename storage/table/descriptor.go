package table

import (
	"io"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// keptDescriptors counts those of the whole process.
var keptDescriptors atomic.Int64

// mostDescriptors leaves nearly all that the process may have to connections, spills and the log.
var mostDescriptors = sync.OnceValue(func() int64 {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return 0
	}
	return int64(min(limit.Cur/8, 1<<14))
})

// descriptor keeps a file open for lookups, to which opening it would cost as much as reading it.
type descriptor struct {
	// mu is held to read, and exclusively to open or close.
	mu   sync.RWMutex
	file vfs.File
}

// withDescriptor is withFile, but keeps the file open if a descriptor can be spared and the read succeeds.
func (s *Space) withDescriptor(d *descriptor, path string, read func(io.ReaderAt) error) error {
	wasOpen, err := d.read(read)
	if !wasOpen && s.keepOpen(d, path) {
		wasOpen, err = d.read(read)
	}
	if !wasOpen {
		return s.withFile(path, read)
	}
	if err != nil {
		s.closeDescriptor(d) // the file may be put right
	}
	return err
}

func (d *descriptor) read(read func(io.ReaderAt) error) (wasOpen bool, _ error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.file == nil {
		return false, nil
	}
	return true, read(d.file)
}

func (s *Space) keepOpen(d *descriptor, path string) (isOpen bool) {
	if keptDescriptors.Load() >= mostDescriptors() {
		return false
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file != nil {
		return true
	}
	file, err := s.Dir.FS.Open(path)
	if err != nil {
		return false // withFile will say why
	}
	d.file = file
	s.descriptors.Store(d, nil)
	keptDescriptors.Add(1)
	return true
}

// closeDescriptor must follow the removal of a file, or a reader could open it again in between.
func (s *Space) closeDescriptor(d *descriptor) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file == nil {
		return
	}
	s.Warnings.Warn("could not close a file", d.file.Close())
	d.file = nil
	s.descriptors.Delete(d)
	keptDescriptors.Add(-1)
}

// Close frees the cache, and closes the files that are kept open.
func (s *Space) Close() {
	s.Cache.Close()
	for d := range s.descriptors.Range {
		s.closeDescriptor(d.(*descriptor))
	}
}
