package lake

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/gpgo/gpgo/internal/metrics"
	"github.com/gpgo/gpgo/internal/sliceutil"
	"github.com/gpgo/gpgo/source/dataset"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/storage/objstore"
)

// ownPrefix starts the names of the files that gpgo writes, where a format leaves them to it.
const ownPrefix = "gpgo-"

// location is a mirror's folder, during one attempt to publish. Files are named by their paths within it.
type location struct {
	publisher *Publisher
	url       string
	store     objstore.Store
	// folder is its key, with a last slash.
	folder   string
	claim    claim
	takeOver bool
	// uncommitted are the files that the attempt has written, and that no version can have yet.
	uncommitted []string
}

// claim is what a data directory remembers of a location. A backup has none.
type claim struct {
	// Lineage stands for the data directory's ids of tables and fragments, which mean nothing to another.
	Lineage string `json:"lineage"`
	// Tokens are that of the newest version that is known to exist, and then those of the attempts at the next.
	Tokens []string `json:"tokens"`
}

func (p *Publisher) openLocation(c *catalog.Catalog, owner catalog.OID, url string, takeOver bool) (*location, error) {
	access := p.Access(c, owner)
	access.MakeFolders = true
	access.Durable = true
	store, folder, err := access.Resolve(url + "/")
	if err != nil {
		return nil, err
	}
	l := &location{publisher: p, url: url, store: store, folder: folder, takeOver: takeOver}
	stored, err := p.Store.ReadPrivate(l.claimName())
	if stored == nil || json.Unmarshal(stored, &l.claim) != nil { // a damaged claim is a lost one
		l.claim = claim{Lineage: rand.Text()}
	}
	return l, err
}

func (l *location) claimName() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(l.url)))[:32] }

// requireOwn fails unless this server made the newest version, which has a token, or is to take over.
func (l *location) requireOwn(token string) error {
	switch {
	case slices.Contains(l.claim.Tokens, token):
	case l.takeOver:
		l.claim = claim{Lineage: rand.Text()}
	default:
		return l.errOtherServer()
	}
	return nil
}

func (l *location) errOtherServer() error {
	return pgerr.New(pgerr.ObjectInUse, `another server publishes to "%s"`, l.url).
		Hint("If this server is to take its place, as after a restore, call publish_table with take_over => true.")
}

func (l *location) errNotEmpty() error {
	return pgerr.New(pgerr.DuplicateFile, `cannot publish to "%s", since it has other files`, l.url).Hint("Choose an empty folder.")
}

// nextToken returns the token for the version after one, which is empty if there is none, once the data directory has noted it.
func (l *location) nextToken(current string) (string, error) {
	// An attempt that seemed to fail may yet arrive, so its token stays while it could be the next.
	const maxAttempts = 64
	tokens := l.claim.Tokens
	if len(tokens) == 0 || tokens[0] != current {
		tokens = []string{current}
	} else if len(tokens) > maxAttempts {
		tokens = slices.Delete(tokens, 1, 2)
	}
	token := rand.Text()
	l.claim.Tokens = append(tokens, token)
	return token, l.publisher.Store.WritePrivate(l.claimName(), pgerr.Must(json.Marshal(l.claim)))
}

// putVersion makes the file of a version, which follows the one with the given name unless that is empty.
func (l *location) putVersion(ctx context.Context, name, previous string, content []byte) error {
	l.uncommitted = nil // even after an error, which may be only that of a response
	err := l.put(ctx, name, content, objstore.Keep)
	if pgerr.Is(err, pgerr.DuplicateFile) {
		return pgerr.New(pgerr.ObjectInUse, `file "%s" was written meanwhile`, l.locate(name)).Hint("Another server may be publishing there.")
	}
	if err != nil || previous == "" {
		return err
	}
	// Old versions are removed in order. So if the one before is gone, another server had this number long ago.
	if isRecent, err := l.exists(ctx, previous); err != nil || isRecent {
		return err
	}
	return cmp.Or(l.remove(ctx, name), l.errOtherServer())
}

