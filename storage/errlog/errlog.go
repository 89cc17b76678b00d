// Package errlog keeps the rows that LOG ERRORS has set aside, in a file for each table.
//
// As in Greenplum, a log is outside all transactions, so it also tells why a statement
// failed. It is not synced and not backed up. A record that a crash has cut short is passed over.
//
// This package is part of the engine's inside and has no stable API.
package errlog

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/storage/disk"
)

// Dir is the directory of the logs, which exists once one does.
type Dir string

// Record is a row that was set aside.
type Record struct {
	// Statement is when the statement began.
	Statement time.Time `json:"statement"`
	File      string    `json:"file"`
	Line      int64     `json:"line"`
	Message   string    `json:"message"`
	Row       []byte    `json:"row"`
}

func (d Dir) path(table catalog.OID) string {
	return filepath.Join(string(d), strconv.FormatUint(uint64(table), 10))
}

// Append adds records to a table's log. Any goroutine may call it.
func (d Dir) Append(table catalog.OID, records []Record) error {
	var text []byte
	for _, r := range records {
		encoded, err := json.Marshal(r)
		if err != nil {
			return err
		}
		// The line end goes first, so that it also ends a record that was cut short.
		text = append(text, '\n')
		text = append(text, encoded...)
	}
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return disk.Error("create", string(d), err)
	}
	file, err := os.OpenFile(d.path(table), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		_, err = file.Write(text)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return disk.Error("write", d.path(table), err)
	}
	return nil
}

// Read returns about a megabyte of a table's records from an offset on, and the offset of the next. At the end there are none.
func (d Dir) Read(table catalog.OID, offset int64) (records []Record, next int64, _ error) {
	file, err := os.Open(d.path(table))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, offset, nil
	} else if err != nil {
		return nil, 0, disk.Error("open", d.path(table), err)
	}
	defer file.Close()
	const partBytes, anyLength = 1 << 20, 1 << 62
	lines := bufio.NewReader(io.NewSectionReader(file, offset, anyLength))
	next = offset
	for next-offset < partBytes || records == nil {
		line, err := lines.ReadBytes('\n')
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return nil, 0, disk.Error("read", d.path(table), err)
		}
		next += int64(len(line))
		var r Record
		if json.Unmarshal(line, &r) == nil {
			records = append(records, r)
		}
		if atEnd {
			break
		}
	}
	return records, next, nil
}

// Remove empties a table's log.
func (d Dir) Remove(table catalog.OID) error {
	if err := os.Remove(d.path(table)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return disk.Error("remove", d.path(table), err)
	}
	return nil
}

// RemoveOrphans removes the logs of tables that were never committed. No transaction may be open.
func (d Dir) RemoveOrphans(c *catalog.Catalog) (err error) {
	entries, _ := os.ReadDir(string(d)) // usually there is no such directory
	for _, entry := range entries {
		oid, parseErr := strconv.ParseUint(entry.Name(), 10, 32)
		if parseErr == nil && c.Table(catalog.OID(oid)) == nil {
			err = errors.Join(err, d.Remove(catalog.OID(oid)))
		}
	}
	return err
}
