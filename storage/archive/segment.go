package archive

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Segment is a run of the commit log's batches, which follows a backup and the segments before it.
type Segment struct {
	Backup string
	// Number counts from 1.
	Number int
	// Until is the time of its last batch.
	Until time.Time
	// addsFiles says that it has a list.
	addsFiles bool
}

func segmentsFolder(backup string) string { return commitsFolder + backup + "/" }

func (s Segment) stem() string {
	return fmt.Sprintf("%s%08d-%s", segmentsFolder(s.Backup), s.Number, formatTime(s.Until))
}

// Key is that of the object with its records.
func (s Segment) Key() string { return s.stem() + logSuffix }

// Announce lists the files that a segment adds, before they and then the segment are put.
func (a *Archive) Announce(ctx context.Context, s Segment, files []File) error {
	if len(files) == 0 {
		return nil
	}
	return a.putJSON(ctx, s.stem()+listSuffix, files)
}

// FilesOf returns those that a segment adds.
func (a *Archive) FilesOf(ctx context.Context, s Segment) (files []File, _ error) {
	if !s.addsFiles {
		return nil, nil
	}
	if err := a.getJSON(ctx, s.stem()+listSuffix, &files); err != nil {
		return nil, err
	}
	return files, a.checkNames(files)
}

// segments returns those of a backup, in order. Some may be missing.
func (a *Archive) segments(ctx context.Context, backup string) (segments []Segment, _ error) {
	folder := segmentsFolder(backup)
	objects, err := a.sizes(ctx, folder)
	for _, key := range slices.Sorted(maps.Keys(objects)) {
		stem, isLog := strings.CutSuffix(key, logSuffix)
		digits, stamp, _ := strings.Cut(strings.TrimPrefix(stem, folder), "-")
		number, numberErr := strconv.Atoi(digits)
		until, timeErr := time.Parse(timeLayout, stamp)
		if isLog && numberErr == nil && timeErr == nil {
			_, addsFiles := objects[stem+listSuffix]
			segments = append(segments, Segment{Backup: backup, Number: number, Until: until, addsFiles: addsFiles})
		}
	}
	return segments, err
}

// A segment is records. Each has a time in microseconds since 1970 and a length, both of 8 bytes, and then a batch.
const recordHeaderBytes = 16

// WriteRecord adds one to a segment.
func WriteRecord(w *bufio.Writer, at time.Time, batch []byte) error {
	var header [recordHeaderBytes]byte
	binary.BigEndian.PutUint64(header[:], uint64(at.UnixMicro()))
	binary.BigEndian.PutUint64(header[8:], uint64(len(batch)))
	if _, err := w.Write(header[:]); err != nil {
		return err
	}
	// In parts that its buffer copies, since a file of Pebble's may change what it is given.
	for part := range slices.Chunk(batch, w.Size()) {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}

// ReadRecord returns the next of a segment that has been verified, or io.EOF.
func ReadRecord(r io.Reader) (at time.Time, batch []byte, _ error) {
	var header [recordHeaderBytes]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return at, nil, err
	}
	var content bytes.Buffer
	length := int64(binary.BigEndian.Uint64(header[8:]))
	if _, err := io.CopyN(&content, r, length); errors.Is(err, io.EOF) {
		return at, nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return at, nil, err
	}
	return time.UnixMicro(int64(binary.BigEndian.Uint64(header[:]))), content.Bytes(), nil
}
