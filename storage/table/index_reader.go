package table

import (
	"bytes"
	"errors"
	"io"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/cache"
	"github.com/gpgo/gpgo/storage/indexfile"
)

// The kinds of thing that the cache keeps of an index.
var (
	cachedHead  = cache.Key{Kind: 0}
	cachedImage = cache.Key{Kind: 1}
)

// IndexReader reads an index from wherever it is nearest: the cache, its file, or
// else its data file. It belongs to one goroutine, and needs no closing.
type IndexReader struct {
	Head *indexfile.Head

	file   *IndexFile // nil for an index that is only in memory
	derive func(seed uint64) (*indexfile.Image, error)
	image  *indexfile.Image // once it has the whole
	buffer []byte
}

// ImageReader returns a reader of an index in memory.
func ImageReader(image *indexfile.Image) *IndexReader {
	return &IndexReader{Head: image.Head, image: image}
}

// Reader returns a reader of the index, which calls derive if that is lost.
func (x *IndexFile) Reader(derive func(seed uint64) (*indexfile.Image, error)) (_ *IndexReader, err error) {
	r := &IndexReader{Head: x.head.Load(), file: x, derive: derive}
	if r.Head != nil {
		return r, nil
	}
	r.Head, err = cache.Get(x.space.Cache, &x.cached, cachedHead, r.loadHead)
	if err != nil {
		return nil, err
	}
	x.pin(r.Head.Size(), func() bool { return x.head.CompareAndSwap(nil, r.Head) })
	return r, nil
}

func (r *IndexReader) loadHead() (head *indexfile.Head, err error) {
	err = r.file.read(func(in io.ReaderAt) (err error) {
		head, err = indexfile.ReadHead(in, r.file.Seed())
		return err
	})
	if !errors.Is(err, errNotStored) {
		return head, err
	}
	image, err := r.whole()
	if err != nil {
		return nil, err
	}
	return image.Head, nil
}

// whole returns all of the index, through the cache.
func (r *IndexReader) whole() (*indexfile.Image, error) {
	x := r.file
	return cache.Get(x.space.Cache, &x.cached, cachedImage, func() (image *indexfile.Image, err error) {
		err = x.read(func(in io.ReaderAt) (err error) {
			image, err = indexfile.ReadImage(in, x.Seed())
			return err
		})
		if !errors.Is(err, errNotStored) {
			return image, err
		}
		image, err = r.derive(x.Seed())
		if err == nil && x.space.StoresIndexes(x.of) {
			x.space.Warnings.Warn("could not write an index file", x.Store(image))
		}
		return image, err
	})
}

// Block returns one of the index's blocks, which lasts until the next call.
func (r *IndexReader) Block(i int) (block indexfile.Block, err error) {
	if r.image != nil {
		return r.image.Block(i), nil
	}
	x := r.file
	if !x.space.Cache.PrefersWhole(&x.cached, cachedImage, 1, r.Head.Blocks, r.Head.FileSize()) {
		err = x.read(func(in io.ReaderAt) (err error) {
			block, err = r.Head.ReadBlock(in, i, &r.buffer)
			return err
		})
		if !errors.Is(err, errNotStored) {
			return block, err
		}
	}
	image, err := r.whole()
	if err != nil {
		return block, err
	}
	if !image.Head.Matches(r.Head) {
		x.Discard()
		return block, pgerr.New(pgerr.DataCorrupted, `index file "%s" was written with other values than its expressions have now`, x.Path()).
			Hint("A function in an index must be immutable. Run REINDEX after changing one.")
	}
	r.image = image
	return image.Block(i), nil
}

// Filter returns nil unless the filter is in memory.
func (r *IndexReader) Filter() *indexfile.Filter { return r.file.Filter() }

// NoteMiss counts a search that found nothing, and pins the filter once there have been a few.
// So the first lookups after a start read little, and keys that the files' bounds tell apart take no memory.
func (r *IndexReader) NoteMiss() error {
	const worthReading = 4
	x := r.file
	if x.Filter() != nil {
		return nil
	}
	misses := x.misses.Add(1)
	if misses < worthReading || !x.space.Cache.CanPin(r.Head.FilterSize()) {
		return nil
	}
	var filter *indexfile.Filter
	read := func(in io.ReaderAt) (err error) {
		filter, err = r.Head.ReadFilter(in)
		return err
	}
	var err error
	if r.image != nil {
		err = read(bytes.NewReader(r.image.Data))
	} else {
		err = x.read(read)
	}
	if err == nil {
		x.pin(r.Head.FilterSize(), func() bool { return x.filter.CompareAndSwap(nil, filter) })
	} else if !errors.Is(err, errNotStored) {
		return err
	}
	return nil
}
