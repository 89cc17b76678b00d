package parse

import (
	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Walk calls visit on each message of a tree, parents first, and enters those
// for which it returns true.
func Walk(root proto.Message, visit func(proto.Message) bool) {
	if !visit(root) {
		return
	}
	root.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				Walk(value.List().Get(i).Message().Interface(), visit)
			}
		default:
			Walk(value.Message().Interface(), visit)
		}
		return true
	})
}

// Location returns where a node's text starts, or -1. It walks the whole node,
// so it is for errors.
func Location(n *pg.Node) int32 {
	start := int32(-1)
	if n == nil {
		return start
	}
	Walk(n, func(m proto.Message) bool {
		// No expression starts a statement, so zero is a location that was never set.
		if located, ok := m.(interface{ GetLocation() int32 }); ok {
			if at := located.GetLocation(); at > 0 && (start < 0 || at < start) {
				start = at
			}
		}
		return true
	})
	return start
}

// Kind returns the name of a node's type, such as CreateTrigStmt.
func Kind(n *pg.Node) string {
	m := n.ProtoReflect()
	if field := m.WhichOneof(m.Descriptor().Oneofs().Get(0)); field != nil {
		return string(field.Message().Name())
	}
	return ""
}

// Equal reports whether two trees are written alike, wherever they stand.
func Equal(a, b *pg.Node) bool {
	placeless := func(n *pg.Node) proto.Message {
		clone := proto.Clone(n)
		relocate(clone, 0)
		return clone
	}
	return proto.Equal(placeless(a), placeless(b))
}

// relocate gives all of a tree's nodes one location.
func relocate(root proto.Message, location int32) {
	Walk(root, func(m proto.Message) bool {
		for _, name := range []protoreflect.Name{"location", "name_location"} {
			if field := m.ProtoReflect().Descriptor().Fields().ByName(name); field != nil {
				m.ProtoReflect().Set(field, protoreflect.ValueOfInt32(location))
			}
		}
		return true
	})
}

// SelectOf returns the statement that selects one expression.
func SelectOf(expr *pg.Node) *pg.Node {
	return &pg.Node{Node: &pg.Node_SelectStmt{SelectStmt: &pg.SelectStmt{
		TargetList: []*pg.Node{pg.MakeResTargetNodeWithVal(expr, -1)},
		Op:         pg.SetOperation_SETOP_NONE, LimitOption: pg.LimitOption_LIMIT_OPTION_DEFAULT,
	}}}
}
