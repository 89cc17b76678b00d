package backup

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/gpgo/gpgo/internal/stored"
	"github.com/gpgo/gpgo/storage/archive"
)

// Add adds a backup to an archive, and calls progress after each file. It returns the totals of those that the archive lacked.
// What it has copied before a failure spares the next attempt that work.
func Add(ctx context.Context, conn *pgconn.PgConn, to *archive.Archive, progress func(Totals)) (*archive.Backup, Totals, error) {
	holdings, err := to.Holdings(ctx)
	if err != nil {
		return nil, Totals{}, err
	}
	holdingsText, err := json.Marshal(holdings)
	if err != nil {
		return nil, Totals{}, err
	}
	const binary = 1
	files := &fileStream{rows: conn.ExecParams(ctx, "SELECT path, data FROM pg_catalog.gpgo_backup($1)", [][]byte{holdingsText}, nil, nil, []int16{binary})}
	files.advance()

	list, err := io.ReadAll(files.file(""))
	if err != nil {
		return nil, Totals{}, err
	}
	taken := new(archive.Backup)
	if err := stored.Unmarshal(list, taken); err != nil {
		return nil, Totals{}, fmt.Errorf("could not read the server's list of files: %w", err)
	}
	if err := to.Begin(ctx, taken); err != nil {
		return nil, Totals{}, err
	}
	var totals Totals
	for _, f := range taken.Lacking(holdings) {
		if err := to.Put(ctx, f.Key(), files.file(f.Name)); err != nil {
			return nil, totals, err
		}
		totals.Files++
		totals.Bytes += f.Size
		progress(totals)
	}
	return taken, totals, to.Finish(ctx, taken)
}

// fileStream reads rows of a file's name and a chunk of it as one file after another.
type fileStream struct {
	rows *pgconn.ResultReader
	// name and unread are those of the current row. After the last, err is io.EOF or why the rows broke off.
	name   string
	unread []byte
	err    error
	// reading is the name of the file that Read yields.
	reading string
}

func (s *fileStream) advance() {
	if s.rows.NextRow() {
		s.name, s.unread = string(s.rows.Values()[0]), s.rows.Values()[1]
		return
	}
	_, err := s.rows.Close()
	s.err = cmp.Or(err, io.EOF)
}

// file returns a reader of the next one, which has the given name.
func (s *fileStream) file(name string) io.Reader {
	s.reading = name
	return s
}

func (s *fileStream) Read(p []byte) (int, error) {
	for s.err == nil && s.name == s.reading && len(s.unread) == 0 {
		s.advance()
	}
	if s.err != nil {
		return 0, s.err
	}
	if s.name != s.reading {
		return 0, io.EOF
	}
	n := copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, nil
}
