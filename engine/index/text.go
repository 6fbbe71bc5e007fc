package index

import (
	"sync"

	"github.com/cuspsearch/cusp/engine/analysis"
	"github.com/cuspsearch/cusp/engine/flat"
)

// Text is the inverted index of one field. Its statistics count live documents only, which is
// where Azure's settle once its segments have merged.
type Text struct {
	owner    *contents
	id       int
	analyzer *analysis.Analyzer

	terms    flat.Dictionary
	lists    postingLists
	overflow map[termInDoc]uint32 // occurrences beyond ManyTimes
	classes  []Class              // by document, up to the last one that has the field

	docs     []int32 // by shard: documents with at least one token
	tokens   []int64 // by shard
	postings int

	lazy   sync.Mutex
	sorted flat.Sorted
	stats  [2]*Statistics // local and global
}

type termInDoc struct{ term, doc uint32 }

func (c *contents) newText(analyzer *analysis.Analyzer) *Text {
	t := &Text{owner: c, id: len(c.texts), analyzer: analyzer, docs: make([]int32, c.shardCount), tokens: make([]int64, c.shardCount)}
	c.texts = append(c.texts, t)
	return t
}

// Analyzer returns the analyzer that made the terms.
func (t *Text) Analyzer() *analysis.Analyzer { return t.analyzer }

// Find returns the ID of a term. A term whose documents are all retired may still have one.
func (t *Text) Find(term string) (id uint32, ok bool) { return t.terms.Find([]byte(term)) }

// Term returns the text of a term.
func (t *Text) Term(id uint32) []byte { return t.terms.Bytes(id) }

// Sorted returns the terms in byte order.
func (t *Text) Sorted() *flat.Sorted {
	t.lazy.Lock()
	defer t.lazy.Unlock()
	t.sorted.Update(&t.terms)
	return &t.sorted
}

// Postings returns a term's postings in ascending order, those of retired documents included.
func (t *Text) Postings(term uint32) []Posting { return t.lists.get(term) }

// Frequency returns how often the document of one of a term's postings holds that term.
func (t *Text) Frequency(term uint32, p Posting) uint32 {
	if p.Times() < ManyTimes {
		return p.Times()
	}
	return ManyTimes + t.overflow[termInDoc{term, p.Doc()}]
}

// Classes returns the scoring class of every document that has a posting in the field.
func (t *Text) Classes() []Class { return t.classes }

// Documents returns the number of live documents that hold a term.
func (t *Text) Documents(term uint32) int {
	if t.owner.count == len(t.owner.docs) {
		return len(t.lists.get(term))
	}
	var byShard [MaxShards]int32
	return t.DocumentsByShard(term, byShard[:t.owner.shardCount])
}

// DocumentsByShard is Documents, and also sets byShard to each shard's part.
func (t *Text) DocumentsByShard(term uint32, byShard []int32) (total int) {
	if counts := t.lists.counts(term); counts != nil {
		copy(byShard, counts)
	} else {
		clear(byShard)
		t.countLive(t.lists.get(term), byShard)
	}
	for _, n := range byShard {
		total += int(n)
	}
	return total
}

func (t *Text) countLive(postings []Posting, byShard []int32) {
	live, classes, all := t.owner.live, t.classes, t.owner.count == len(t.owner.docs)
	for _, p := range postings {
		if all || live.Has(p.Doc()) {
			byShard[classes[p.Doc()].Shard()]++
		}
	}
}

// add records the terms of all the tokens that the newest document has in the field.
func (t *Text) add(terms []uint32, doc uint32, class Class) {
	lists, posting, shard := &t.lists, NewPosting(doc)|Posting(class%ClassesPerShard), class.Shard()
	for len(t.classes) < int(doc) {
		t.classes = append(t.classes, 0)
	}
	t.classes = append(t.classes, class)
	t.docs[shard]++
	t.tokens[shard] += int64(len(terms))
	for _, term := range terms {
		if int(term) == len(lists.headers) {
			lists.headers = append(lists.headers, listHeader{at: [1]Posting{posting}, length: 1, room: 1, last: uint16(doc)})
			t.postings++
			continue
		}
		h := &lists.headers[term]
		if h.last == uint16(doc) {
			if list := lists.get(term); list[len(list)-1].Doc() == doc {
				t.addAgain(term, &list[len(list)-1])
				continue
			}
		}
		t.postings++
		if h.last = uint16(doc); h.length == h.room {
			if long := lists.enlarge(term); long != nil {
				long.byShard = make([]int32, t.owner.shardCount)
				t.countLive(long.postings, long.byShard)
			}
		}
		if h.length > ShortList {
			long := &lists.long[h.at[0]]
			long.postings = append(long.postings, posting)
			long.byShard[shard]++
		} else {
			lists.block(uint32(h.at[0]))[h.length] = posting
			h.length++
		}
	}
}

func (t *Text) addAgain(term uint32, p *Posting) {
	if p.Times() < ManyTimes {
		*p = p.again()
		return
	}
	if t.overflow == nil {
		t.overflow = map[termInDoc]uint32{}
	}
	t.overflow[termInDoc{term, p.Doc()}]++
}

// retire takes a document with the given distinct terms out of the statistics.
func (t *Text) retire(shard uint8, terms []uint32, tokens int) {
	t.docs[shard]--
	t.tokens[shard] -= int64(tokens)
	t.postings -= len(terms)
	for _, term := range terms {
		if counts := t.lists.counts(term); counts != nil {
			counts[shard]--
		}
	}
}
