package frame

// Rerunner runs one statement of a routine again and again, in one frame. It keeps the last
// execution, and rewinds that where it can. The caller closes each result before it asks for the next.
type Rerunner struct {
	result    Result
	execution *Execution
}

// Run is Frame.Run.
func (r *Rerunner) Run(f *Frame, st *Statement, args Arguments) (*Result, error) {
	if e := r.execution; e != nil {
		f.args = args
		f.txn.Obey(f.Settings())
		if rewound, err := e.rewind(st); rewound || err != nil {
			return &r.result, err
		}
		r.execution = nil
	}
	result, err := f.Run(st, args)
	if err != nil {
		return nil, err
	}
	e, isPlan := result.Rows.(*Execution)
	if isPlan && e.frame == f && e.options.Rewindable && e.plan == st.lastPlan.Load() {
		r.result = *result
		r.execution = e
	}
	return result, nil
}

// rewind starts a closed execution's statement again with its frame's arguments, and reports whether it could.
// While the statement's context is the same, so are the privileges that were checked for it.
func (e *Execution) rewind(st *Statement) (bool, error) {
	f := e.frame
	if e.env.lentSnapshot.Load() {
		return false, nil
	}
	p, err := f.cachedPlan(st, f.args.Params())
	if p != e.plan || f.context() != e.env.statementContext {
		return false, err
	}
	snapshot := f.snapshotFor(p)
	if snapshot == nil {
		return false, nil
	}
	if !e.run.Rewind(snapshot, f.args.Values) {
		snapshot.Close()
		return false, nil
	}
	e.env.snapshot = snapshot
	e.env.turn.TakeBack()
	e.options.Params = f.args.Values
	e.yielded = false
	e.closed = false
	e.rewound = true
	return true, nil
}
