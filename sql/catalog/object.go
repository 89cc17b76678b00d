package catalog

import (
	"slices"

	"github.com/gpgo/gpgo/sql/types"
)

// OID identifies an object for good; renaming does not change it.
type OID = types.OID

// Object is anything that the catalog holds. It never changes once a catalog has
// it, so its address is its version; DDL puts an edited Clone in its place.
//
// Its exported fields are stored as JSON. Their tags, and the numbers of the constants
// that they hold, are part of the data format; a field that an older record lacks is zero.
type Object interface {
	Head() *Header
	Kind() Kind
}

// Header is what every object has.
type Header struct {
	OID      OID          `json:"oid"`
	Database OID          `json:"database,omitempty"` // zero for databases and roles
	Schema   OID          `json:"schema,omitempty"`
	Name     string       `json:"name"`
	Owner    OID          `json:"owner"`
	Depends  []Dependency `json:"depends,omitempty"`
	Comment  string       `json:"comment,omitempty"`
	// PartitionOf is a partition's parent. For its index, constraint or trigger it is the parent's, of
	// which that is a copy. A partition goes with what it is a partition of.
	PartitionOf OID `json:"partition_of,omitempty"`
	// Grants is nil while the object has the default privileges of its kind.
	Grants []Grant `json:"grants,omitzero"`
	// Operations is what pg_stat_last_operation shows of DDL.
	Operations []Operation `json:"operations,omitempty"`
}

// Head returns h, which makes a struct that embeds it half an Object.
func (h *Header) Head() *Header { return h }

// Dependency says that an object needs another, or one of its columns.
type Dependency struct {
	On     OID      `json:"on"`
	Column ColumnID `json:"column,omitempty"`
	// Auto drops the object with what it needs, even without CASCADE.
	Auto bool `json:"auto,omitempty"`
}

// Namespace is a set of kinds whose names must differ within one scope.
type Namespace uint8

// The namespaces, with their scopes.
const (
	Databases         Namespace = iota // no scope
	Roles                              // no scope
	Schemas                            // a database
	Relations                          // a schema
	Types                              // a schema
	Constraints                        // a table
	Functions                          // a schema; the name includes the parameters' types
	ResourceQueues                     // no scope
	ResourceGroups                     // no scope
	Servers                            // a database
	Triggers                           // a table or a view
	Policies                           // a table
	Collations                         // a schema
	Extensions                         // a database
	StatisticsObjects                  // a schema
	Subscriptions                      // a database
)

// Kind names a kind of object, in messages and on disk.
type Kind string

// The kinds of object.
const (
	KindDatabase   Kind = "database"
	KindRole       Kind = "role"
	KindSchema     Kind = "schema"
	KindTable      Kind = "table"
	KindIndex      Kind = "index"
	KindSequence   Kind = "sequence"
	KindConstraint Kind = "constraint"
	KindView       Kind = "view"
	KindType       Kind = "type"
	KindFunction   Kind = "function"
	KindTrigger    Kind = "trigger"
	KindPolicy     Kind = "policy"

	KindMaterializedView Kind = "materialized view"
	KindForeignTable     Kind = "foreign table"
	KindCollation        Kind = "collation"
	KindExtension        Kind = "extension"
	KindStatistics       Kind = "statistics object"
	KindServer           Kind = "server"
	KindSubscription     Kind = "subscription"
	KindResourceQueue    Kind = "resource queue"
	KindResourceGroup    Kind = "resource group"
)

// kinds is all that a new kind of object needs to be named and stored.
var kinds = map[Kind]struct {
	namespace Namespace
	zero      func() Object
}{
	KindDatabase:   {Databases, func() Object { return new(Database) }},
	KindRole:       {Roles, func() Object { return new(Role) }},
	KindSchema:     {Schemas, func() Object { return new(Schema) }},
	KindTable:      {Relations, func() Object { return new(Table) }},
	KindIndex:      {Relations, func() Object { return new(Index) }},
	KindSequence:   {Relations, func() Object { return new(Sequence) }},
	KindConstraint: {Constraints, func() Object { return new(Constraint) }},
	KindView:       {Relations, func() Object { return new(View) }},
	KindType:       {Types, func() Object { return new(Type) }},
	KindFunction:   {Functions, func() Object { return new(Function) }},
	KindPolicy:     {Policies, func() Object { return new(Policy) }},
	KindTrigger:    {Triggers, func() Object { return new(Trigger) }},

	KindMaterializedView: {Relations, func() Object { return &Table{TableKind: MaterializedView} }},
	KindForeignTable:     {Relations, func() Object { return &Table{TableKind: ForeignTable} }},
	KindCollation:        {Collations, func() Object { return new(Collation) }},
	KindExtension:        {Extensions, func() Object { return new(Extension) }},
	KindStatistics:       {StatisticsObjects, func() Object { return new(Statistics) }},
	KindServer:           {Servers, func() Object { return new(Server) }},
	KindSubscription:     {Subscriptions, func() Object { return new(Subscription) }},
	KindResourceQueue:    {ResourceQueues, func() Object { return new(ResourceClass) }},
	KindResourceGroup:    {ResourceGroups, func() Object { return &ResourceClass{IsGroup: true} }},
}

// Name locates an object by what users call it.
type Name struct {
	Namespace Namespace
	Scope     OID
	Name      string
}

// NameOf returns the name under which a catalog lists o.
func NameOf(o Object) Name {
	h := o.Head()
	name := Name{kinds[o.Kind()].namespace, h.Schema, h.Name}
	switch o := o.(type) {
	case *Schema, *Server, *Extension, *Subscription:
		name.Scope = h.Database
	case *Constraint:
		name.Scope = o.Table
	case *Policy:
		name.Scope = o.Table
	case *Trigger:
		name.Scope = o.Table
	case *Function:
		name.Name = o.signature()
	}
	return name
}

// Needs returns the objects that must exist while o does, other than its owner.
func Needs(o Object) []OID {
	h := o.Head()
	needs := []OID{h.Database, h.Schema}
	for _, d := range Dependencies(o) {
		needs = append(needs, d.On)
	}
	switch o := o.(type) {
	case *Index:
		needs = append(needs, o.Table)
	case *Constraint:
		needs = append(needs, o.Table)
		// A foreign key's other side knows only the partitioned table's.
		if o.Type != ForeignKey || o.PartitionOf == 0 {
			needs = append(needs, o.Index, o.RefTable)
		}
	}
	slices.Sort(needs)
	return slices.DeleteFunc(slices.Compact(needs), func(oid OID) bool { return oid == 0 })
}

// Database is a set of schemas.
type Database struct {
	Header
	Settings []Setting `json:"settings,omitempty"`
	Locale   *Locale   `json:"locale,omitempty"`
	// ConnectionLimit does not bind superusers, and NoConnections does.
	ConnectionLimit *int `json:"connection_limit,omitempty"`
	NoConnections   bool `json:"no_connections,omitempty"`
}

// Kind implements Object.
func (*Database) Kind() Kind { return KindDatabase }

// Schema is a set of relations and types.
type Schema struct{ Header }

// Kind implements Object.
func (*Schema) Kind() Kind { return KindSchema }
