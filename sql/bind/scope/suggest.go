package scope

import (
	"slices"
	"strings"

	"github.com/gpgo/gpgo/sql/pgerr"
)

func (s *State) undefinedColumn(shown, name string, location int32) *pgerr.Error {
	if slices.Contains([]string{"xmin", "xmax", "cmin", "cmax"}, name) {
		return pgerr.Unsupported("system column %s", name).At(location)
	}
	err := pgerr.New(pgerr.UndefinedColumn, "column %s does not exist", shown).At(location)
	var closest []string
	least := min(len(name)/2, 3)
	for l := s.Level; l != nil; l = l.Parent {
		for _, it := range l.Items {
			for _, c := range it.Columns {
				distance := editDistance(name, c.Name)
				if it.Name == "" || distance > least {
					continue
				}
				if distance == 0 && shown[0] == '"' {
					return err.Detail(`There is a column named "%s" in table "%s", but it cannot be referenced from this part of the query.`, name, it.Name)
				}
				if distance < least {
					closest, least = nil, distance
				}
				closest = append(closest, `the column "`+it.Name+"."+c.Name+`"`)
			}
		}
	}
	if len(closest) == 1 || len(closest) == 2 {
		err = err.Hint("Perhaps you meant to reference %s.", strings.Join(closest, " or "))
	}
	return err
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
