package dataset

import (
	"bytes"
	"time"
)

// repeats remembers requests by their text without its time. A long log says the same few things
// over and over, and looking one up costs a fraction of parsing it.
type repeats struct {
	known map[string]*Request
	bytes int
	key   []byte // of the record last given to recall
	when  []byte // the time cut out of it
}

// maxRemembered bounds the text that repeats holds, for a log in which every request differs.
const maxRemembered = 16 << 20

// recall returns the request in a record, if one that differed only in its time was remembered.
func (m *repeats) recall(json []byte) (r Request, ok bool) {
	m.when = nil
	// A search that began with the name's first quote would stop at every string.
	before, after, more := bytes.Cut(json, []byte(`time"`))
	for more && !bytes.HasSuffix(before, []byte{'"'}) {
		before, after, more = bytes.Cut(after, []byte(`time"`))
	}
	_, after, _ = bytes.Cut(after, []byte{'"'})
	when, after, found := bytes.Cut(after, []byte{'"'})
	if !found {
		return r, false
	}
	// The zero byte, which no JSON holds, keeps the place of the time.
	m.key = append(append(append(m.key[:0], json[:len(json)-len(after)-len(when)-1]...), 0), after...)
	m.when = when
	known := m.known[string(m.key)]
	if known == nil {
		return r, false
	}
	t, err := time.Parse(time.RFC3339, string(when))
	r = *known
	r.Time = t.UTC()
	return r, err == nil
}

// remember keeps the request that was parsed from the record last given to recall, unless the text
// that was cut out may be something other than its time, such as a field of its body.
func (m *repeats) remember(json []byte, n node, r Request) {
	if m.bytes > maxRemembered || len(m.when) == 0 || n.get("time").text != string(m.when) ||
		bytes.Count(json, m.when) != 1 {
		return
	}
	if m.known == nil {
		m.known = map[string]*Request{}
	}
	m.known[string(m.key)] = &r
	m.bytes += len(m.key)
}
