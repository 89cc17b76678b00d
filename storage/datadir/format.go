package datadir

import (
	"errors"
	"fmt"
	"io"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/gpgo/gpgo/storage/disk"
)

const (
	formatVersion = 2
	formatText    = "gpgo data directory, format %d\n"
)

// readFormat returns the directory's format, if this version can read it.
func (d Dir) readFormat() (version int, _ error) {
	path := d.Join(FormatFile)
	f, err := d.FS.Open(path)
	if err != nil {
		return 0, disk.Error("open", path, err)
	}
	text, err := io.ReadAll(io.LimitReader(f, 256))
	if err = errors.Join(err, f.Close()); err != nil {
		return 0, disk.Error("read", path, err)
	}
	if _, err := fmt.Sscanf(string(text), formatText, &version); err != nil || version < 1 {
		return 0, fmt.Errorf("%s is not a gpgo data directory: its %s file is not gpgo's", d.Path, FormatFile)
	}
	if version > formatVersion {
		return 0, fmt.Errorf("%s has format %d, and this gpgo reads only up to format %d: use a newer gpgo", d.Path, version, formatVersion)
	}
	return version, nil
}

// RaiseFormat marks a directory of an older format as one of this version's, so that
// older releases refuse it. It must come before anything else is written there.
//
// The file is changed in place. Only one byte differs, so a crash leaves either
// format, and a full disk needs no room for a second file.
func (d Dir) RaiseFormat() error {
	version, err := d.readFormat()
	if err != nil || version == formatVersion {
		return err
	}
	return d.writeFormat(FormatFile)
}

func (d Dir) writeFormat(name string) error {
	path := d.Join(name)
	f, err := d.FS.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return disk.Error("open", path, err)
	}
	_, err = f.WriteAt(fmt.Appendf(nil, formatText, formatVersion), 0)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return disk.Error("write", path, err)
	}
	return nil
}