// removeUncommitted tries to remove what a failed attempt has written. What it leaves goes with a later version.
func (l *location) removeUncommitted(ctx context.Context) {
	const timeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	for _, name := range l.uncommitted {
		if l.remove(ctx, name) != nil {
			return
		}
	}
}

func (l *location) locate(name string) string { return l.url + "/" + name }

// nameOf is the reverse of locate.
func (l *location) nameOf(located string) string { return strings.TrimPrefix(located, l.url+"/") }

func (l *location) read(ctx context.Context, name string) ([]byte, error) {
	return objstore.ReadAll(ctx, l.store, l.folder+name)
}

// parseFile reads and decodes a small file. Its errors name the file.
func parseFile[T any](ctx context.Context, l *location, name string, decode func([]byte) (T, error)) (parsed T, _ error) {
	content, err := l.read(ctx, name)
	if err == nil {
		parsed, err = decode(content)
	}
	return parsed, dataset.InFile(l.locate(name), err)
}

func (l *location) exists(ctx context.Context, name string) (bool, error) {
	return objstore.Exists(ctx, l.store, l.folder+name)
}

// list returns what is directly in a subfolder. The names of folders end in a slash.
func (l *location) list(ctx context.Context, subfolder string) ([]string, error) {
	objects, err := l.store.List(ctx, l.folder+subfolder, "", false)
	return sliceutil.Map(objects, func(o objstore.Object) string {
		if o.IsFolder {
			o.Key = objstore.AsFolder(o.Key)
		}
		return strings.TrimPrefix(o.Key, l.folder)
	}), err
}

func (l *location) withSection(ctx context.Context, name string, use func(*io.SectionReader) error) error {
	o, err := l.store.Stat(ctx, l.folder+name)
	if err != nil {
		return err
	}
	return dataset.InputOf(o).WithSection(ctx, use)
}

func (l *location) put(ctx context.Context, name string, content []byte, existing objstore.Existing) error {
	metrics.PublishedBytes.Add(float64(len(content)))
	return objstore.Put(ctx, l.store, l.folder+name, content, existing)
}

// add writes a small file that a coming version will have.
func (l *location) add(ctx context.Context, name string, content []byte) error {
	l.uncommitted = append(l.uncommitted, name)
	return l.put(ctx, name, content, objstore.Replace)
}

// stream is add for a file of any size, which it returns.
func (l *location) stream(ctx context.Context, name string, write func(io.Writer) error) (size int64, _ error) {
	w, err := l.store.Create(ctx, l.folder+name)
	if err != nil {
		return 0, err
	}
	defer w.Abort()
	counted := &countingWriter{Writer: w}
	if err := write(counted); err != nil {
		return 0, err
	}
	if err := w.Finish(); err != nil {
		return 0, err
	}
	metrics.PublishedBytes.Add(float64(counted.bytes))
	l.uncommitted = append(l.uncommitted, name)
	return counted.bytes, w.Commit()
}

type countingWriter struct {
	io.Writer
	bytes int64
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.bytes += int64(len(p))
	return w.Writer.Write(p)
}

func (l *location) remove(ctx context.Context, name string) error {
	if err := l.store.Remove(ctx, l.folder+name); !pgerr.Is(err, pgerr.UndefinedFile) {
		return err
	}
	return nil
}

// isUnfinished reports whether a file is one that was never committed.
func isUnfinished(name string) bool { return strings.HasPrefix(path.Base(name), objstore.HiddenPrefix) }

// isClutter reports whether a name is one that a file system or its browser leaves in an empty folder.
func isClutter(name string) bool {
	return strings.HasPrefix(path.Base(name), ".") && !strings.HasSuffix(name, "/") || name == "lost+found/"
}

// randomName is a part of a name that no other file has.
func randomName() string { return strings.ToLower(rand.Text()[:16]) }
