package frame

import (
	"github.com/gpgo/gpgo/session/ddl"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/catalog"
	"github.com/gpgo/gpgo/sql/function"
	"github.com/gpgo/gpgo/sql/vector"
)

// RunDDL runs a statement of package ddl, and returns its tag.
func (f *Frame) RunDDL(st *Statement) (tag string, err error) {
	env := f.ddlEnv()
	env.Params = bind.Params{Types: f.args.Types}
	return ddl.Run(env, st.Statement)
}

// ddlFrames is the frame in which a DDL statement is working: its
// own, or a child while it acts as another role or on another search path.
type ddlFrames struct{ *Frame }

func (d *ddlFrames) enter(child *Frame) (leave func()) {
	parent := d.Frame
	d.Frame = child
	return func() { d.Frame = parent }
}

func (d *ddlFrames) actAs(role catalog.OID) (leave func()) { return d.enter(d.asRole(role)) }

func (d *ddlFrames) usePath(path string) (leave func()) {
	values, err := d.Settings().With("search_path", path)
	if err != nil {
		panic(err) // DDL makes it of valid names
	}
	return d.enter(d.withSettings(values))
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
		Notify:          host.Notify,
		Sessions:        host.Activities,
		Signal:          host.Signal,
		InUse:           f.inUse,
		ActAs:           current.actAs,
		UsePath:         current.usePath,

		// These are closures because a method value would stay with the first frame.
		Functions:        func() function.Env { return current.env() },
		CheckIncremental: func(view *catalog.Table) error { return current.checkIncremental(view) },
		Run: func(bound *bind.Result, consume func(*vector.Batch) error) (int64, error) {
			return current.RunBound(bound, consume)
		},
	}
}
