package files

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/gpgo/gpgo/regress/rig"
)

func TestSheetsOfAWorkbook(t *testing.T) {
	s := start(t)
	book := excelize.NewFile()
	_, err := book.NewSheet("March")
	rig.Must(t, err)
	setRow := func(sheet, cell string, values ...any) {
		rig.Must(t, book.SetSheetRow(sheet, cell, &values))
		rig.Must(t, book.SaveAs(filepath.Join(s.dir, "f.xlsx")))
	}
	setRow("Sheet1", "A1", "Exported on Monday")
	setRow("March", "C3", "id", "at", "paid", "note")
	setRow("March", "C4", 1, time.Date(2025, 3, 14, 9, 30, 0, 0, time.UTC), true, "=1+1")
	setRow("March", "C5", 2.5, nil, false)
	s.refuse("select * from read_xlsx('$DIR/f.xlsx')", "March", "the option sheet")
	s.refuse("select * from read_xlsx('$DIR/f.xlsx', sheet => 'May')", "42704", "March")
	s.expect("select * from read_xlsx('$DIR/f.xlsx', sheet => 'march')", "1|2025-03-14 09:30:00|t|=1+1; 2.5||f|")

	setRow("Sheet1", "A2", "by the office")
	s.expect("select * from read_xlsx('$DIR/f.xlsx')", "by the office")
	s.expectNotice("March")
}
