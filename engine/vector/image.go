package vector

import "github.com/cuspsearch/cusp/engine/flat"

// Image writes the store, which it then only reads, or fills a new one that has the same Config.
func (s *Store) Image(im *flat.Image) {
	s.originals.rows.image(im)
	if s.codes != nil {
		s.codes.rows.image(im)
	}
	flat.Slice(im, &s.live)
	flat.Value(im, &s.count)
	flat.Value(im, &s.insistent)
	if im.Flag(s.graph != nil) {
		if im.Reading() {
			s.graph = newGraph(s.searched, s.config)
		}
		s.graph.image(im)
	}
}

func (t *table) image(im *flat.Image) {
	im.Require(im.Int(t.words) == t.words)
	flat.Each(im, &t.chunks, flat.Slice)
	flat.Value(im, &t.rows)
}

func (g *graph) image(im *flat.Image) {
	g.base.image(im)
	g.upper.image(im)
	flat.Map(im, &g.upperRow)
	flat.Slice(im, &g.levels)
	flat.Slice(im, &g.incoming)
	flat.Slice(im, &g.nextTwin)
	flat.Map(im, &g.nodeOf)
	flat.Value(im, &g.entry)
	flat.Value(im, &g.doubts)
}
