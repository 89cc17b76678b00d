package load

import (
	"encoding/csv"
	"errors"
	"os"
	"regexp"
	"strconv"

	"github.com/gpgo/gpgo/sql/pgerr"
)

// rejects saves bad rows, as CSV with the file, the line and the reason first.
type rejects struct {
	limit, count int
	file         *os.File
	writer       *csv.Writer
}

func (r *rejects) add(file string, row badRow) (err error) {
	r.count++
	if r.limit == 0 {
		return row.reason
	}
	if r.count > r.limit {
		return pgerr.New(pgerr.From(row.reason).Code, "more than %d rows are bad; the last is %v", r.limit, describe(row.reason))
	}
	if r.file == nil {
		if r.file, err = os.CreateTemp(".", "rejects-*.csv"); err != nil {
			return err
		}
		r.writer = csv.NewWriter(r.file)
	}
	reason := linePrefix.ReplaceAllString(describe(row.reason).Error(), "")
	cells := append([]string{file, strconv.FormatInt(row.line, 10), reason}, row.fields...)
	for i, cell := range cells {
		cells[i] = asText(cell)
	}
	return r.writer.Write(cells)
}

var (
	linePrefix   = regexp.MustCompile(`^(line|row) \d+[,:]? `)
	formulaStart = regexp.MustCompile(`^(\s*[-+=@]|[\t\r])`)
	signedNumber = regexp.MustCompile(`^[-+][\d.,]+$`)
)

// asText puts an apostrophe before what a spreadsheet would take for a formula.
func asText(cell string) string {
	if formulaStart.MatchString(cell) && !signedNumber.MatchString(cell) {
		return "'" + cell
	}
	return cell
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
