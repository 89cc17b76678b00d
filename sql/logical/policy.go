package logical

// Policies are what row security demands of the rows that a Modify changes.
type Policies struct {
	// Row is how the rules read the table's columns.
	Row   []ColumnID
	Rules [policyStages][]PolicyRule
}

// PolicyStage says which rows some rules are for.
type PolicyStage uint8

// The stages.
const (
	InsertedRow PolicyStage = iota
	UpdatedRow
	RowToUpdate
	RowToDelete
	policyStages
)

// PolicyRule is a condition that must be true. It has a name if it is a restrictive policy's.
type PolicyRule struct {
	Policy string
	Expr   Expr
}

func (p *Policies) visit(v Visitor) {
	v.define(p.Row)
	for _, rules := range p.Rules {
		for i := range rules {
			v.optional(&rules[i].Expr)
		}
	}
}
