package logical

// Sharing is a CTE's MATERIALIZED clause.
type Sharing uint8

// The ways to evaluate a CTE.
const (
	ShareIfReused Sharing = iota
	ShareAlways
	ShareNever
)

// CTE is a query that several places may read. It is not a node of the tree:
// each CTEScan points to it, and one that nothing reads is never run.
type CTE struct {
	Name    string
	Plan    Node
	Columns []ColumnID // of Plan
	Sharing Sharing
}

// CTEScan reads a CTE; Columns[i] is a fresh column for CTE.Columns[i].
type CTEScan struct {
	Leaf
	CTE   *CTE
	Alias string
}

// Recursive is WITH RECURSIVE's union. Step runs again and again on the rows
// that the last round added, which its WorkScan reads, until it adds none.
type Recursive struct {
	Name                       string
	Anchor, Step               Node
	AnchorColumns, StepColumns []ColumnID
	Columns                    []ColumnID
	Distinct                   bool
}

func (n *Recursive) Inputs() []*Node    { return []*Node{&n.Anchor, &n.Step} }
func (n *Recursive) Output() []ColumnID { return n.Columns }
func (n *Recursive) Visit(v Visitor) {
	v.use(n.AnchorColumns)
	v.use(n.StepColumns)
	v.define(n.Columns)
}

// WorkScan reads the last round of the enclosing Recursive whose Columns are
// Of, into fresh columns. That makes it correlated, like any outer reference.
type WorkScan struct {
	Leaf
	Name string
	Of   []ColumnID
}

func (n *WorkScan) Visit(v Visitor) {
	v.use(n.Of)
	v.define(n.Columns)
}
