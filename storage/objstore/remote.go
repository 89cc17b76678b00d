package objstore

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/url"
	"sync"
	"time"

	"github.com/gpgo/gpgo/internal/tempfile"
	"github.com/gpgo/gpgo/sql/pgerr"
)

const (
	// maxAttempts is how often a request is made, or a response resumed without progress.
	maxAttempts = 6
	// baseBackoff doubles with each attempt.
	baseBackoff = 50 * time.Millisecond
	// idleTimeout is how long a response may send nothing.
	idleTimeout = time.Minute
)

// retry calls try until it succeeds, or fails with a *pgerr.Error, which says that trying again is of no use.
// It pauses for a random share of a time that doubles, as S3's documentation advises.
func retry(ctx context.Context, name string, try func() error) error {
	for attempt := 1; ; attempt++ {
		err := try()
		if _, isFinal := errors.AsType[*pgerr.Error](err); err == nil || isFinal {
			return err
		}
		if attempt == maxAttempts || ctx.Err() != nil {
			return networkError(ctx, name, err)
		}
		select {
		case <-time.After(rand.N(baseBackoff << attempt)):
		case <-ctx.Done():
		}
	}
}

func networkError(ctx context.Context, name string, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		err = request.Err // the URL may be signed
	}
	return pgerr.New(pgerr.IOError, `could not reach "%s": %w`, name, err)
}

// fetcher requests the bytes of an object from an offset on, up to end unless that is UnknownSize.
type fetcher func(ctx context.Context, offset, end int64) (io.ReadCloser, error)

// download reads a range of a remote object, and resumes a response that is cut short.
type download struct {
	ctx         context.Context
	name        string
	fetch       fetcher
	offset, end int64

	body     io.ReadCloser
	cancel   context.CancelFunc
	watchdog *time.Timer
}

func (d *download) Read(p []byte) (n int, _ error) {
	if d.end != UnknownSize {
		p = p[:min(int64(len(p)), d.end-d.offset)]
	}
	if d.offset == d.end {
		return 0, io.EOF
	}
	err := retry(d.ctx, d.name, func() (err error) {
		n, err = d.readOnce(p)
		d.offset += int64(n)
		if errors.Is(err, io.EOF) && d.end == UnknownSize {
			d.end = d.offset
		}
		if err != nil {
			_ = d.Close()
		}
		if n > 0 || d.offset == d.end {
			return nil
		}
		return err
	})
	return n, err
}

func (d *download) readOnce(p []byte) (_ int, err error) {
	if d.cancel == nil {
		ctx, cancel := context.WithCancel(d.ctx)
		d.cancel = cancel
		d.watchdog = time.AfterFunc(idleTimeout, cancel)
		if d.body, err = d.fetch(ctx, d.offset, d.end); err != nil {
			return 0, err
		}
	}
	d.watchdog.Reset(idleTimeout)
	defer d.watchdog.Stop()
	return d.body.Read(p)
}

// Close ends the present response.
func (d *download) Close() error {
	if d.body != nil {
		_ = d.body.Close() // it was only read
	}
	if d.cancel != nil {
		d.watchdog.Stop()
		d.cancel()
	}
	d.body = nil
	d.cancel = nil
	return nil
}

// remoteFile is an object that is read by requests.
type remoteFile struct {
	download
	size int64
	// takesRanges is false for a server that sends only whole files, which are then copied to tempDir.
	takesRanges bool
	tempDir     string

	copying sync.Once
	copied  *tempfile.File
	copyErr error
}

func newRemoteFile(ctx context.Context, o Object, fetch fetcher) *remoteFile {
	return &remoteFile{download: download{ctx: ctx, name: o.Name, fetch: fetch, end: o.Size}, size: o.Size, takesRanges: true}
}

func (f *remoteFile) downloadRange(offset, end int64) *download {
	return &download{ctx: f.ctx, name: f.name, fetch: f.fetch, offset: offset, end: end}
}

func (f *remoteFile) ReadAt(p []byte, offset int64) (int, error) {
	part := f.downloadRange(offset, offset+int64(len(p)))
	defer part.Close()
	return io.ReadFull(part, p)
}

func (f *remoteFile) Section() (*io.SectionReader, error) {
	if f.takesRanges {
		return io.NewSectionReader(f, 0, f.size), nil
	}
	f.copying.Do(func() {
		whole := f.downloadRange(0, f.size)
		defer whole.Close()
		f.copied, f.copyErr = tempfile.Copy(f.tempDir, whole)
	})
	if f.copyErr != nil {
		return nil, f.copyErr
	}
	return f.copied.Section()
}

func (f *remoteFile) Close() error {
	if f.copied != nil {
		_ = f.copied.Close() // it was only read
	}
	return f.download.Close()
}
