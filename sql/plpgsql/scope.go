package plpgsql

// Scope is the names in sight at one place in a body: a list with the newest first, in
// which a label comes after the variables of its block.
type Scope struct {
	outer    *Scope
	name     string
	variable *Variable
	label    *Label
}

func (s *Scope) withVariable(name string, v *Variable) *Scope {
	return &Scope{outer: s, name: name, variable: v}
}

func (s *Scope) withLabel(label *Label) *Scope {
	return &Scope{outer: s, name: label.Name, label: label}
}

// inBlock returns the innermost block's variable of the given name, or nil, and that block's label.
func (s *Scope) inBlock(name string) (found *Variable, label *Scope) {
	for ; s.label == nil; s = s.outer {
		if found == nil && s.name == name {
			found = s.variable
		}
	}
	return found, s
}

// Find returns the variable that a reference starts with, or nil, and how many of its
// names that takes. Further names are fields, so the variable must then be one that hasFields.
func (s *Scope) Find(names []string, hasFields func(*Variable) bool) (_ *Variable, used int) {
	fits := func(v *Variable, used int) bool { return v != nil && (used == len(names) || hasFields(v)) }
	for s != nil {
		v, label := s.inBlock(names[0])
		if len(names) > 1 && label.name == names[0] {
			if qualified, _ := s.inBlock(names[1]); fits(qualified, 2) && (v == nil || !hasFields(v) || v == qualified) {
				return qualified, 2
			}
		}
		if fits(v, 1) {
			return v, 1
		}
		s = label.outer
	}
	return nil, 0
}

// findLabel returns the innermost label of the given name or, for no name, that of the innermost loop.
func (s *Scope) findLabel(name string) *Label {
	for ; s != nil; s = s.outer {
		if s.label != nil && (name == "" && s.label.IsLoop || name != "" && s.name == name) {
			return s.label
		}
	}
	return nil
}

// named yields every variable in sight that has a name, be it hidden by another.
func (s *Scope) named(name string, yield func(*Variable)) {
	for ; s != nil; s = s.outer {
		if s.variable != nil && s.name == name {
			yield(s.variable)
		}
	}
}
