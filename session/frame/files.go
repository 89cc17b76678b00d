package frame

import (
	"sync"

	"github.com/gpgo/gpgo/session/files"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
)

// FileEnv returns the statement's way to files outside the database.
func (f *Frame) FileEnv() *files.Env {
	c := f.context()
	evaluator := f.EvalContext()
	evaluator.Params = f.args.Values
	return &files.Env{
		Eval:    evaluator,
		Catalog: c.scope.Catalog,
		Role:    c.role,
		Format:  c.Format(),
		Started: f.started,
		Store:   f.backend.Server.Store,
		Memory:  f.backend.Account.Budget(),
		Spill:   c.txn.SpillDir(),
		Notify:  f.backend.fileNotices.add,
	}
}

// Files implements bind.Env.
func (f *Frame) Files() bind.Files { return f.FileEnv() }

// Files implements bind.Env.
func (d *ddlFrames) Files() bind.Files {
	env := d.FileEnv()
	env.Thorough = true
	return env
}

// Source implements bind.Env.
func (f *Frame) Source(relation catalog.Object) logical.RowSource {
	if relation.Kind() == catalog.KindForeignTable {
		return f.FileEnv().Source(relation.(*catalog.Table))
	}
	return system.Source(relation)
}

// noticeQueue holds the notices of sources and sinks, which run on any goroutine, for the one that talks to the client.
type noticeQueue struct {
	mu      sync.Mutex
	notices []*pgerr.Error
}

func (q *noticeQueue) add(notice *pgerr.Error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.notices = append(q.notices, notice)
}

// SendFileNotices sends what the statement's files have had to say. In a function it leaves that to the caller.
func (f *Frame) SendFileNotices() {
	if f.InFunction() {
		return
	}
	q := &f.backend.fileNotices
	q.mu.Lock()
	notices := q.notices
	q.notices = nil
	q.mu.Unlock()
	for _, notice := range notices {
		f.Notify("NOTICE", notice)
	}
}
