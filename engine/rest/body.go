package rest

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/cuspsearch/cusp/engine/fault"
)

// Limits on a request's body.
const (
	MaxBody  = 16 << 20 // bytes, as in Azure
	MaxDepth = 64       // levels of JSON objects and arrays
)

// TooLarge is the refusal of a body of more than limit bytes.
func TooLarge(limit int) *fault.Error {
	return fault.New(413, "RequestEntityTooLarge",
		"The request is too large: the limit is %d MB. Send the data in smaller batches.", limit>>20)
}

func (c *Call) prepareBody() (err error) {
	req := &c.Request
	size := len(req.Body)
	for _, numbers := range req.Arrays {
		size += 2 * len(numbers) // the least that they would take written out
	}
	if size > c.Route.BodyLimit() {
		return TooLarge(c.Route.BodyLimit())
	}
	if c.Route.Raw {
		return nil
	}
	const byteOrderMark = "\uFEFF"
	if n := len(byteOrderMark); len(req.Body) >= n && string(req.Body[:n]) == byteOrderMark {
		req.Body = req.Body[n:]
	}
	if err := CheckDepth(req.Body); err != nil {
		return err
	}
	if len(req.Arrays) > 0 && !c.Route.Arrays {
		req.Body, err = ExpandArrays(req.Body, req.Arrays)
		req.Arrays = nil
	}
	return err
}

// CheckDepth refuses JSON that is nested more than MaxDepth deep, which could overflow a browser's
// stack. It checks nothing else, and takes a fraction of the time of parsing.
func CheckDepth(text []byte) error {
	if len(text) <= MaxDepth {
		return nil
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if depth++; depth > MaxDepth {
				return fault.Invalid("The request is invalid. Details: the JSON is nested more than %d levels deep at byte %d.",
					MaxDepth, i).At("body", i)
			}
		case '}', ']':
			depth = max(depth-1, 0)
		}
	}
	return nil
}

// ExpandArrays returns body with each object that stands for one of arrays replaced by its numbers.
func ExpandArrays(body []byte, arrays [][]float64) ([]byte, error) {
	var out []byte
	copied, opened := 0, 0
	used := make([]bool, len(arrays))
	dec := jsontext.NewDecoder(bytes.NewBuffer(body))
	for {
		token, err := dec.ReadToken()
		if errors.Is(err, io.EOF) {
			return append(out, body[copied:]...), nil
		} else if err != nil {
			return nil, fault.FromDecoder(body, err)
		}
		if token.Kind() == '{' {
			opened = int(dec.InputOffset()) - 1
			continue
		}
		if kind, read := dec.StackIndex(dec.StackDepth()); kind != '{' || read != 1 || token.String() != ArrayMember {
			continue
		}
		n, ok := readArrayNumber(dec)
		if !ok || n >= len(arrays) {
			return nil, fault.Invalid("The request is invalid. Details: %s at byte %d does not name one of the request's %d arrays.",
				ArrayMember, opened, len(arrays)).At("body", opened)
		}
		// Arrays used once were counted against the route's limit; repeats must not get round it.
		if used[n] && len(out) > MaxBody {
			return nil, TooLarge(MaxBody)
		}
		used[n] = true
		out = appendNumbers(append(out, body[copied:opened]...), arrays[n])
		copied = int(dec.InputOffset())
	}
}

// readArrayNumber reads the rest of {"@cusp.array":n}.
func readArrayNumber(dec *jsontext.Decoder) (n int, ok bool) {
	value, err := dec.ReadValue()
	if err != nil {
		return 0, false
	}
	if n, err = strconv.Atoi(string(value)); err != nil || n < 0 {
		return 0, false
	}
	end, err := dec.ReadToken()
	return n, err == nil && end.Kind() == '}'
}

func appendNumbers(dst []byte, numbers []float64) []byte {
	dst = append(dst, '[')
	for i, v := range numbers {
		if i > 0 {
			dst = append(dst, ',')
		}
		if math.IsNaN(v) || math.IsInf(v, 0) {
			dst = append(dst, "null"...) // as JSON.stringify writes them
		} else {
			dst = jsontext.AppendFloat(dst, v, 64)
		}
	}
	return append(dst, ']')
}

// Decode reads the call's body into v, and refuses members that v lacks.
func (c *Call) Decode(v any) error {
	if IsNull(c.Request.Body) {
		return fault.Invalid("The request is invalid. Details: The body must be a JSON object, not null.")
	}
	return Unmarshal(c.Request.Body, v, json.RejectUnknownMembers(true))
}

// IsNull reports whether a JSON text is null. Decoding that into a struct would clear every field, even those set beforehand.
func IsNull(text []byte) bool { return string(bytes.TrimSpace(text)) == "null" }

// Unmarshal reads a body into v. The error is a 400 that names the line or the property.
func Unmarshal(body []byte, v any, options ...json.Options) error {
	err := json.Unmarshal(body, v, options...)
	if _, broken := errors.AsType[*jsontext.SyntacticError](err); broken {
		return fault.FromDecoder(body, err)
	} else if err != nil {
		return BadJSON(err)
	}
	return nil
}

// BadJSON turns an error from decoding a request's body into a 400 that names the place.
// It words the message itself, because the JSON package varies its wording from run to run.
func BadJSON(err error) *fault.Error {
	const prefix = "The request is invalid. Details: "
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fault.Invalid(prefix+"the body is not valid JSON at byte %d: %v.", e.ByteOffset, e.Err).At("body", int(e.ByteOffset))
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return fault.Invalid(prefix+"the body is not valid JSON: %v.", err)
	case errors.Is(e.Err, json.ErrUnknownName):
		return fault.Invalid(prefix+"the property '%s' does not exist.", e.JSONPointer).At("body", int(e.ByteOffset))
	case e.JSONPointer == "":
		return fault.Invalid(prefix+"the body has the wrong type.").At("body", int(e.ByteOffset))
	default:
		return fault.Invalid(prefix+"the value at '%s' has the wrong type or is out of range.", e.JSONPointer).At("body", int(e.ByteOffset))
	}
}
