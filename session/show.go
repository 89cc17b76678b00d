package session

import (
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"github.com/gpgo/gpgo/session/settings"
	"github.com/gpgo/gpgo/sql/bind"
)

func showFields(n *pg.VariableShowStmt) ([]bind.Field, error) {
	if strings.EqualFold(n.Name, "all") {
		return textFields("name", "setting", "description"), nil
	}
	d, err := settings.Lookup(n.Name)
	if err != nil {
		return nil, err
	}
	return textFields(d.Name), nil
}

func (s *Session) show(n *pg.VariableShowStmt) (*result, error) {
	fields, err := showFields(n)
	if err != nil {
		return nil, err
	}
	var cells []string
	if len(fields) == 1 {
		value, err := s.values().Show(n.Name)
		if err != nil {
			return nil, err
		}
		cells = append(cells, value)
	} else {
		for _, d := range settings.All() {
			cells = append(cells, d.Name, s.values().Get(d.Name), d.Doc)
		}
	}
	return textResult("SHOW", fields, cells), nil
}
