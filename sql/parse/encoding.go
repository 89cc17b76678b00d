package parse

import "slices"

// Encodings has the options of a statement's ENCODING clauses as name=value, by column. The empty name has the default.
type Encodings struct{ byColumn map[string][]string }

// Of returns a column's options. The nil Encodings has none.
func (e *Encodings) Of(column string) []string {
	switch {
	case e == nil:
		return nil
	case e.byColumn[column] != nil:
		return e.byColumn[column]
	}
	return e.byColumn[""]
}

// readEncodings returns the ENCODING clauses of a table's own columns, and not those of its partitions, or nil.
func (l *lifter) readEncodings() *Encodings {
	byColumn := map[string][]string{}
	// Columns are listed in CREATE TABLE's parentheses, and outside any in ALTER TABLE.
	listDepth := 1
	if l.is(0, "alter") {
		listDepth = 0
	}
	depth, item := 0, 0
	for i := 0; i < len(l.tokens) && (depth > 0 || !l.is(i, "partition")); i++ {
		switch {
		case l.is(i, "("):
			depth++
			if depth == listDepth {
				item = i + 1
			}
		case l.is(i, ")"):
			depth--
		case depth != listDepth:
		case l.is(i, ","), listDepth == 0 && l.is(i, "add"):
			item = i + 1
		case l.is(i, "encoding", "(") && l.is(i+3, "=") && !l.is(i-1, "set"):
			byColumn[l.columnOfItem(item)] = l.encodingOptions(i + 2)
		}
	}
	if len(byColumn) == 0 {
		return nil
	}
	return &Encodings{byColumn}
}

// columnOfItem returns the column that the item at a token is about, or "" for DEFAULT COLUMN.
func (l *lifter) columnOfItem(at int) string {
	if l.is(at, "default", "column") {
		return ""
	}
	if l.is(at, "column") {
		at++
	}
	if l.is(at, "if", "not", "exists") {
		at += 3
	}
	return l.identifier(at)
}

func (l *lifter) encodingOptions(at int) (options []string) {
	for {
		name := l.identifier(at)
		if !slices.Contains(EncodingOptions, name) || !l.is(at+1, "=") {
			panic(l.syntaxError(at))
		}
		value, end := l.optionValue(at + 2)
		options = append(options, name+"="+value)
		if !l.is(end, ",") {
			return options
		}
		at = end + 1
	}
}

// EncodingOptions are those that an ENCODING clause may have.
var EncodingOptions = []string{"compresstype", "compresslevel", "blocksize"}

// liftEncoding takes out an ENCODING clause. ALTER COLUMN … SET ENCODING becomes the setting of the column's options.
func (l *lifter) liftEncoding(at int) {
	if l.is(at-1, "set") {
		l.replace(at, at+1, "")
		return
	}
	from, end := at, at
	for end < len(l.tokens) && !l.is(end, ")") {
		end++
	}
	if end == len(l.tokens) {
		return
	}
	end++
	// As an item of its own, it takes a comma with it.
	if l.is(at-2, "default", "column") || l.is(at-2, "column") {
		from = at - 2
		if l.is(end, ",") && !l.hasItemBefore(from) {
			end++
		} else if l.is(from-1, ",") {
			from--
		}
	}
	l.replace(from, end, "")
}

// hasItemBefore reports whether anything is left of a list before a token.
func (l *lifter) hasItemBefore(at int) bool {
	last := int(l.tokens[at].Start) - 1
	for last > 0 && l.out[last] <= ' ' {
		last--
	}
	return l.out[last] != '('
}
