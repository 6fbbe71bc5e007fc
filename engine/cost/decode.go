package cost

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// Decode reads a user's JSON file or request into target. It refuses unknown keys, and its errors
// start with `what` and name the line and key.
func Decode(what string, file []byte, target any) error {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if rest.IsNull(text) {
		return fault.Invalid("%s must be a JSON object, not null.", what)
	}
	if err == nil {
		err = json.Unmarshal(text, target, json.RejectUnknownMembers(true))
	}
	if err == nil {
		return nil
	}
	offset, pointer, reason := explain(err)
	offset = min(offset, len(text))
	line := 1 + bytes.Count(text[:offset], []byte("\n"))
	key := ""
	if pointer != "" {
		key = ", key '" + strings.TrimPrefix(string(pointer), "/") + "'"
	}
	return fault.Invalid("%s is not valid at line %d%s: %s.", what, line, key, reason).At("body", offset)
}

// explain words an error of the JSON library without its Go type names.
func explain(err error) (offset int, pointer jsontext.Pointer, reason string) {
	if e, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return int(e.ByteOffset), e.JSONPointer, e.Err.Error()
	}
	e, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok:
		return 0, "", err.Error()
	case errors.Is(e.Err, json.ErrUnknownName):
		reason = "there is no such key"
	case e.GoType != nil && (e.Err == nil || e.GoType.Kind() != reflect.Struct):
		reason = "expected " + expected(e.GoType.Kind())
	case e.Err != nil:
		reason = e.Err.Error()
	}
	return int(e.ByteOffset), e.JSONPointer, reason
}

func expected(kind reflect.Kind) string {
	switch kind {
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}
