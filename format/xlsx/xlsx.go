// Package xlsx turns a sheet of an Excel workbook into CSV, so that its titles, header and
// types are found as any other file's are.
//
// A cell's value counts, and not how it is shown: 0.5 is not 50%. Its format only
// tells a date or a time from a number, and keeps the zeros of a code such as 00417.
//
// This package is part of the engine's inside and has no stable API.
package xlsx

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/gpgo/gpgo/sql/pgerr"
)

const (
	// These are the most bytes of a workbook in memory, and unpacked.
	maxHeldBytes  = 512 << 20
	maxUnzipBytes = 2 << 30
	// A sheet or a table of strings beyond this size is unpacked to disk.
	largePartBytes = 4 << 20
)

// MemoryFor returns the bytes that the library holds of a workbook: all of it as it is stored, and its parts but for the large sheets.
func MemoryFor(archive *zip.Reader, size int64) (int, error) {
	held, unpacked := uint64(size), uint64(0)
	for _, part := range archive.File {
		name, bytes := strings.ToLower(part.Name), min(part.UncompressedSize64, maxUnzipBytes+1)
		unpacked += bytes
		if bytes <= largePartBytes || name != "xl/sharedstrings.xml" && !strings.HasPrefix(name, "xl/worksheets/sheet") {
			held += bytes
		}
	}
	if held > maxHeldBytes || unpacked > maxUnzipBytes {
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, "a workbook may unpack to %d GB, and have %d MB besides its sheets; save the sheet as CSV",
			maxUnzipBytes>>30, maxHeldBytes>>20)
	}
	return int(held), nil
}

// Sheet reads as CSV, in which no row has fewer fields than the first ones.
type Sheet struct {
	// Name is the sheet's, and Others are those of the other sheets that are not hidden.
	Name   string
	Others []string
	// IsBare is set if it has no row of values below a header.
	IsBare bool

	book     *excelize.File
	rows     *excelize.Rows
	from1904 bool

	// ahead are the rows that were read to find the width.
	ahead [][]string
	width int
	// margin counts the empty columns before the first ones' cells, which are left out.
	margin int
	line   int
	text   bytes.Buffer
	writer *csv.Writer
}

// Open starts on the named sheet or, if the name is empty, the first that is not hidden. Large sheets are unpacked into tempDir.
func Open(content *io.SectionReader, name, tempDir string) (_ *Sheet, err error) {
	s := &Sheet{}
	s.writer = csv.NewWriter(&s.text)
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	defer recoverMalformed(&err)
	if s.book, err = excelize.OpenReader(content, excelize.Options{UnzipSizeLimit: maxUnzipBytes, UnzipXMLSizeLimit: largePartBytes, TmpDir: tempDir}); err != nil {
		return nil, err
	}
	if err := s.findSheet(name); err != nil {
		return nil, err
	}
	properties, err := s.book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	s.from1904 = properties.Date1904 != nil && *properties.Date1904
	if err := s.replaceFormats(); err != nil {
		return nil, err
	}
	if s.rows, err = s.book.Rows(s.Name); err != nil {
		return nil, err
	}
	return s, s.findWidth()
}

// recoverMalformed reports the library's panic on a malformed file as an error.
func recoverMalformed(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("%v", r)
	}
}

func (s *Sheet) findSheet(wanted string) error {
	names := s.book.GetSheetList()
	for _, name := range names {
		visible, _ := s.book.GetSheetVisible(name) // it fails only for an unknown name
		if s.Name == "" && (wanted == "" && visible || strings.EqualFold(name, wanted)) {
			s.Name = name
		} else if visible {
			s.Others = append(s.Others, name)
		}
	}
	if s.Name == "" {
		return pgerr.New(pgerr.UndefinedObject, "the workbook has no sheet %q; its sheets are %q", wanted, names)
	}
	return nil
}

// The library yields cells only as formatted text. So a date is formatted as its serial number, behind
// a mark that XML cannot hold, and other numbers get a format that does not exist, which leaves them alone.
const (
	dateMark      = "\x01"
	clockMark     = "\x02"
	serialFormat  = "0.0000000000"
	unknownFormat = 163
)

var (
	formatLiterals = regexp.MustCompile(`(?i)"[^"]*"|\\.|[_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general|am/pm`)
	zeroPadding    = regexp.MustCompile(`^00+$`)
)

