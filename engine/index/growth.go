package index

import (
	"context"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
)

// A small batch can ask for gigabytes. It has to be refused before it is stored: if memory ran out
// afterwards, it would run out again at every start.
const (
	maxBatchTokens    = 1 << 25 // the default analyzer makes at most a quarter of this from the largest batch
	maxBatchTermBytes = 512 << 20
	maxMergedAgain    = 64 << 20

	// refusedTextTokens stands for the work on a text that passed the analyzer's own limit.
	refusedTextTokens = 1 << 21
)

// growth counts what a batch makes beyond its own size.
type growth struct {
	ctx               context.Context
	bounded           bool
	tokens, termBytes int // from analyzers that can multiply a text
	mergedAgain       int // bytes of documents, each time that a further merge copies one

	holding rest.Holding
	refusal error // the host's
}

func (g *growth) hold(bytes int) {
	if g.refusal == nil {
		g.refusal = g.holding.Add(g.ctx, bytes)
	}
}

// merge counts a document that a merge copies, perhaps not for the first time in the batch.
func (g *growth) merge(doc *document.Doc, again bool) {
	size := len(doc.Row)
	for _, v := range doc.Vectors {
		size += 4 * len(v.Values)
	}
	if g.hold(2 * size); again { // as a row, and as the store's JSON
		g.mergedAgain += size
	}
}

func (g *growth) analyzed(tokens, termBytes int) {
	g.tokens, g.termBytes = g.tokens+tokens, g.termBytes+termBytes
	g.hold(4*tokens + termBytes)
}

func (g *growth) tooMuch() bool {
	return g.refusal != nil || g.bounded && (g.tokens > maxBatchTokens || g.termBytes > maxBatchTermBytes || g.mergedAgain > maxMergedAgain)
}

func (g *growth) err() error {
	switch {
	case g.refusal != nil || !g.tooMuch():
		return g.refusal
	case g.mergedAgain > maxMergedAgain:
		return fault.New(413, "", "The batch merges into the same documents so often that it would rewrite more than %d MB. "+
			"Combine those merges, or send smaller batches.", maxMergedAgain>>20)
	}
	return fault.New(413, "", "The analyzers make more than %d tokens, or %d MB of terms, from this batch. "+
		"Send smaller batches, or use shorter n-grams.", maxBatchTokens, maxBatchTermBytes>>20)
}
