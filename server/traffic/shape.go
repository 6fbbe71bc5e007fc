package traffic

import (
	"bytes"
	"encoding/json/jsontext"
	"hash/maphash"
	"net/url"
	"strings"
	"unicode"
)

// A shape is the set of a request's parameters and of the words in them that are not its user's
// values: field names, operators and options. Requests of one shape need the same of an index.
type shape map[[2]string]struct{}

// shapeOf returns a hash of a request's shape, which is never zero.
func shapeOf(seed maphash.Seed, path string, body []byte) uint64 {
	s := shape{}
	_, query, _ := strings.Cut(path, "?")
	parameters, _ := url.ParseQuery(query) // the engine has accepted it
	for name, values := range parameters {
		s.add(strings.TrimPrefix(name, "$"), strings.Join(values, " "))
	}
	if len(body) > 0 {
		s.read(jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true)), "", false)
	}
	var sum uint64
	for word := range s {
		sum += maphash.Comparable(seed, word)
	}
	return sum | 1
}

// read adds the next value, which is valid JSON of bounded depth. Of a document it adds only the
// names of the fields, and the action.
func (s shape) read(d *jsontext.Decoder, name string, inDocument bool) {
	s[[2]string{name}] = struct{}{}
	kind := d.PeekKind()
	if kind != '{' && kind != '[' && inDocument && name != "@search.action" || name == "vector" || kind == '0' {
		_ = d.SkipValue()
		return
	}
	token, _ := d.ReadToken()
	if kind != '{' && kind != '[' {
		s.add(name, token.String())
		return
	}
	for next := d.PeekKind(); next != '}' && next != ']' && next != 0; next = d.PeekKind() {
		switch {
		case next == '0':
			_ = d.SkipValue()
		case kind == '{':
			member, _ := d.ReadToken()
			s.read(d, member.String(), inDocument)
		default:
			s.read(d, name, inDocument || name == "value")
		}
	}
	_, _ = d.ReadToken()
}

func (s shape) add(name, value string) {
	s[[2]string{name}] = struct{}{}
	switch strings.ToLower(name) {
	case "search", "text", "semanticquery", "morelikethis", "url", "base64image", "sessionid", "scoringparameter", "scoringparameters":
		s.addSyntax(name, value)
		return
	}
	for i, part := range strings.Split(value, "'") {
		if i%2 == 1 && !strings.Contains(value, "ismatch") { // a literal, though those of search.ismatch name fields
			continue
		}
		for word := range strings.FieldsFuncSeq(part, endsWord) {
			if word[0] < '0' || word[0] > '9' {
				s[[2]string{name, word}] = struct{}{}
			}
		}
	}
}

// addSyntax adds what a free text has of Lucene's syntax: the fields that it names, and its kinds of term.
func (s shape) addSyntax(name, text string) {
	for _, operator := range []string{"*", "~", `"`, "/"} {
		if strings.Contains(text, operator) {
			s[[2]string{name, operator}] = struct{}{}
		}
	}
	for part := range strings.SplitAfterSeq(text, ":") {
		if strings.HasSuffix(part, ":") {
			s[[2]string{name, part[strings.LastIndexFunc(part[:len(part)-1], endsWord)+1:]}] = struct{}{}
		}
	}
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '/'
}
