// Package param reads the parameters of a query from a POST body or from a GET's query string,
// so that one piece of code gives them their meaning.
package param

import (
	"bytes"
	"encoding/json/jsontext"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Setter takes one parameter, by the name that a POST body gives it, and reports whether it knows
// that name. It calls exactly one of the Value's methods if it does. A null is never passed.
type Setter func(name string, v *Value) (known bool)

// Value is the value of one parameter. Its methods do not fail: the first fault is kept, and
// ReadBody or ReadQuery returns it.
type Value struct {
	name   string
	body   []byte // nil for a query string
	tokens document.Tokens
	arrays [][]float64
	texts  []string
	err    error

	checked bool // all of the body is known to be JSON
}

// ReadBody passes each member of a JSON object to set. An empty body has none.
func ReadBody(body []byte, arrays [][]float64, set Setter) error {
	if isBlank(body) {
		return nil
	}
	v := &Value{name: "body", body: body, arrays: arrays}
	v.tokens.Start(body)
	v.Object(set)
	if end := v.tokens.Offset(); v.err == nil && !isBlank(body[end:]) {
		return fault.Invalid("The request is invalid. Details: there is more after the JSON object ends at byte %d.", end).At("body", end)
	}
	return v.err
}

func isBlank(text []byte) bool {
	return len(text) == 0 || text[0] != '{' && len(bytes.TrimSpace(text)) == 0
}

// ReadQuery passes each parameter of a query string to set. Names lists what set knows, because a
// query string may spell a name in any case and with a leading $. An entry of the form
// "facet:facets" gives a query string's name and then a body's.
func ReadQuery(query url.Values, names []string, set Setter) error {
	v := new(Value)
	for _, given := range slices.Sorted(maps.Keys(query)) {
		v.name, v.texts = bodyName(given, names), query[given]
		if !set(v.name, v) {
			return fault.Invalid("The query parameter '%s' is not supported by this operation.", given)
		}
	}
	return v.err
}

func bodyName(given string, names []string) string {
	for _, name := range names {
		inQuery, inBody, differs := strings.Cut(name, ":")
		if !differs {
			inBody = name
		}
		if strings.EqualFold(inQuery, strings.TrimPrefix(given, "$")) {
			return inBody
		}
	}
	return ""
}

// Fail records a fault, unless there is one already.
func (v *Value) Fail(err error) {
	if v.err == nil {
		v.err = err
	}
}

func (v *Value) failType(want string) {
	e := fault.Invalid("The request is invalid. Details: the value of '%s' must be %s.", v.name, want)
	if v.body != nil {
		e = e.At("body", v.tokens.Offset())
	}
	v.Fail(e)
}

// check has jsontext read the body, and fails in its words if that is not JSON or repeats a name.
func (v *Value) check() {
	dec := jsontext.NewDecoder(bytes.NewBuffer(v.body))
	for v.err == nil && !v.checked {
		if _, err := dec.ReadToken(); err != nil {
			v.Fail(rest.BadJSON(err))
		}
		v.checked = dec.StackDepth() == 0
	}
}

// ok reports whether there is no fault so far.
func (v *Value) ok() bool {
	if v.tokens.Broken() {
		v.check()
	}
	return v.err == nil
}

// scalar returns a string, number or Boolean as text, which lasts until the next value is read.
// Azure takes "50" for 50 and "true" for true.
func (v *Value) scalar(want string, stringOnly bool) []byte {
	if v.body == nil {
		if len(v.texts) > 1 {
			v.Fail(fault.Invalid("The query parameter '%s' was specified more than once.", v.name))
		}
		return []byte(v.texts[0])
	}
	first := v.tokens.Peek()
	text := v.tokens.Next()
	if v.ok() && (first == '"' || !stringOnly && first != '{' && first != '[' && first != 'n') {
		return text
	}
	v.failType(want)
	return nil
}

// String reads text.
func (v *Value) String() string { return string(v.scalar("a string", true)) }

// Bool reads true or false.
func (v *Value) Bool() bool {
	const want = "true or false"
	text := string(v.scalar(want, false))
	if !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false") {
		v.failType(want)
	}
	return strings.EqualFold(text, "true")
}

