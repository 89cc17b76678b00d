package logdb

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/batchrepr"
	"github.com/cockroachdb/pebble/v2/record"

	"github.com/gpgo/gpgo/storage/disk"
)

// Verify looks for the losses that Pebble passes over in silence: a damaged record near
// the end of a write-ahead file, and batches that neither the manifest nor such a file has.
// It calls visit with each batch of the write-ahead files, in order.
//
// A doubt is a loss that a power cut may have caused, in which case no commit is missing.
func Verify(c Config, visit func(batchrepr.Reader)) (doubt, err error) {
	names, err := c.FS.List(c.Path)
	if err != nil {
		return nil, err
	}
	flushed, err := readManifest(c, names)
	if err != nil {
		return nil, err
	}
	const firstSequence = 10 // of a new Pebble database
	next := max(flushed.lastSequence+1, firstSequence)
	for _, number := range writeAheadNumbers(names) {
		if number < flushed.firstWriteAhead {
			continue
		}
		name := fmt.Sprintf("%06d.log", number)
		data, err := disk.ReadFile(c.FS, c.FS.PathJoin(c.Path, name))
		if err != nil {
			return nil, err
		}
		file := writeAhead{data: data, number: uint32(number)}
		isFirst := true
		for batch := range file.records {
			header, _ := batchrepr.ReadHeader(batch) // Pebble has read it
			// Excising a range takes one number, which is in no file until the manifest has it.
			if isFirst && uint64(header.SeqNum) > next+1 {
				return nil, fmt.Errorf("the records from number %d on, which came before %s, are missing", next, name)
			}
			isFirst = false
			next = max(next, uint64(header.SeqNum)+uint64(header.Count))
			visit(batchrepr.Read(batch))
		}
		followed, synced := file.lookPastEnd()
		switch {
		case synced:
			return nil, fmt.Errorf("%s has a bad record at byte %d, which later ones show to have been on disk", name, file.at)
		case followed:
			doubt = fmt.Errorf("%s is damaged at byte %d, and the whole records after it are dropped; "+
				"if the cause was a loss of power, none of them was acknowledged", name, file.at)
		}
	}
	return doubt, nil
}

func writeAheadNumbers(names []string) (numbers []uint64) {
	for _, name := range names {
		number, err := strconv.ParseUint(strings.TrimSuffix(name, ".log"), 10, 64)
		if err == nil && isWriteAhead(name) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers
}

// flushPoint is where the manifest leaves off and the write-ahead files take over.
type flushPoint struct {
	firstWriteAhead uint64
	// lastSequence is at least the sequence number of every record in a table.
	lastSequence uint64
}

// readManifest reads Pebble's current manifest as far as it is whole, as Pebble does.
func readManifest(c Config, names []string) (flushed flushPoint, _ error) {
	var marker string // marker.manifest.000003.MANIFEST-000014
	for _, name := range names {
		if strings.HasPrefix(name, "marker.manifest.") {
			marker = max(marker, name)
		}
	}
	if marker == "" {
		return flushed, errors.New("it has no manifest")
	}
	name := marker[strings.LastIndexByte(marker, '.')+1:]
	data, err := disk.ReadFile(c.FS, c.FS.PathJoin(c.Path, name))
	if err != nil {
		return flushed, err
	}
	edits := record.NewReader(bytes.NewReader(data), 0)
	for {
		var edit []byte
		r, err := edits.Next()
		if err == nil {
			edit, err = io.ReadAll(r)
		}
		if err != nil {
			return flushed, nil //nolint:nilerr // what is lost with a bad edit shows as a gap
		}
		flushed.apply(bytes.NewBuffer(edit))
	}
}

// apply reads the fields at the start of a manifest's edit, each a tag and a number.
func (p *flushPoint) apply(edit *bytes.Buffer) {
	const (
		comparerTag           = 1
		writeAheadTag         = 2
		nextFileTag           = 3
		lastSequenceTag       = 4
		previousWriteAheadTag = 9
		createdBackingTag     = 105
		removedBackingTag     = 106
	)
	for {
		tag, _ := binary.ReadUvarint(edit) // 0 at the end
		value, _ := binary.ReadUvarint(edit)
		switch tag {
		case comparerTag:
			edit.Next(int(value))
		case writeAheadTag:
			p.firstWriteAhead = max(p.firstWriteAhead, value)
		case lastSequenceTag:
			p.lastSequence = max(p.lastSequence, value)
		case createdBackingTag:
			_, _ = binary.ReadUvarint(edit) // its size
		case nextFileTag, previousWriteAheadTag, removedBackingTag:
		default:
			return
		}
	}
}
