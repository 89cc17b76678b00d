package catalog

// Privilege is a set of rights on an object.
type Privilege uint16

// The privileges, in the order in which an aclitem prints them.
const (
	PrivInsert Privilege = 1 << iota
	PrivSelect
	PrivUpdate
	PrivDelete
	PrivTruncate
	PrivReferences
	PrivTrigger
	PrivExecute
	PrivUsage
	PrivCreate
	PrivTemporary
	PrivConnect
	PrivMaintain
)

// Public stands for every role in a Grant.
const Public OID = 0

// Grant is what one role has given another.
type Grant struct {
	Grantee, Grantor OID
	Privileges       Privilege
	Grantable        Privilege `json:",omitempty"`
}
