// Package types defines SQL types: how their values are held, read, printed
// and ordered.
//
// Every value is a 64-bit word or a byte string, so the rest of the engine
// moves, hashes and sorts data without knowing its type. A new type is one Def.
//
// This package is part of the engine's inside and has no stable API.
package types

import "strings"

// OID identifies a type or any other catalog object. Built-in ones have
// PostgreSQL's numbers.
type OID uint32

// Rep is how a type's values are held.
type Rep uint8

const (
	// RepInt is a signed word that orders as the value does: booleans as 0 and 1,
	// integers of every width, days and microseconds since 2000-01-01.
	RepInt Rep = iota
	// RepFloat is the bits of a float64. A float4 is rounded and then widened.
	RepFloat
	// RepDecimal is package decimal's encoding. A vector may hold scaled words instead.
	RepDecimal
	// RepBytes is a byte string whose layout belongs to the type.
	RepBytes
)

// Class is pg_type.typtype.
type Class byte

// The classes of type.
const (
	ClassBase       Class = 'b'
	ClassComposite  Class = 'c'
	ClassDomain     Class = 'd'
	ClassEnum       Class = 'e'
	ClassPseudo     Class = 'p'
	ClassRange      Class = 'r'
	ClassMultirange Class = 'm'
)

// Category is pg_type.typcategory, which steers overload resolution.
type Category byte

// The categories of type.
const (
	CategoryArray     Category = 'A'
	CategoryBool      Category = 'B'
	CategoryComposite Category = 'C'
	CategoryDateTime  Category = 'D'
	CategoryEnum      Category = 'E'
	CategoryGeometric Category = 'G'
	CategoryNetwork   Category = 'I'
	CategoryRange     Category = 'R'
	CategoryNumeric   Category = 'N'
	CategoryPseudo    Category = 'P'
	CategoryString    Category = 'S'
	CategoryTimespan  Category = 'T'
	CategoryUser      Category = 'U'
	CategoryBitString Category = 'V'
	CategoryUnknown   Category = 'X'
	CategoryInternal  Category = 'Z'
)

// Def is an immutable type definition. Compare two by OID.
type Def struct {
	OID       OID
	Name      string // as in pg_type: int4
	SQLName   string // as in messages: integer
	Class     Class
	Category  Category
	Preferred bool
	Len       int16 // pg_type.typlen
	Rep       Rep

	Elem   *Def    // of an array
	Array  *Def    // the array of this type, if there is one
	Base   T       // of a domain
	Fields []Field // of a composite type or a record of known shape
	Labels []Label // of an enum

	Subtype    T    // of a range or a multirange
	Multirange *Def // of a range
	Range      *Def // of a multirange
	// next is set for a range of a discrete subtype. It returns a word's successor, if that has one.
	next func(int64) (_ int64, ok bool)
	// Delimiter parts the type's values in an array's text, and is a comma unless it is set.
	Delimiter byte

	Codec
	Modifier *Modifier // nil if the type takes none

	// Key appends bytes that are equal, and ordered, exactly as the values are.
	// It is nil for words, and for byte strings that are their own key.
	Key func(dst, value []byte) []byte
	// Incomparable marks a type with no equality or order, such as json.
	Incomparable bool

	// Extension is the one that a database must have to name the type, if any.
	Extension string
	// Collating is set in a variant of a type of text, which comes from the definition declared.
	Collating Collating
	declared  *Def
}

// Field is a member of a composite type.
type Field struct {
	Name string
	Type T
}

// Codec converts non-NULL values to and from the protocol's two formats.
// Parse trusts its text to be UTF-8; Decode checks. The Value that either returns
// may alias the input, or buf, an empty scratch slice, and is valid until they change.
type Codec struct {
	Parse  func(buf, text []byte, f *Format) (Value, error)
	Print  func(dst []byte, v Value, f *Format) []byte
	Decode func(buf, binary []byte, f *Format) (Value, error)
	Encode func(dst []byte, v Value, f *Format) []byte
}

// Modifier handles a type's parameters, as in varchar(10).
type Modifier struct {
	Parse func(args []int32) (int32, error)
	// Print returns the whole type name, as format_type does.
	Print func(mod int32) string
	// Fit rounds, pads or truncates v to mod; only an explicit cast may cut text.
	// The result may alias v or buf, and v may lie in buf.
	Fit func(buf []byte, v Value, mod int32, explicit bool) (Value, error)
}

// NoMod is the Mod of a type without parameters.
const NoMod int32 = -1

// T is a type with its modifier, which is encoded as in PostgreSQL.
type T struct {
	*Def
	Mod int32
}

// Is reports whether t and u are the same type, whatever their modifiers.
func (t T) Is(u T) bool { return t.OID == u.OID }

// Plain returns t without its modifier.
func (t T) Plain() T { return T{t.Def, NoMod} }

// Underlying returns the type beneath any domains.
func (t T) Underlying() T {
	for t.Class == ClassDomain {
		t = t.Base
	}
	return t
}

// String returns the type as SQL spells it.
func (t T) String() string {
	switch {
	case t.Elem != nil && t.Elem.Array == t.Def:
		return T{t.Elem, t.Mod}.String() + "[]"
	case t.Mod != NoMod && t.Modifier != nil:
		return t.Modifier.Print(t.Mod)
	}
	return t.SQLName
}

// ExactName returns a name that reads back as the type whose usual name is given. A bare
// character or bit would read back with a length of one.
func ExactName(usual string) string {
	bare, isArray := strings.CutSuffix(usual, "[]")
	exact, differs := map[string]string{"character": "bpchar", "bit": `"bit"`}[bare]
	switch {
	case !differs:
		return usual
	case isArray:
		return exact + "[]"
	}
	return exact
}

// Precision returns the declared precision and scale of a numeric type.
func (t T) Precision() (precision, scale int, ok bool) {
	t = t.Underlying()
	if t.Rep != RepDecimal || t.Mod == NoMod {
		return 0, 0, false
	}
	precision, scale = numericMod(t.Mod)
	return precision, scale, true
}
