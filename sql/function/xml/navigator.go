package xml

import (
	"context"

	"github.com/antchfx/xpath"

	"github.com/gpgo/gpgo/sql/pgerr"
	"github.com/gpgo/gpgo/sql/types/xmldoc"
)

// navigator implements xpath.NodeNavigator. A search may take more than linear time, so it stops with its statement.
type navigator struct {
	ctx context.Context
	at  *xmldoc.Node
}

func (n *navigator) NodeType() xpath.NodeType {
	switch n.at.Kind {
	case xmldoc.Root:
		return xpath.RootNode
	case xmldoc.Element:
		return xpath.ElementNode
	case xmldoc.Attribute:
		return xpath.AttributeNode
	case xmldoc.Text, xmldoc.CData:
		return xpath.TextNode
	case xmldoc.Comment:
		return xpath.CommentNode
	}
	return -1 // which only node() matches
}

func (n *navigator) LocalName() string         { return n.at.Name }
func (n *navigator) Prefix() string            { return n.at.Prefix }
func (n *navigator) NamespaceURL() string      { return n.at.URI }
func (n *navigator) Value() string             { return n.at.StringValue() }
func (n *navigator) Identity() uint64          { return uint64(n.at.Order) }
func (n *navigator) Copy() xpath.NodeNavigator { return &navigator{n.ctx, n.at} }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	n.at = other.(*navigator).at
	return true
}

func (n *navigator) MoveToRoot() {
	for n.at.Parent != nil {
		n.at = n.at.Parent
	}
}

func (n *navigator) MoveToParent() bool { return n.moveAmong([]*xmldoc.Node{n.at.Parent}, 0) }
func (n *navigator) MoveToChild() bool  { return n.moveAmong(n.at.Children, 0) }
func (n *navigator) MoveToFirst() bool  { return n.at.Index > 0 && n.moveAmong(n.siblings(), 0) }
func (n *navigator) MoveToNext() bool   { return n.moveAmong(n.siblings(), n.at.Index+1) }

func (n *navigator) MoveToPrevious() bool { return n.moveAmong(n.siblings(), n.at.Index-1) }

func (n *navigator) MoveToNextAttribute() bool {
	if n.at.Kind == xmldoc.Attribute {
		return n.moveAmong(n.at.Parent.Attributes, n.at.Index+1)
	}
	return n.moveAmong(n.at.Attributes, 0)
}

func (n *navigator) siblings() []*xmldoc.Node {
	if n.at.Parent == nil || n.at.Kind == xmldoc.Attribute {
		return nil
	}
	return n.at.Parent.Children
}

func (n *navigator) moveAmong(nodes []*xmldoc.Node, index int) bool {
	pgerr.CheckInterrupt(n.ctx)
	if index < 0 || index >= len(nodes) || nodes[index] == nil {
		return false
	}
	n.at = nodes[index]
	return true
}
