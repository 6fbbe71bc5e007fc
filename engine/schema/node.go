package schema

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/fault"
)

// These bound the work of reading a definition. They lie well past what Azure's own limits
// allow, so that a definition a little too large gets Azure's error.
const (
	maxNesting = 64
	maxValues  = 200_000
)

// A node is a JSON value that keeps the order of its members. The nil node is null, and every
// reading method accepts it, so that optional properties need no checks.
type node struct {
	kind  jsontext.Kind // 't' for both booleans
	text  string        // a string's value, or the literal of a number or boolean
	names []string      // of an object's members
	items []*node       // an object's values or an array's items
}

func newObject() *node              { return &node{kind: '{'} }
func newArray(items ...*node) *node { return &node{kind: '[', items: items} }
func newString(text string) *node   { return &node{kind: '"', text: text} }
func newBool(value bool) *node      { return &node{kind: 't', text: strconv.FormatBool(value)} }

func parseTree(text []byte) (*node, error) {
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	dec := jsontext.NewDecoder(bytes.NewBuffer(text))
	budget := maxValues
	root, err := readNode(dec, &budget)
	switch {
	case budget < 0:
		return nil, fault.Invalid("The request is invalid. Details: An index definition can hold at most %d JSON values.", maxValues)
	case dec.StackDepth() > maxNesting:
		return nil, fault.BrokenJSON(text, int(dec.InputOffset())-1, "values are nested more than 64 deep")
	case err != nil:
		return nil, fault.FromDecoder(text, err)
	}
	end := int(dec.InputOffset())
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, fault.BrokenJSON(text, end, "more text follows the definition")
	}
	return root, nil
}

var errTooLarge = errors.New("past maxNesting or maxValues")

func readNode(dec *jsontext.Decoder, budget *int) (*node, error) {
	token, err := dec.ReadToken()
	if err != nil {
		return nil, err
	}
	if *budget--; *budget < 0 || dec.StackDepth() > maxNesting {
		return nil, errTooLarge
	}
	n := &node{kind: token.Kind()}
	switch n.kind {
	case 'n':
		return nil, nil
	case 't', 'f':
		return newBool(token.Bool()), nil
	case '"', '0':
		n.text = token.String()
		return n, nil
	}
	for dec.PeekKind() != '}' && dec.PeekKind() != ']' {
		if n.kind == '{' {
			name, err := dec.ReadToken()
			if err != nil {
				return nil, err
			}
			n.names = append(n.names, name.String())
		}
		item, err := readNode(dec, budget)
		if err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
	}
	_, err = dec.ReadToken()
	return n, err
}

func (n *node) is(kind jsontext.Kind) bool { return n != nil && n.kind == kind }

// find returns the place of a member, or -1. Names match in any case, as in Azure, and null yields to another spelling's value.
func (n *node) find(name string) (at int) {
	if at = -1; n != nil {
		for i, given := range n.names {
			if strings.EqualFold(given, name) {
				if at = i; n.items[i] != nil {
					break
				}
			}
		}
	}
	return at
}

// get returns an object's member, or nil.
func (n *node) get(name string) *node {
	if i := n.find(name); i >= 0 {
		return n.items[i]
	}
	return nil
}

func (n *node) str(name string) string {
	if member := n.get(name); member != nil {
		return member.text
	}
	return ""
}

func (n *node) flag(name string) bool { return n.str(name) == "true" }

// number returns a member that the shape has already checked, or 0 if it is null.
func (n *node) number(name string) float64 {
	value, _ := strconv.ParseFloat(n.str(name), 64)
	return value
}

func (n *node) list(name string) []*node {
	if member := n.get(name); member.is('[') {
		return member.items
	}
	return nil
}

func (n *node) set(name string, value *node) {
	if i := n.find(name); i >= 0 {
		n.items[i] = value
		return
	}
	n.add(name, value)
}

// add is set for a name that the object is known to lack.
func (n *node) add(name string, value *node) {
	n.names = append(n.names, name)
	n.items = append(n.items, value)
}

// fill sets a member that is null or absent.
func (n *node) fill(name string, value *node) {
	if n.get(name) == nil {
		n.set(name, value)
	}
}

// take removes a member and returns its value.
func (n *node) take(name string) *node {
	i := n.find(name)
	if i < 0 {
		return nil
	}
	value := n.items[i]
	n.names = slices.Delete(n.names, i, i+1)
	n.items = slices.Delete(n.items, i, i+1)
	return value
}

// drop removes a member in all its spellings.
func (n *node) drop(name string) {
	names, items := n.names, n.items
	n.names, n.items = nil, nil
	for i, given := range names {
		if !strings.EqualFold(given, name) {
			n.add(given, items[i])
		}
	}
}

func (n *node) clone() *node {
	if n == nil {
		return nil
	}
	c := &node{kind: n.kind, text: n.text, names: slices.Clone(n.names), items: slices.Clone(n.items)}
	for i, item := range c.items {
		c.items[i] = item.clone()
	}
	return c
}

func (n *node) equal(other *node) bool {
	if n == nil || other == nil {
		return n == other
	}
	return n.kind == other.kind && n.text == other.text &&
		slices.Equal(n.names, other.names) && slices.EqualFunc(n.items, other.items, (*node).equal)
}

func (n *node) appendJSON(dst []byte) []byte {
	switch {
	case n == nil:
		return append(dst, "null"...)
	case n.kind == '"':
		return appendQuoted(dst, n.text)
	case n.kind != '{' && n.kind != '[':
		return append(dst, n.text...)
	}
	dst = append(dst, byte(n.kind))
	for i, item := range n.items {
		if i > 0 {
			dst = append(dst, ',')
		}
		if n.kind == '{' {
			dst = append(appendQuoted(dst, n.names[i]), ':')
		}
		dst = item.appendJSON(dst)
	}
	if n.kind == '{' {
		return append(dst, '}')
	}
	return append(dst, ']')
}

func appendQuoted(dst []byte, text string) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // fails only on invalid UTF-8, which the decoder refuses
	return dst
}
