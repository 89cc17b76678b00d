package catalog

// Statistics is what CREATE STATISTICS has declared. It is kept to be shown; estimates come from the files' own sketches.
type Statistics struct {
	Header
	Table   OID        `json:"table"`
	Columns []ColumnID `json:"columns,omitempty"`
	Exprs   []*Expr    `json:"exprs,omitempty"`
	// Kinds has the letters of pg_statistic_ext.stxkind.
	Kinds  string `json:"kinds"`
	Target *int   `json:"target,omitempty"`
}

// Kind implements Object.
func (*Statistics) Kind() Kind { return KindStatistics }

// StatisticsKinds are the names of the kinds that a statement can ask for.
var StatisticsKinds = []string{"ndistinct", "dependencies", "mcv"}

// StatisticsLetters has the letter of each of StatisticsKinds.
const StatisticsLetters = "dfm"
