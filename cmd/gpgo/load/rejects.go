package load

import (
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"strconv"
)

// rejects saves bad rows, as CSV with the file, the line and the reason first.
type rejects struct {
	limit, count int
	file         *os.File
	writer       *csv.Writer
}

func (r *rejects) add(file string, row *record, reason error) (err error) {
	if r.count++; r.limit == 0 {
		return fmt.Errorf("line %d, %w", row.line, reason)
	} else if r.count > r.limit {
		return fmt.Errorf("more than %d rows are bad; the last is line %d, %w", r.limit, row.line, reason)
	}
	if r.file == nil {
		if r.file, err = os.CreateTemp(".", "rejects-*.csv"); err != nil {
			return err
		}
		r.writer = csv.NewWriter(r.file)
	}
	cells := []string{file, strconv.Itoa(row.line), reason.Error()}
	for _, f := range row.fields {
		cells = append(cells, string(f.text))
	}
	return r.writer.Write(cells)
}

// save returns the file's name, if there are rejects.
func (r *rejects) save() (string, error) {
	if r.file == nil {
		return "", nil
	}
	r.writer.Flush()
	return r.file.Name(), errors.Join(r.writer.Error(), r.file.Close())
}

func (r *rejects) discard() {
	if name, _ := r.save(); name != "" {
		_ = os.Remove(name) // the failure that led here is the one to report
	}
	*r = rejects{limit: r.limit}
}
