package catalog

import "github.com/gpgo/gpgo/sql/collate"

// Collation is one that CREATE COLLATION has made. The built-in ones are package collate's.
type Collation struct {
	Header
	collate.Spec
	// Version is that of the keys when the collation was made or last refreshed.
	Version string `json:"version,omitempty"`

	def *collate.Collation
}

// Kind implements Object.
func (*Collation) Kind() Kind { return KindCollation }

// Def returns the collation as the rest of the engine knows it.
func (c *Collation) Def() *collate.Collation { return c.def }

// Define makes Def follow the other fields. Call it before a catalog gets c.
func (c *Collation) Define() (err error) {
	c.def, err = collate.New(uint32(c.OID), c.Name, c.Spec)
	return err
}

// Collation returns the collation with the given OID, built in or not, or nil.
func (c *Catalog) Collation(oid OID) *collate.Collation {
	if own := Get[*Collation](c, oid); own != nil {
		return own.def
	}
	return collate.ByOID(uint32(oid))
}

// IsUserCollation reports whether an OID, which may be zero, is that of a Collation object.
func IsUserCollation(oid OID) bool { return oid != 0 && !collate.IsBuiltin(uint32(oid)) }

// Locale is a database's, unless that is C.
type Locale struct {
	// Spec is that of its default collation.
	collate.Spec
	// LibcCollate and LibcCtype are LC_COLLATE and LC_CTYPE, which count only if libc is the provider.
	LibcCollate string `json:"libc_collate"`
	LibcCtype   string `json:"libc_ctype"`
	// Version is that of the keys when the database was made or last refreshed.
	Version string `json:"version,omitempty"`

	def *collate.Collation
}

// DefaultLocale is that of a database without one: text sorts by bytes, and cases and classes are Unicode's.
var DefaultLocale = &Locale{Spec: collate.Spec{Provider: collate.ProviderLibc}, LibcCollate: "C", LibcCtype: "C.UTF-8"}

// Define prepares the default collation. Call it before a catalog gets l.
func (l *Locale) Define() (err error) {
	l.def, err = collate.New(collate.Default.OID, collate.Default.Name, l.Spec)
	return err
}

// Collation returns the database's default collation, which is nil under DefaultLocale.
func (d *Database) Collation() *collate.Collation {
	if d.Locale == nil {
		return nil
	}
	return d.Locale.def
}
