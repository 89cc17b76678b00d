package console

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpgo/gpgo/load"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/types"
)

// A file is kept between its preview and its load. Larger ones are for gpgo load, which needs no copy.
const (
	maxUploadBytes = 1 << 30
	maxUploads     = 8
)

// uploadedFile is the one file that a login has ready.
type uploadedFile struct {
	mu sync.Mutex
	// path is empty if there is none, and remove then nil.
	path   string
	remove func()
}

func (f *uploadedFile) removeLocked() {
	if f.remove != nil {
		f.remove()
		f.path, f.remove = "", nil
	}
}

func (f *uploadedFile) removeIfIdle() {
	if f.mu.TryLock() {
		defer f.mu.Unlock()
		f.removeLocked()
	}
}

// unsafeInName is all that could make a path or a pattern of a file's name, or hide it.
var unsafeInName = regexp.MustCompile(`^[._]+|[^\pL\pN._-]`)

func (l *login) upload(w http.ResponseWriter, r *http.Request) error {
	tooLarge := &failure{status: http.StatusRequestEntityTooLarge, Message: "The console takes files of up to 1 GB.", Hint: "Use gpgo load for this one."}
	if r.ContentLength > maxUploadBytes {
		return tooLarge
	}
	defer l.releaseIfEnded()
	l.file.mu.Lock()
	defer l.file.mu.Unlock()
	l.file.removeLocked()
	select {
	case l.logins.uploads <- struct{}{}:
	default:
		return &failure{status: http.StatusServiceUnavailable, Message: "Too many files are waiting to be loaded.", Hint: "Try again in a few minutes, or use gpgo load."}
	}
	dir, err := os.MkdirTemp("", "gpgo-upload-")
	l.file.remove = func() {
		_ = os.RemoveAll(dir) // there is nothing else to do about it
		<-l.logins.uploads
	}
	if err == nil {
		const longestName = 100
		name := types.Clip(unsafeInName.ReplaceAllString(r.URL.Query().Get("name"), "-"), longestName)
		l.file.path = filepath.Join(dir, cmp.Or(name, "file"))
		err = save(l.file.path, http.MaxBytesReader(w, r.Body, maxUploadBytes))
	}
	if err == nil {
		return writeJSON(w, struct{}{})
	}
	l.file.removeLocked()
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return tooLarge
	}
	return err
}

func save(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

type loadRequest struct {
	Schema, Table string
	// These are the flags of gpgo load.
	Header, Delimiter, Encoding, Decimal, DateOrder, Sheet string
	// Preview loads nothing, and keeps the file.
	Preview bool
}

func (r *loadRequest) options() (load.Options, error) {
	o := load.Options{
		Table:  parse.Quote(r.Schema) + "." + parse.Quote(r.Table),
		Header: r.Header, Encoding: r.Encoding, Decimal: r.Decimal, DateOrder: r.DateOrder, Sheet: r.Sheet,
	}
	isValid := slices.Contains([]string{"", "yes", "no"}, r.Header) && slices.Contains([]string{"", ".", ","}, r.Decimal) &&
		slices.Contains([]string{"", "dmy", "mdy"}, r.DateOrder) && slices.Contains([]string{"", ",", ";", "\t", "|"}, r.Delimiter)
	if !isValid || r.Schema == "" || r.Table == "" {
		return o, &failure{status: http.StatusBadRequest, Message: "The load needs a schema, a table and valid options."}
	}
	if r.Delimiter != "" {
		o.Delimiter = r.Delimiter[0]
	}
	if r.Preview {
		o.DryRun = io.Discard
	}
	return o, nil
}

type loadAnswer struct {
	// Columns has each one's name and type.
	Columns [][2]string `json:"columns"`
	Created bool        `json:"created"`
	Rows    int64       `json:"rows"`
	Notices []string    `json:"notices"`
}

// load does what gpgo load would with the uploaded file, on a connection of its own.
func (l *login) load(w http.ResponseWriter, r *http.Request) error {
	var request loadRequest
	if err := readJSON(w, r, maxRequest, &request); err != nil {
		return err
	}
	options, err := request.options()
	if err != nil {
		return err
	}
	defer l.releaseIfEnded()
	l.file.mu.Lock()
	defer l.file.mu.Unlock()
	if l.file.path == "" {
		return &failure{Message: "The server no longer has the file.", Hint: "Choose it again."}
	}
	conn, err := l.connect(r.Context(), nil)
	if err != nil {
		return err
	}
	defer closeConn(conn)
	withoutDir := strings.NewReplacer(filepath.Dir(l.file.path)+string(filepath.Separator), "").Replace
	summary, err := load.Files(r.Context(), conn, []string{l.file.path}, options)
	if err != nil {
		return &failure{Message: withoutDir(err.Error())}
	}
	if !request.Preview {
		l.file.removeLocked()
	}
	loaded := loadAnswer{Columns: [][2]string{}, Created: summary.Created, Rows: summary.Rows, Notices: []string{}}
	for _, c := range summary.Columns {
		loaded.Columns = append(loaded.Columns, [2]string{c.Name, c.Type.String()})
	}
	for _, notice := range summary.Notices {
		loaded.Notices = append(loaded.Notices, withoutDir(notice))
	}
	return writeJSON(w, loaded)
}
