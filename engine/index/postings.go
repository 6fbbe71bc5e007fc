package index

import "slices"

// Posting says that a document holds a term: the document's number above an Impact. Postings
// therefore sort by document.
type Posting uint32

// Impact is how often a document holds a term and, if that is at most three times, how long its
// field is. A search can then pass over most postings without a look at their documents.
type Impact uint8

const (
	fewTimes  = 3
	moreTimes = fewTimes << lengthBits // the first Impact that is a count alone

	// ManyTimes is the largest count that a Posting holds. Text.Frequency knows the true one.
	ManyTimes = fewTimes + ClassesPerShard
)

// NewPosting returns the least posting that a document can have, which counts one occurrence.
func NewPosting(doc uint32) Posting { return Posting(doc << 8) }

// Doc returns the document's number.
func (p Posting) Doc() uint32 { return uint32(p >> 8) }

// Impact returns what the posting knows of its score.
func (p Posting) Impact() Impact { return Impact(p) }

// Times returns how often the document holds the term, up to ManyTimes.
func (p Posting) Times() uint32 {
	if p.Impact() < moreTimes {
		return uint32(p.Impact()>>lengthBits) + 1
	}
	return uint32(p.Impact()-moreTimes) + fewTimes + 1
}

// again returns the posting with one more occurrence. It must count fewer than ManyTimes.
func (p Posting) again() Posting {
	switch times := p.Times(); {
	case times < fewTimes:
		return p + 1<<lengthBits
	case times == fewTimes:
		return NewPosting(p.Doc()) | moreTimes
	}
	return p + 1
}

const (
	// ShortList is the most postings that a list in the pool has. Longer ones have peaks.
	ShortList = 128

	chunkBits = 14
)

// blockSizes are the capacities that a short list passes through.
var blockSizes = [...]uint8{2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, ShortList}

// postingLists keeps one contiguous, growing list for each term. Most terms are rare, so a single
// posting lives in the list's header, and short lists share a pool of blocks.
type postingLists struct {
	headers []listHeader
	pool    [][]Posting
	free    [len(blockSizes)]uint32 // by size: one more than the address of an outgrown block, which holds the same for the next
	long    []longPostings
}

type listHeader struct {
	at     [1]Posting // the only posting, an address in the pool, or an index into long
	length uint8      // of a short list; more than ShortList for a long one
	room   uint8      // what the list can hold before it must move
	last   uint16     // the low bits of the last posting's document, which spare the writer a look at the list
}

// longPostings also counts its live documents by shard, which for short lists is done when asked.
type longPostings struct {
	postings []Posting
	byShard  []int32

	peaks  []Peak // caught up by Text.Peaks
	peak   Peak
	summed int
}

func (l *postingLists) get(term uint32) []Posting {
	switch h := &l.headers[term]; {
	case h.length > ShortList:
		return l.long[h.at[0]].postings
	case h.length > 1:
		return l.block(uint32(h.at[0]))[:h.length]
	default:
		return h.at[:h.length]
	}
}

// block returns the pool from an address to the end of its chunk.
func (l *postingLists) block(address uint32) []Posting {
	return l.pool[address>>chunkBits][address&(1<<chunkBits-1):]
}

// counts returns a long list's live documents by shard, and nil for a short list.
func (l *postingLists) counts(term uint32) []int32 {
	if h := &l.headers[term]; h.length > ShortList {
		return l.long[h.at[0]].byShard
	}
	return nil
}

// enlarge moves a short list that is full. It returns the list if that makes it a long one.
func (l *postingLists) enlarge(term uint32) *longPostings {
	h, old := &l.headers[term], l.get(term)
	size := slices.Index(blockSizes[:], h.room)
	address, moved := uint32(h.at[0]), Posting(len(l.long))
	if h.room == ShortList {
		l.long = append(l.long, longPostings{postings: slices.Clone(old)})
	} else {
		moved = Posting(l.allocate(size + 1))
		copy(l.block(uint32(moved)), old)
	}
	if size >= 0 {
		l.block(address)[0], l.free[size] = Posting(l.free[size]), address+1
	}
	if h.at[0] = moved; h.room == ShortList {
		h.length++
		return &l.long[moved]
	}
	h.room = blockSizes[size+1]
	return nil
}

func (l *postingLists) allocate(size int) uint32 {
	if free := l.free[size]; free != 0 {
		l.free[size] = uint32(l.block(free - 1)[0])
		return free - 1
	}
	room := int(blockSizes[size])
	switch n := len(l.pool); {
	case n == 0:
		l.pool = append(l.pool, nil) // the first chunk grows by append, so that a small index stays small
	case len(l.pool[n-1])+room > 1<<chunkBits:
		l.pool = append(l.pool, make([]Posting, 0, 1<<chunkBits))
	}
	last := len(l.pool) - 1
	offset := len(l.pool[last])
	l.pool[last] = slices.Grow(l.pool[last], room)[:offset+room]
	return uint32(last<<chunkBits | offset)
}
