package session

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/frame"
	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
	"github.com/gpgo/gpgo/sql/types/charset"
)

// set runs SET and RESET.
func (h host) set(f *frame.Frame, n *pg.VariableSetStmt) (tag string, err error) {
	if !h.transactions.current.inBlock(f) {
		if n.IsLocal {
			h.notices.warn(errNeedsBlock("SET LOCAL"))
		} else if n.Name == "TRANSACTION" {
			h.notices.warn(errNeedsBlock("SET TRANSACTION"))
		}
	}
	c, state := f.Txn().Catalog(), f.SettingsState()
	switch n.Kind {
	case pg.VariableSetKind_VAR_SET_VALUE:
		value, err := settings.Flatten(n)
		if err != nil {
			return "", err
		}
		return "SET", state.Set(c, n.Name, value, n.IsLocal)
	case pg.VariableSetKind_VAR_SET_DEFAULT:
		return "SET", state.Reset(c, n.Name, n.IsLocal)
	case pg.VariableSetKind_VAR_SET_CURRENT:
		return "SET", state.Set(c, n.Name, f.Settings().Get(n.Name), n.IsLocal)
	case pg.VariableSetKind_VAR_RESET:
		return "RESET", state.Reset(c, n.Name, false)
	case pg.VariableSetKind_VAR_RESET_ALL:
		return "RESET", state.ResetAll()
	}
	switch n.Name {
	case "TRANSACTION":
		return "SET", h.transactions.setModes("", n.Args, true)
	case "SESSION CHARACTERISTICS":
		return "SET", h.transactions.setModes("default_", n.Args, n.IsLocal)
	default: // TRANSACTION SNAPSHOT
		return "SET", h.transactions.importSnapshot(settings.Argument(n.Args[0]))
	}
}

func showsAll(n *pg.VariableShowStmt) bool { return strings.EqualFold(n.Name, "all") }

func showFields(n *pg.VariableShowStmt) ([]bind.Field, error) {
	if showsAll(n) {
		return frame.TextFields("name", "setting", "description"), nil
	}
	d, err := settings.Lookup(n.Name)
	if err != nil {
		return nil, err
	}
	return frame.TextFields(d.Name), nil
}

func show(values *settings.Values, n *pg.VariableShowStmt) (*frame.Result, error) {
	fields, err := showFields(n)
	if err != nil {
		return nil, err
	}
	if showsAll(n) {
		var cells []string
		for _, d := range settings.All() {
			cells = append(cells, d.Name, values.Get(d.Name), d.Description())
		}
		return frame.TextResult("SHOW", fields, cells), nil
	}
	value, err := values.Show(n.Name)
	if err != nil {
		return nil, err
	}
	return frame.TextResult("SHOW", fields, []string{value}), nil
}

// ClientEncoding returns that of the client's messages and of the answers.
func (s *Session) ClientEncoding() *charset.Charset {
	return s.settings.Current().Format.ClientEncoding
}

// ChangedSettings returns the names and values that the client has yet to be told of.
func (s *Session) ChangedSettings() (changed [][2]string) {
	told := s.reported
	values := s.settings.Current()
	if values == told {
		return nil
	}
	s.reported = values
	for _, d := range settings.Reported() {
		value := values.Get(d.Name)
		if told == nil || told.Get(d.Name) != value {
			changed = append(changed, [2]string{d.Name, value})
		}
	}
	return changed
}