// markOf returns the mark for the values of a style, or "" for a number.
func markOf(style *excelize.Style) string {
	if style.CustomNumFmt != nil {
		code := strings.ToLower(formatLiterals.ReplaceAllString(*style.CustomNumFmt, ""))
		switch {
		case strings.ContainsAny(code, "yd"), strings.Contains(code, "m") && !strings.ContainsAny(code, "hs"):
			return dateMark
		case strings.ContainsAny(code, "hs"):
			return clockMark
		}
		return ""
	}
	switch id := style.NumFmt; {
	case id >= 18 && id <= 21, id >= 45 && id <= 47, id == 32, id == 33:
		return clockMark
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return dateMark
	}
	return ""
}

func (s *Sheet) replaceFormats() error {
	formats := map[string]*int{"": new(unknownFormat)}
	for _, mark := range []string{dateMark, clockMark} {
		id, err := s.book.NewStyle(&excelize.Style{CustomNumFmt: new(`"` + mark + `"` + serialFormat)})
		if err != nil {
			return err
		}
		formats[mark] = s.book.Styles.CellXfs.Xf[id].NumFmtID
	}
	for id := range s.book.Styles.CellXfs.Xf {
		style, err := s.book.GetStyle(id)
		if err != nil {
			return err
		}
		if style.CustomNumFmt == nil || !zeroPadding.MatchString(*style.CustomNumFmt) {
			s.book.Styles.CellXfs.Xf[id].NumFmtID = formats[markOf(style)]
		}
	}
	return nil
}

func (s *Sheet) findWidth() error {
	const sampleRows = 200
	var margins []int
	for len(s.ahead) < sampleRows && s.rows.Next() {
		cells, err := s.rows.Columns()
		if err != nil {
			return err
		}
		s.ahead = append(s.ahead, cells)
		s.width = max(s.width, len(cells))
		if first := slices.IndexFunc(cells, isFilled); first >= 0 {
			margins = append(margins, first)
		}
	}
	if margins != nil {
		s.margin = slices.Min(margins)
	}
	s.IsBare = len(margins) < 2
	return s.rows.Error()
}

func isFilled(cell string) bool { return cell != "" }

func (s *Sheet) nextRow() (cells []string, _ error) {
	if len(s.ahead) > 0 {
		cells, s.ahead = s.ahead[0], s.ahead[1:]
		return cells, nil
	}
	if s.rows.Next() {
		return s.rows.Columns()
	}
	return nil, cmp.Or(s.rows.Error(), io.EOF)
}

// Read implements io.Reader.
func (s *Sheet) Read(p []byte) (_ int, err error) {
	defer recoverMalformed(&err)
	for s.text.Len() == 0 {
		cells, err := s.nextRow()
		if err != nil {
			return 0, err
		}
		for i, cell := range cells {
			cells[i] = s.spell(cell)
		}
		s.width = max(s.width, len(cells))
		cells = append(cells, slices.Repeat([]string{""}, s.width-len(cells))...)
		s.line++
		if slices.ContainsFunc(cells[:s.margin], isFilled) {
			return 0, pgerr.New(pgerr.BadCopyFileFormat, "row %d has a value to the left of the header", s.line)
		}
		if err := s.writer.Write(cells[s.margin:]); err != nil {
			return 0, err
		}
		s.writer.Flush()
	}
	return s.text.Read(p)
}

// spell writes a marked serial number as a date, a timestamp or a time, to the millisecond as Excel does.
func (s *Sheet) spell(cell string) string {
	number := strings.TrimLeft(cell, "-"+dateMark+clockMark)
	if !strings.ContainsAny(cell[:len(cell)-len(number)], dateMark+clockMark) {
		return cell
	}
	serial, err := strconv.ParseFloat(number, 64)
	const lastDay = 2958465 // 9999-12-31
	if err != nil || strings.Contains(cell, "-") || serial > lastDay+1 {
		return strings.NewReplacer(dateMark, "", clockMark, "").Replace(cell)
	}
	const dayMillis = 24 * 60 * 60 * 1000
	millis := int64(math.Round(serial * dayMillis))
	days := int(millis / dayMillis)
	clock := time.UnixMilli(millis).UTC()
	// A time that is shown without its date may be a duration, or have one all the same.
	const longestDuration = 10_000
	if days == 0 || cell[:1] == clockMark && days < longestDuration {
		return fmt.Sprintf("%02d:%s", 24*days+clock.Hour(), clock.Format("04:05.999"))
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if s.from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if days < 60 { // Excel counts a 29 February 1900
		days++
	}
	date := epoch.AddDate(0, 0, days).Format(time.DateOnly)
	if millis%dayMillis == 0 {
		return date
	}
	return date + clock.Format(" 15:04:05.999")
}

// Close removes what was unpacked.
func (s *Sheet) Close() error {
	if s.rows != nil {
		_ = s.rows.Close() // Read has reported its error
	}
	if s.book == nil {
		return nil
	}
	return s.book.Close()
}
