package frame

import (
	"sync"

	"github.com/gpgo/gpgo/session/files"
	"github.com/gpgo/gpgo/session/remote"
	"github.com/gpgo/gpgo/session/system"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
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
func (f *Frame) Files() bind.Files { return outside{f.FileEnv(), f.remoteEnv()} }

// Files implements bind.Env.
func (d *ddlFrames) Files() bind.Files {
	env := d.FileEnv()
	env.Thorough = true
	return outside{env, d.remoteEnv()}
}

// remoteEnv returns the statement's way to other servers.
func (f *Frame) remoteEnv() *remote.Env {
	c := f.context()
	return &remote.Env{
		Ctx:          f.ctx,
		Scope:        c.Scope(),
		Role:         c.role,
		Postgres:     &f.backend.Remotes,
		Serializable: c.settings.Isolation == "serializable",
		TempDir:      files.TempDir(f.backend.Server.Store),
		Format:       c.Format(),
		Argument:     f.FileEnv().TextArgument,
		Publish:      f.publishCommitted,
	}
}

// publishCommitted does early what the background would do, so it needs no privilege.
func (f *Frame) publishCommitted(table *catalog.Table) error {
	server := f.backend.Server
	committed := server.Store.Catalog().Table(table.OID)
	isNew := committed == nil || !committed.IsPublished()
	if isNew || f.txn.HasChanged(table) {
		f.backend.fileNotices.add(pgerr.New(pgerr.SuccessfulCompletion, `Trino does not see this transaction's changes to "%s"`, table.Name))
	}
	if isNew {
		return nil
	}
	_, err := server.Publisher.Publish(f.ctx, table.OID, false)
	return err
}

// outside implements bind.Files, by files and by other servers.
type outside struct {
	*files.Env
	servers *remote.Env
}

func (o outside) Read(call bind.FileCall) (logical.RowSource, []types.Field, error) {
	if call.Function == bind.TrinoQuery {
		return o.servers.TrinoQuery(call)
	}
	return o.Env.Read(call)
}

func (o outside) ForeignRows(table *catalog.Table, role catalog.OID) logical.RowSource {
	if table.IsExternal() {
		return o.Source(table)
	}
	return o.servers.Table(table, role)
}

func (o outside) ForeignSink(table *catalog.Table, role catalog.OID) (logical.RowSink, error) {
	if table.IsExternal() {
		return o.Sink(table)
	}
	return o.servers.Sink(table, role)
}

// Source implements bind.Env.
func (*Frame) Source(relation catalog.Object) logical.RowSource { return system.Source(relation) }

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
