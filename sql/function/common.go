package function

import (
	"slices"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types"
)

// CommonType returns the type that UNION, CASE and the like give to values of
// several types; context names the construct in the error. It keeps a modifier
// that all share. The caller must still find each cast, which may not exist.
func CommonType(context string, ts []types.T) (types.T, error) {
	if len(ts) > 0 && !ts[0].Is(types.Unknown) && !slices.ContainsFunc(ts, func(t types.T) bool { return !t.Same(ts[0]) }) {
		if slices.ContainsFunc(ts, func(t types.T) bool { return t.Mod != ts[0].Mod }) {
			return ts[0].Plain(), nil
		}
		return ts[0], nil
	}
	common := types.Unknown
	for _, t := range ts {
		switch t = t.Underlying().Plain(); {
		case t.Is(types.Unknown) || t.Same(common):
		case common.Is(types.Unknown):
			common = t
		case common.IsRow() && t.IsRow() && (common.Is(types.Record) || t.Is(types.Record)):
			var err error
			if common, err = commonRow(common, t); err != nil {
				return common, err
			}
		case t.Category != common.Category:
			return common, pgerr.New(pgerr.DatatypeMismatch, "%s types %s and %s cannot be matched", context, common, t)
		case !common.Preferred && canCastImplicitly(common, t) && !canCastImplicitly(t, common):
			common = t
		}
	}
	if common.Is(types.Unknown) {
		return types.Text, nil
	}
	return common, nil
}

// commonRow returns a row type to which both a and b can be cast.
func commonRow(a, b types.T) (types.T, error) {
	switch {
	case b.Fields == nil || a.Same(b):
		return a, nil
	case a.Fields == nil:
		return b, nil
	case len(a.Fields) != len(b.Fields):
		return a, pgerr.New(pgerr.DatatypeMismatch, "cannot compare record types with different numbers of columns")
	case !a.Is(types.Record) && b.Is(types.Record):
		return a, nil
	case a.Is(types.Record) && !b.Is(types.Record):
		return b, nil
	}
	fields := slices.Clone(a.Fields)
	for i, f := range fields {
		t, err := CommonType("", []types.T{f.Type, b.Fields[i].Type})
		if err != nil {
			return a, pgerr.New(pgerr.DatatypeMismatch, "cannot compare dissimilar column types %s and %s at record column %d",
				f.Type.Plain(), b.Fields[i].Type.Plain(), i+1)
		}
		fields[i].Type = t
	}
	return types.RecordOf(fields), nil
}
