package modify

import (
	"cmp"

	"github.com/gpgo/gpgo/sql/eval"
	"github.com/gpgo/gpgo/sql/logical"
	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/vector"
)

// policies has the compiled rules of row security, by their stage. It is nil for a table that has none.
type policies map[logical.PolicyStage][]policyRule

type policyRule struct {
	policy string
	holds  *eval.Expr
}

func compilePolicies(c *eval.Context, bound *logical.Policies) policies {
	if bound == nil {
		return nil
	}
	compiled := policies{}
	for i, rules := range bound.Rules {
		for _, rule := range rules {
			stage := logical.PolicyStage(i)
			compiled[stage] = append(compiled[stage], policyRule{rule.Policy, eval.Compile(c, rule.Expr, bound.Row)})
		}
	}
	return compiled
}

// enforcePolicies fails on the first row that breaks a rule. A tombstone is no new row, and keeps none.
func (w *writer) enforcePolicies(stage logical.PolicyStage, rows *vector.Batch) error {
	rules := w.policies[stage]
	if rules == nil || rows == nil {
		return nil
	}
	rows = reordered(rows, w.toRoot) // a leaf keeps the policies of the table that is named
	isNew := stage == logical.InsertedRow || stage == logical.UpdatedRow
	tested := vector.Sequence(nil, rows.Rows)
	if marked := w.tombstones(rows); marked != nil && isNew {
		tested, _ = split(marked)
		if len(tested) == 0 {
			return nil
		}
	}
	for _, rule := range rules {
		passed, err := rule.holds.SelectRows(rows, tested)
		if err != nil {
			return err
		}
		for i, row := range tested {
			if i == len(passed) || passed[i] != row {
				return &rowError{int(row), w.errPolicy(rule.policy, isNew)}
			}
		}
	}
	return nil
}

// completeInserted is complete for rows that the statement inserts. A row that breaks a policy is blamed for that first.
func (w *writer) completeInserted(given *vector.Batch) (*vector.Batch, error) {
	rows, err := w.complete(given)
	if err == nil {
		err = w.checkBound(rows)
	}
	return rows, cmp.Or(w.enforcePolicies(logical.InsertedRow, rows), err)
}

// enforcePoliciesOnStored is enforcePolicies for rows that are in the table.
func (w *writer) enforcePoliciesOnStored(stage logical.PolicyStage, ids []int64) error {
	if w.policies[stage] == nil {
		return nil
	}
	stored, _, err := w.fetch(ids, w.allColumns())
	if err != nil {
		return err
	}
	if err := w.enforcePolicies(stage, stored); err != nil {
		return pgerr.From(err) // its row is no row of the input
	}
	return nil
}

func (w *writer) errPolicy(policy string, isNew bool) *pgerr.Error {
	row := "new"
	rule := "row-level security policy"
	if policy != "" {
		rule += ` "` + policy + `"`
	}
	if !isNew {
		rule += " (USING expression)"
		if w.merges {
			row = "target"
		}
	}
	return pgerr.New(pgerr.InsufficientPrivilege, `%s row violates %s for table "%s"`, row, rule, cmp.Or(w.root, w).table.Name)
}
