package index

import (
	"maps"
	"slices"

	"github.com/cuspsearch/cusp/engine/flat"
)

// Image writes the index while queries go on, or fills a new one that has the same definition,
// field IDs included. It leaves out what queries build on first use, except the census, which
// the first write would wait for.
func (h Held) Image(im *flat.Image) {
	c := h.now
	im.Require(im.Int(c.shardCount) == c.shardCount && im.Int(len(c.fields)) == len(c.fields))
	flat.Value(im, &c.generation)
	flat.Slice(im, &c.docs)
	flat.Slice(im, &c.shards)
	flat.Slice(im, &c.live)
	flat.Value(im, &c.count)
	c.keys.Image(im)
	flat.Slice(im, &c.docOf)
	c.records.Image(im)
	flat.Slice(im, &c.vectors)
	flat.Slice(im, &c.firstVectors)
	flat.Value(im, &c.liveWeight)
	flat.Value(im, &c.deadWeight)
	c.imageTextIDs(im)
	for _, t := range c.texts {
		t.image(im)
	}
	for _, f := range c.fields {
		if f.vectors != nil {
			f.vectors.Store.Image(im)
			flat.Slice(im, &f.vectors.Owners)
		}
	}
	c.census.image(im)
}

// imageTextIDs carries the numbering of the texts, which depends on how the definition grew.
// A text that no field has is what a dropped suggester left.
func (c *contents) imageTextIDs(im *flat.Image) {
	texts := make([]*Text, im.Int(len(c.texts)))
	for _, f := range c.fields {
		for _, t := range [...]*Text{f.text, f.words} {
			if t != nil {
				texts[im.Int(t.id)] = t
			}
		}
	}
	if !im.Reading() {
		return
	}
	for id := range texts {
		if texts[id] == nil {
			texts[id] = c.newText(nil)
		}
		texts[id].id = id
	}
	c.texts = texts
}

func (t *Text) image(im *flat.Image) {
	t.terms.Image(im)
	t.lists.image(im)
	flat.Map(im, &t.overflow)
	flat.Slice(im, &t.classes)
	flat.Slice(im, &t.docs)
	flat.Slice(im, &t.tokens)
	flat.Value(im, &t.postings)
}

func (l *postingLists) image(im *flat.Image) {
	flat.Slice(im, &l.headers)
	flat.Each(im, &l.pool, flat.Slice)
	flat.Value(im, &l.free)
	flat.Each(im, &l.long, func(im *flat.Image, long *longPostings) {
		flat.Slice(im, &long.postings)
		flat.Slice(im, &long.byShard)
	})
}

func (c *census) image(im *flat.Image) {
	if !im.Reading() {
		c = c.clone() // so that no reader waits for the disk
	}
	flat.Value(im, &c.docs)
	flat.Value(im, &c.generation)
	flat.Slice(im, &c.fields)
	flat.Map(im, &c.copies)
}

func (c *census) clone() *census {
	c.lazy.Lock()
	defer c.lazy.Unlock()
	return &census{docs: c.docs, generation: c.generation, fields: slices.Clone(c.fields), copies: maps.Clone(c.copies)}
}
