package frame

import (
	"errors"
	"slices"
	"strings"

	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/session/remote"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/parse"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// RunDDL runs a statement of package ddl, and returns its tag.
func (f *Frame) RunDDL(st *Statement) (tag string, err error) {
	defer f.Metered()()
	env := f.ddlEnv()
	env.Params = f.args.Params()
	return ddl.Run(env, st.Statement)
}

// Define has a worker change the catalog as a statement of package ddl would, and catches its panics.
func (f *Frame) Define(change func(*ddl.Env)) (err error) {
	defer pgerr.Catch(&err)
	change(f.ddlEnv())
	return nil
}

// execDDL runs one statement that the server has written, and keeps its notices from the client.
func (f *Frame) execDDL(sql string) error {
	st, err := parse.One(sql)
	if err == nil {
		env := f.ddlEnv()
		env.Notify = func(string, *pgerr.Error) {}
		_, err = ddl.Run(env, st)
	}
	return WithoutPosition(err)
}

// ddlFrames is the frame in which a DDL statement is working: its
// own, or a child while it acts as another role or on another search path.
type ddlFrames struct{ *Frame }

func (d *ddlFrames) enter(child *Frame) (leave func()) {
	parent := d.Frame
	d.Frame = child
	return func() { d.Frame = parent }
}

func (d *ddlFrames) actAs(role catalog.OID) (leave func()) { return d.enter(d.AsRole(role)) }

func (d *ddlFrames) usePath(path string) (leave func()) {
	return d.enter(d.nested(0, []catalog.Setting{{Name: "search_path", Value: path}}))
}

func (d *ddlFrames) use(relations []catalog.OID) (leave func()) {
	child := d.child()
	child.using = slices.Concat(d.using, relations)
	return d.enter(child)
}

// checkBody reports the errors in a routine's body, under the settings that it gives itself.
func (f *Frame) checkBody(fn *catalog.Function) error {
	own := f.settings.Nest(0, fn.Settings)
	if err := own.Enter(f.txn.Catalog()); err != nil {
		return err
	}
	child := f.child()
	child.settings = &own.State
	if fn.Language == catalog.LanguageSQL {
		return bind.CheckFunction(child, fn)
	}
	if err := f.backend.PLpgSQL.Check(child, fn); err != nil {
		return f.locateInSource(pgerr.From(err).InQuery(fn.Body, 0), fn.Body)
	}
	return nil
}

// locateInSource moves the position of an error in a routine's body to the client's text, if that quotes the body as it is.
func (f *Frame) locateInSource(err error, body string) error {
	if e, ok := errors.AsType[*pgerr.Error](err); ok && e.Query == body && e.QueryPosition > 0 && strings.Count(f.source, body) == 1 {
		before := string([]rune(body)[:e.QueryPosition-1])
		e.Offset = strings.Index(f.source, body) + len(before) + 1
		e.Query, e.QueryPosition = "", 0
	}
	return err
}

func (f *Frame) ddlEnv() *ddl.Env {
	c := f.context()
	host := f.backend.Host
	current := &ddlFrames{f}
	return &ddl.Env{
		Env:             current,
		Ctx:             f.ctx,
		Store:           f.backend.Server.Store,
		Txn:             c.txn,
		Role:            c.role,
		User:            c.user,
		Settings:        c.settings,
		PasswordIsGiven: f.backend.Server.PasswordIsGiven,
		Notify:          f.Notify,
		Sessions:        host.Activities,
		Signal:          host.Signal,
		Vacuums:         &f.backend.Server.vacuums,
		Subscriptions:   &f.backend.Server.Subscriptions,
		InUse:           f.inUse,
		Use:             current.use,
		CheckBody:       f.checkBody,
		SetConstraints:  f.setConstraints,
		ActAs:           current.actAs,
		UsePath:         current.usePath,

		// These are closures because a method value would stay with the first frame.
		Remote:           func() *remote.Env { return current.remoteEnv() },
		Functions:        func() function.Env { return current.env() },
		CheckIncremental: func(view *catalog.Table) error { return current.checkIncremental(view) },
		Exec:             func(sql string) error { return current.execDDL(sql) },
		Run: func(bound *bind.Result, consume func(*vector.Batch) error) (int64, error) {
			return current.RunBound(bound, consume)
		},
	}
}
