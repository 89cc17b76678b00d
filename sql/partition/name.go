package partition

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gpgo/gpgo/sql/types"
)

// Greenplum names a partition's table <parent>_<depth>_prt_<label>. The label is the
// partition's name, or else its number, or r and a number if it was added later.

func marker(depth int) string { return fmt.Sprintf("_%d_prt_", depth) }

// TableName returns that of a partition at a depth from 1. A long parent's name is cut to make room.
func TableName(parent string, depth int, label string) string {
	suffix := marker(depth) + label
	return types.Clip(types.Clip(parent, max(types.MaxNameLen-len(suffix), 1))+suffix, types.MaxNameLen)
}

// LabelIn returns the label of a table that has a name in Greenplum's manner, and otherwise "".
func LabelIn(table, parent string, depth int) string {
	at := strings.LastIndex(table, marker(depth))
	if at < 0 {
		return ""
	}
	label := table[at+len(marker(depth)):]
	if table != TableName(parent, depth, label) {
		return ""
	}
	return label
}

var numberLabel = regexp.MustCompile(`^(\d+|r\d{5,})$`)

// NameOf returns the name of a partition that has a label, or "" if that only numbers it.
func NameOf(label string) string {
	if numberLabel.MatchString(label) {
		return ""
	}
	return label
}

// The options by which a dump says of a partition what its table's name does not.
const (
	NameOption        = "partition_name"
	FollowsOption     = "partition_follows"
	OwnGrantsOption   = "partition_own_grants"
	OwnSecurityOption = "partition_own_security"
)

// ClassicOptions lists them.
var ClassicOptions = []string{NameOption, FollowsOption, OwnGrantsOption, OwnSecurityOption}
