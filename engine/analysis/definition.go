package analysis

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/cuspsearch/cusp/engine/analysis/javaregex"
	"github.com/cuspsearch/cusp/engine/fault"
)

const (
	typePrefix = "#Microsoft.Azure.Search."
	// maxLength is the most that Azure allows for any option that measures a token.
	maxLength = 300
	unbounded = math.MaxInt32
)

// definition is one component's JSON object. Reading an option checks it and adds it, or its default, to the echo,
// so each component's builder is also its schema. After a fault, reads return safe values and err holds the first.
type definition struct {
	role        string // such as "token filter"
	name        string
	kind        string // @odata.type without its prefix
	unread      map[string]jsontext.Value
	echo        []byte
	approximate []string
	patternSize int // of its patterns, and those of the definitions before it
	err         error
}

// predefined returns the definition that a predefined name stands for: a kind with every option at its default.
func predefined(role, name, kind string) *definition {
	return &definition{role: role, name: name, kind: kind}
}

func parseDefinition(role string, members map[string]jsontext.Value) *definition {
	d := &definition{role: role, unread: members}
	var odataType string
	d.read("name", &d.name, "a string")
	d.read("@odata.type", &odataType, "a string")
	d.kind = strings.TrimPrefix("#"+strings.TrimPrefix(odataType, "#"), typePrefix)
	d.record("@odata.type", typePrefix+d.kind)
	d.record("name", d.name)
	switch {
	case !validName(d.name):
		d.fail("a name must only contain letters, digits, spaces, dashes or underscores, " +
			"can only start and end with alphanumeric characters, and is limited to 128 characters")
	case odataType == "":
		d.fail("'@odata.type' is required")
	}
	return d
}

func validName(name string) bool {
	const inner = " -_"
	return name != "" && len(name) <= 128 && strings.Trim(name, inner) == name && !strings.ContainsFunc(name, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && !strings.ContainsRune(inner, r)
	})
}

func (d *definition) fail(format string, args ...any) {
	if d.err == nil {
		d.err = invalid("The %s '%s' is invalid: %s.", d.role, d.name, fmt.Sprintf(format, args...))
	}
}

func invalid(format string, args ...any) error {
	return fault.New(400, "InvalidRequestParameter", "The request is invalid. Details: "+format, args...)
}

func (d *definition) unknownKind() {
	d.fail("'%s' is not a type of %s", strings.TrimPrefix(d.kind, "#"), d.role)
}

// standsIn notes that a proprietary or missing part is replaced by the nearest one.
func (d *definition) standsIn(part string) { d.approximate = append(d.approximate, part) }

// finish refuses the options that nothing read.
func (d *definition) finish() error {
	if len(d.unread) > 0 {
		d.fail("the property '%s' does not exist on type '%s'", slices.Min(slices.Collect(maps.Keys(d.unread))), typePrefix[1:]+d.kind)
	}
	return d.err
}

// read decodes an option into value, unless it is absent or null.
func (d *definition) read(option string, value any, expected string) bool {
	raw := d.unread[option]
	delete(d.unread, option)
	if raw == nil || raw.Kind() == 'n' {
		return false
	}
	if json.Unmarshal(raw, value) != nil {
		d.fail("'%s' must be %s", option, expected)
	}
	return true
}

func (d *definition) record(option string, value any) {
	text, err := json.Marshal(value)
	if err != nil {
		d.fail("'%s' is not valid text", option)
	}
	d.echo = fmt.Appendf(d.echo, `,"%s":%s`, option, text)
}

func (d *definition) flag(option string, value bool) bool {
	d.read(option, &value, "true or false")
	d.record(option, value)
	return value
}

func (d *definition) number(option string, value, least, most int) int {
	d.read(option, &value, "an integer")
	if value < least || value > most {
		d.fail("'%s' must be between %d and %d", option, least, most)
	}
	d.record(option, value)
	return min(max(value, least), most)
}

// bounds reads two options that make a range.
func (d *definition) bounds(lowOption, highOption string, low, high, least int) (int, int) {
	low, high = d.number(lowOption, low, least, maxLength), d.number(highOption, high, least, maxLength)
	d.ordered(lowOption, highOption, low, high)
	return low, high
}

func (d *definition) ordered(lowOption, highOption string, low, high int) {
	if low > high {
		d.fail("'%s' must not be greater than '%s'", lowOption, highOption)
	}
}

func (d *definition) text(option, value string) string {
	d.read(option, &value, "a string")
	d.record(option, value)
	return value
}

func (d *definition) requiredText(option string) string {
	if raw := d.unread[option]; raw == nil || raw.Kind() == 'n' {
		d.fail("'%s' is required", option)
	}
	return d.text(option, "")
}

func (d *definition) character(option, value string) string {
	if value = d.text(option, value); utf8.RuneCountInString(value) != 1 {
		d.fail("'%s' must be one character", option)
	}
	return value
}

// choice reads one of the space-separated names in allowed. Without a default it is required.
func (d *definition) choice(option, value, allowed string) string {
	d.read(option, &value, "a string")
	value = d.among(option, value, allowed)
	d.record(option, value)
	return value
}

// among returns the name in allowed that value spells, in any letter case.
func (d *definition) among(option, value, allowed string) string {
	for name := range strings.FieldsSeq(allowed) {
		if strings.EqualFold(name, value) {
			return name
		}
	}
	d.fail("'%s' must be one of %s, not '%s'", option, strings.Join(strings.Fields(allowed), ", "), value)
	return ""
}

func (d *definition) list(option string) []string {
	var values []string
	d.read(option, &values, "an array of strings")
	d.record(option, values)
	return values
}

func (d *definition) requiredList(option string) []string {
	values := d.list(option)
	if len(values) == 0 {
		d.fail("'%s' is required", option)
	}
	return values
}

func (d *definition) choices(option, allowed string) []string {
	values := d.list(option)
	for i, value := range values {
		values[i] = d.among(option, value, allowed)
	}
	return values
}

// pattern reads the options pattern and flags.
func (d *definition) pattern() *javaregex.Pattern {
	source := d.text("pattern", `\W+`)
	var given *string
	d.read("flags", &given, "a string")
	d.record("flags", given)
	var flags []string
	if given != nil {
		for _, flag := range strings.FieldsFunc(*given, func(r rune) bool { return r == '|' || r == ' ' }) {
			flags = append(flags, d.among("flags", flag, javaregex.Flags))
		}
	}
	if slices.Contains(flags, "CANON_EQ") {
		d.standsIn("CANON_EQ")
	}
	return d.compile(source, flags)
}

// maxPatternSize bounds the patterns of one role together, since a{9999} is short to write and long to keep.
const maxPatternSize = 200_000

// compile returns nil after a fault.
func (d *definition) compile(source string, flags []string) *javaregex.Pattern {
	if d.err != nil {
		return nil
	}
	pattern, err := javaregex.Compile(source, flags)
	if err != nil {
		d.fail("the pattern '%.100s' cannot be used: %v", source, err)
	} else if d.patternSize += pattern.Size(); d.patternSize > maxPatternSize {
		d.fail("the patterns of the index's %ss are too complex together", d.role)
		return nil
	}
	return pattern
}

// replacement reads the options pattern and replacement.
func (d *definition) replacement() (*javaregex.Pattern, javaregex.Template) {
	pattern, text := d.compile(d.requiredText("pattern"), nil), d.requiredText("replacement")
	if pattern == nil {
		return nil, nil
	}
	template, err := pattern.Template(text)
	if err != nil {
		d.fail("the replacement '%.100s' cannot be used: %v", text, err)
	}
	return pattern, template
}
