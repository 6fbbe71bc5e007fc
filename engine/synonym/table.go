package synonym

import (
	"slices"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/fault"
)

// Word is one token of analyzed text.
type Word struct {
	Text     string
	Position int32
}

// Table is a map's rules as one analyzer sees them: a tree of words, each node of which may have replacements.
type Table struct {
	edges        map[edge]int32
	replacements [][][]Word // by node; the root is 0
}

type edge struct {
	from int32
	word string
}

// maxTables bounds the cache, as every update of an index makes new analyzers.
const maxTables = 32

// For returns the rules analyzed by a. The first call for an analyzer does the work.
func (m *Map) For(a *analysis.Analyzer) (*Table, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if t := m.tables[a]; t != nil {
		return t, nil
	}
	t := &Table{edges: map[edge]int32{}, replacements: make([][][]Word, 1)}
	reader := ruleReader{analyzer: a}
	for _, r := range m.rules {
		from, err := reader.analyzeAll(r.From)
		if err != nil {
			return nil, err
		}
		to, err := reader.analyzeAll(r.To)
		if err != nil {
			return nil, err
		}
		for _, words := range from {
			t.add(words, to)
		}
	}
	if m.tables == nil || len(m.tables) == maxTables {
		m.tables = map[*analysis.Analyzer]*Table{}
	}
	m.tables[a] = t
	return t, nil
}

// Limits on a table, which n-grams could otherwise make thousands of times larger than its map.
const (
	maxTokens    = 1 << 22
	maxTermBytes = 64 << 20
)

// ruleReader analyzes the rules of one table.
type ruleReader struct {
	analyzer         *analysis.Analyzer
	tokens           analysis.Tokens
	count, termBytes int
}

// analyzeAll leaves out the items that give no token, such as stop words.
func (r *ruleReader) analyzeAll(items []string) (all [][]Word, err error) {
	for _, item := range items {
		if r.analyzer.Analyze([]byte(item), &r.tokens); r.tokens.Err() != nil {
			return nil, r.tokens.Err()
		}
		for i := range r.tokens.Items {
			r.count, r.termBytes = r.count+1, r.termBytes+len(r.tokens.Term(i))
		}
		if r.count > maxTokens || r.termBytes > maxTermBytes {
			return nil, fault.Invalid("The analyzer '%s' makes more than %d tokens, or %d MB of terms, from the synonym map. "+
				"Shorten its rules, or give the field a searchAnalyzer without n-grams.", r.analyzer.Name(), maxTokens, maxTermBytes>>20)
		}
		if words := AppendWords(nil, &r.tokens, item); len(words) > 0 {
			all = append(all, words)
		}
	}
	return all, nil
}

// AppendWords appends the tokens that came from source, with positions counted from the first.
// A term that analysis left as it was shares the memory of source.
func AppendWords(dst []Word, tokens *analysis.Tokens, source string) []Word {
	for i, t := range tokens.Items {
		text := source
		if term := tokens.Term(i); string(term) != source {
			text = string(term)
		}
		dst = append(dst, Word{Text: text, Position: t.Position - tokens.Items[0].Position})
	}
	return dst
}

func (t *Table) add(words []Word, replacements [][]Word) {
	var node int32
	for _, w := range words {
		e := edge{node, w.Text}
		if node = t.edges[e]; node == 0 {
			node = int32(len(t.replacements))
			t.edges[e], t.replacements = node, append(t.replacements, nil)
		}
	}
	t.replacements[node] = append(t.replacements[node], replacements...)
}

// Longest finds the longest rule that matches the start of words and ends where a position does. It returns
// the number of words matched, or 0, and their distinct replacements from every rule that has them.
// It stops collecting once it has more than limit.
func (t *Table) Longest(words []Word, limit int) (matched int, replacements [][]Word) {
	var node, best int32
	for i, w := range words {
		if node = t.edges[edge{node, w.Text}]; node == 0 {
			break
		}
		if len(t.replacements[node]) > 0 && (i+1 == len(words) || words[i+1].Position > w.Position) {
			matched, best = i+1, node
		}
	}
	for _, r := range t.replacements[best] {
		if len(replacements) <= limit && !slices.ContainsFunc(replacements, func(other []Word) bool { return slices.Equal(other, r) }) {
			replacements = append(replacements, r)
		}
	}
	return matched, replacements
}
