package dataset

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/gpgo/gpgo/format/infer"
	"github.com/gpgo/gpgo/format/tabular"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
	"github.com/gpgo/gpgo/storage/objstore"
)

type inMemory struct{ *bytes.Reader }

func (f inMemory) Section() (*io.SectionReader, error) {
	return io.NewSectionReader(f, 0, f.Size()), nil
}

func (inMemory) Close() error { return nil }

// FuzzSurvey takes any bytes, under any folder, through the sniffing of their format, dialect, header and types.
// What a survey of all rows has accepted must then be read without a value that its type refuses.
func FuzzSurvey(f *testing.F) {
	seeds, _ := filepath.Glob("../../regress/files/testdata/*.*")
	for _, seed := range seeds {
		content, err := os.ReadFile(seed)
		if err != nil {
			f.Fatal(err)
		}
		f.Add("year=2025/a%2Fb=1,5/file", content)
	}
	f.Add("file", []byte("Report\n\nday;at;n\n14.03.2025;9:30 pm;1.234,5\n1 Mar 2025;2025-01-01T00:00:00Z;(2,5)\n"))
	format := types.DefaultFormat()
	f.Fuzz(func(t *testing.T, name string, content []byte) {
		in := Input{Name: name, Size: int64(len(content)), Open: func(context.Context) (objstore.File, error) { return inMemory{bytes.NewReader(content)}, nil }}
		var o Options
		o.Spell = func(option, _ string) string { return option }
		layout, err := Survey(t.Context(), []Input{in}, o, format)
		if pgerr.Is(err, pgerr.InternalError) {
			t.Fatal(err)
		}
		if err != nil || layout.Files[0].Format == tabular.Parquet { // which has a fuzz test of its own
			return
		}
		reading, err := layout.Read(t.Context(), layout.Files[0], in, nil)
		if err != nil {
			t.Fatal(err)
		}
		defer reading.Close()
		columns := make([]int, len(layout.Columns))
		for i := range columns {
			columns[i] = i
		}
		cursor := reading.NewCursor(columns, format, 0)
		defer cursor.Close()
		cursor.Reject = func(_, i int, err error) { t.Errorf("a column of type %s: %v", layout.Columns[i].Type, err) }
		for {
			b, err := cursor.Next()
			if pgerr.Is(err, pgerr.InternalError) || errors.Is(err, infer.ErrRevise) {
				t.Fatal(err)
			}
			if b == nil {
				return
			}
		}
	})
}