// Float reads a finite number.
func (v *Value) Float() float64 {
	const want = "a number"
	n, err := strconv.ParseFloat(string(v.scalar(want, false)), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		v.failType(want)
	}
	return n
}

// Int reads a whole number from low to high.
func (v *Value) Int(low, high int) int {
	const want = "a whole number of 32 bits"
	n, err := strconv.ParseInt(string(v.scalar(want, false)), 10, 32)
	if err != nil {
		v.failType(want)
	} else if n < int64(low) || n > int64(high) {
		v.OutOfRange(low, high)
	}
	return int(n)
}

// OutOfRange refuses the value as Azure refuses a number outside its limits.
func (v *Value) OutOfRange(low, high int) {
	v.Fail(fault.New(400, "InvalidRequestParameter", "Value must be between %d and %d.\r\nParameter name: %s", low, high, v.name).
		WithDetail("ParameterValueOutOfRange"))
}

// Choice reads one of the options, in any letter case, and returns it as the option is spelled.
func (v *Value) Choice(options ...string) string {
	text := v.scalar("a string", true)
	for _, option := range options {
		if option == string(text) || strings.EqualFold(option, string(text)) {
			return option
		}
	}
	v.Fail(fault.Invalid("The request is invalid. Details: '%s' is not a valid value for '%s'. Use one of: %s.",
		text, v.name, strings.Join(options, ", ")))
	return options[0]
}

// Strings reads an array of strings, or a parameter that a query string repeats.
func (v *Value) Strings() (list []string) {
	if v.body == nil {
		return v.texts
	}
	v.Array(func() { list = append(list, v.String()) })
	return list
}

// Vector reads an array of numbers.
func (v *Value) Vector() []float32 {
	if v.err != nil {
		return nil
	}
	numbers, problem := v.tokens.Vector(v.arrays)
	if v.ok() && problem != "" {
		v.Fail(fault.Invalid("The request is invalid. Details: the value of '%s' is not a vector: %s", v.name, problem).
			At("body", v.tokens.Offset()))
	}
	return numbers
}

// opens reports whether the next value starts with that bracket, and fails if not.
func (v *Value) opens(bracket byte, want string) bool {
	if v.body != nil && v.tokens.Peek() == bracket {
		return v.err == nil
	}
	if v.body != nil {
		v.tokens.Next()
		v.ok()
	}
	v.failType(want)
	return false
}

// Array calls item for each item of a JSON array, which it must read.
func (v *Value) Array(item func()) {
	if !v.opens('[', "a JSON array") {
		return
	}
	for first := true; v.err == nil && v.tokens.More(first, ']'); first = false {
		item()
	}
	v.ok()
}

// fewNames is how many names of an object are compared with each other. Beyond that, check looks for repeats.
const fewNames = 16

// Object passes each member of a JSON object to set.
func (v *Value) Object(set Setter) {
	if !v.opens('{', "a JSON object") {
		return
	}
	seen := make([]string, 0, fewNames)
	for first, at := true, v.tokens.Offset()+1; v.err == nil && v.tokens.More(first, '}'); first, at = false, v.tokens.Offset() {
		v.name = string(v.tokens.Name())
		if len(seen) == fewNames || slices.Contains(seen, v.name) {
			v.check()
		} else {
			seen = append(seen, v.name)
		}
		switch {
		case !v.ok():
		case v.tokens.Peek() == 'n':
			v.tokens.Next()
		case !set(v.name, v):
			v.Fail(fault.Invalid("The request is invalid. Details: The parameter '%s' in the request payload is not a valid parameter for this operation.",
				v.name).At("body", at))
		}
	}
	v.ok()
}
