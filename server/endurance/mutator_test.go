//go:build endurance

package endurance

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"maps"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/cuspsearch/cusp/engine/rest"
)

var (
	edgeNumbers = strings.Fields(`0 -0 1 -1 2 3 7 0.5 -0.5 100 255 256 1000 1001 4096 65536 1000000 2147483647 2147483648 -2147483648
		4294967296 9007199254740993 9223372036854775807 -9223372036854775808 18446744073709551616 1e15 1e38 3.5e38 1e308 -1e308 1e999 1e-45 5e-324`)
	edgeValues = []string{`null`, `true`, `false`, `""`, `" "`, `[]`, `{}`, `[null]`, `[[]]`, `[{}]`, `[""]`, `"NaN"`, `"INF"`, `"-INF"`, `"*"`,
		`"0001-01-01T00:00:00Z"`, `"9999-12-31T23:59:59.999Z"`, `"P99999999D"`, `"PT0S"`, `{"type":"Point","coordinates":[180,-90]}`}
	edgeTexts = []string{
		"(", ")", "[", "]", "{", "}", `"`, "'", `\`, "/", "*", "?", "~", "~2", "^", "^0", ":", ",", ";", ">", "|", "+", "-", "!", "$", "%", ".", "..", "=>",
		" ", "\n", "\r\n", "\t", "\x00", "\u0301", "\u200d", "\ufeff", "İ", "ß", "ﷺ", "漢字", "😀", " AND ", " OR ", " NOT ", " and ", " or ", " not ", " eq null",
		"/any()", "/.*/", "(a*)*", "{0,999}", "search.score()", ",count:0", ",interval:1e-300", "/*", "$1",
	}
	edgeHeaders = [][2]string{
		{"if-match", "*"}, {"if-none-match", "*"}, {"prefer", "return=representation"}, {"prefer", "return=minimal"},
		{"accept", "application/json;odata.metadata=none"}, {"origin", "http://localhost"}, {"x-cusp-meter", "detail"},
		{"content-type", "text/plain"}, {"access-control-request-method", "POST"}, {"host", "localhost"}, {"x-ms-meta-a", "b"},
	}
	methods     = []string{"GET", "POST", "PUT", "DELETE", "OPTIONS", "HEAD", "PATCH"}
	apiVersions = []string{"2019-05-06", "2020-06-30", "2023-07-01-Preview", "2023-11-01", "2024-07-01", "2025-09-01", "2026-05-01-preview", "2099-01-01"}
	digits      = regexp.MustCompile(`\d+(\.\d+)?`)
)

// A node is a JSON value whose numbers keep their spelling and whose members keep their order.
type node struct {
	name     string // if it is a member
	kind     jsontext.Kind
	text     string // of a string, or the spelling of another leaf
	children []*node
}

// parse returns nil unless the text is JSON.
func parse(text []byte) *node {
	if !jsontext.Value(text).IsValid() {
		return nil
	}
	return readNode(jsontext.NewDecoder(bytes.NewReader(text)))
}

func readNode(d *jsontext.Decoder) *node {
	token, _ := d.ReadToken() // parse has checked the text
	n := &node{kind: token.Kind(), text: token.String()}
	if !n.nested() {
		return n
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		name := ""
		if n.kind == '{' {
			name = readNode(d).text
		}
		child := readNode(d)
		child.name, n.children = name, append(n.children, child)
	}
	_, _ = d.ReadToken()
	return n
}

func (n *node) nested() bool { return n.kind == '{' || n.kind == '[' }

func (n *node) appendTo(out []byte) []byte {
	if n.kind == '"' {
		quoted, _ := json.Marshal(n.text, jsontext.AllowInvalidUTF8(true))
		return append(out, quoted...)
	}
	if out = append(out, n.text...); !n.nested() {
		return out
	}
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == '{' {
			out = append((&node{kind: '"', text: child.name}).appendTo(out), ':')
		}
		out = child.appendTo(out)
	}
	return append(out, map[jsontext.Kind]byte{'{': '}', '[': ']'}[n.kind])
}

// recase gives a member's name a capital, as .NET would, and perhaps those of all that it holds.
func (n *node) recase(deep bool) {
	if n.name != "" {
		n.name = strings.ToUpper(n.name[:1]) + n.name[1:]
	}
	for _, child := range n.children {
		if deep {
			child.recase(deep)
		}
	}
}

func (n *node) copy() *node {
	c := *n
	c.children = slices.Clone(n.children)
	for i, child := range c.children {
		c.children[i] = child.copy()
	}
	return &c
}

// A mutator changes requests. What it grafts into one, it takes from the others.
type mutator struct {
	random  *rand.Rand
	router  *rest.Router
	seeds   []rest.Request
	values  map[string][]*node // by the name of their member
	members map[string][]*node // by the name of a member that stands beside them
}

func newMutator(random *rand.Rand, router *rest.Router, scripts [][]rest.Request) *mutator {
	m := &mutator{random: random, router: router, seeds: slices.Concat(scripts...), values: map[string][]*node{}, members: map[string][]*node{}}
	for _, seed := range m.seeds {
		if root := parse(seed.Body); root != nil && len(seed.Body) <= largestSeed {
			m.learn(root)
		}
	}
	return m
}

func (m *mutator) learn(n *node) {
	for _, child := range n.children {
		if m.learn(child); n.kind == '{' {
			m.values[child.name] = append(m.values[child.name], child)
			m.members[child.name] = append(m.members[child.name], n.children...)
		}
	}
}

func pick[T any](m *mutator, from []T) T { return from[m.random.IntN(len(from))] }

func cloned(req rest.Request) rest.Request {
	header := rest.Header{}
	maps.Copy(header, req.Header)
	req.Header, req.Body = header, bytes.Clone(req.Body)
	return req
}

// mutate makes one change, or now and then a few. Most keep the JSON well formed, so that they get past its parser.
func (m *mutator) mutate(seed rest.Request) rest.Request {
	req := cloned(seed)
	for first := true; first || m.random.IntN(3) == 0; first = false {
		root := parse(req.Body)
		switch n := m.random.IntN(100); {
		case n < 80 && root != nil:
			m.changeTree(root)
			req.Body = root.appendTo(nil)
		case n < 88 && len(req.Body) > 0:
			req.Body = m.changeBytes(req.Body)
		case n < 95:
			req.Path = m.changePath(req.Path)
		case n < 98:
			header := pick(m, edgeHeaders)
			req.Header[header[0]] = pick(m, []string{header[1], m.changeText(header[1], header[0])})
		case n < 99:
			req.Body = bytes.Clone(pick(m, m.seeds).Body)
		default:
			req.Method = pick(m, methods)
		}
	}
	return req
}

// changeTree walks down at random, so that a long vector draws no more changes than a name does.
func (m *mutator) changeTree(n *node) {
	for len(n.children) > 0 && m.random.IntN(5) > 0 {
		n = pick(m, n.children)
	}
	replace := func(with *node) {
		name := n.name
		*n = *with.copy()
		n.name = name
	}
	switch choice := m.random.IntN(11); {
	case choice == 10:
		n.recase(m.random.IntN(2) == 0)
	case choice == 0:
		replace(parse([]byte(pick(m, edgeValues))))
	case choice < 3 && len(m.values[n.name]) > 0:
		replace(pick(m, m.values[n.name]))
	case len(n.children) > 0:
		m.changeChildren(n)
	case n.kind == '"':
		n.text = m.changeText(n.text, pick(m, append(m.values[n.name], n)).text)
	case n.kind == 't' || n.kind == 'f':
		n.text = pick(m, []string{"true", "false"})
	default:
		replace(parse([]byte(pick(m, edgeNumbers))))
	}
}

func (m *mutator) changeChildren(n *node) {
	i, j := m.random.IntN(len(n.children)), m.random.IntN(len(n.children))
	switch choice := m.random.IntN(10); {
	case choice < 3:
		n.children = slices.Delete(n.children, i, i+1)
	case choice < 4:
		n.children[i], n.children[j] = n.children[j], n.children[i]
	case choice < 5:
		n.children[i] = &node{name: n.children[i].name, kind: '[', text: "[", children: []*node{n.children[i]}}
	case n.kind == '{' && len(m.members[n.children[i].name]) > 0:
		graft := pick(m, m.members[n.children[i].name]).copy()
		n.children = append(slices.DeleteFunc(n.children, func(c *node) bool { return c.name == graft.name }), graft)
	default:
		for range min(pick(m, []int{1, 1, 3, 40, 1100}), largestSeed/len(n.children[i].appendTo(nil))) {
			n.children = append(n.children, n.children[i].copy())
		}
	}
}

func (m *mutator) span(length int) (from, to int) {
	from = m.random.IntN(length + 1)
	return from, from + m.random.IntN(min(length-from, pick(m, []int{2, 12, length}))+1)
}

// changeText edits a query, a filter, a name or any other text. The donor is another of its kind.
func (m *mutator) changeText(text, donor string) string {
	from, to := m.span(len(text))
	switch m.random.IntN(8) {
	case 0:
		return text[:from] + text[to:]
	case 1:
		return text[:from] + strings.Repeat(text[from:to], min(pick(m, []int{2, 5, 70, 1100}), largestSeed/(to-from+1))) + text[to:]
	case 2:
		start, end := m.span(len(donor))
		return text[:from] + donor[start:end] + text[to:]
	case 3:
		return text + pick(m, []string{" ", ",", " and ", " or ", " AND ", "/"}) + donor
	case 4, 5:
		if numbers := digits.FindAllStringIndex(text, -1); numbers != nil {
			at := pick(m, numbers)
			return text[:at[0]] + pick(m, edgeNumbers) + text[at[1]:]
		}
	}
	return text[:from] + pick(m, edgeTexts) + text[from:]
}

func (m *mutator) changeBytes(body []byte) []byte {
	at := m.random.IntN(len(body))
	switch m.random.IntN(5) {
	case 0:
		body[at] ^= 1 << m.random.IntN(8)
	case 1:
		body[at] = pick(m, []byte{0, 0x7f, 0x80, 0xc0, 0xed, 0xff, '"', '\\', '{', '['})
	case 2:
		return body[:at]
	default:
		return []byte(m.changeText(string(body), string(pick(m, m.seeds).Body)))
	}
	return body
}

func (m *mutator) changePath(path string) string {
	route, query, _ := strings.Cut(path, "?")
	donorRoute, donorQuery, _ := strings.Cut(pick(m, m.seeds).Path, "?")
	values, _ := url.ParseQuery(query) // what an earlier change broke is left out
	switch choice := m.random.IntN(10); {
	case choice < 1:
		return m.changeText(path, donorRoute)
	case choice < 3:
		values.Set("api-version", pick(m, apiVersions))
	case choice < 5:
		donated, _ := url.ParseQuery(donorQuery)
		maps.Copy(values, donated)
	case choice < 7 || len(values) == 0:
		if names := m.parameters(route); len(names) > 0 {
			values.Set(pick(m, names), pick(m, pick(m, [][]string{edgeNumbers, edgeTexts, {"true", "false", "xx"}})))
		}
	default:
		name := pick(m, slices.Sorted(maps.Keys(values)))
		values.Set(name, m.changeText(values.Get(name), donorQuery))
	}
	return route + "?" + values.Encode()
}

// parameters lists the query parameters that the routes of a path declare.
func (m *mutator) parameters(path string) (names []string) {
	for _, method := range methods {
		if match, err := m.router.Match(method, path); err == nil {
			names = append(names, match.Route.Parameters...)
		}
	}
	return names
}
