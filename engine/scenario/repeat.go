package scenario

import (
	"bytes"
	"encoding/json/jsontext"
	"slices"

	"github.com/cuspsearch/cusp/engine/fault"
)

// maxRepeated leaves room for a body that is past the service's own limit.
const maxRepeated = 32 << 20

// Repeat is a long text or array, written briefly.
type Repeat struct {
	Of    jsontext.Value `json:"of"` // a string, or an array whose items are repeated
	Times int            `json:"times"`
}

func (r *Repeat) check() error {
	switch {
	case r.Of.Kind() != '"' && len(items(r.Of)) == 0:
		return fault.Invalid("'of' must be a string, or an array with items.")
	case r.Times < 1 || r.Times > maxRepeated/(len(r.Of)-1):
		return fault.Invalid("'times' must be at least 1, and give at most %d bytes.", maxRepeated)
	}
	return nil
}

func (r *Repeat) value() jsontext.Value {
	last := len(r.Of) - 1
	inside, separator := r.Of[1:last], ""
	if r.Of.Kind() == '[' {
		separator = ","
	}
	return slices.Concat(r.Of[:1], bytes.Repeat(slices.Concat(inside, []byte(separator)), r.Times-1), inside, r.Of[last:])
}
