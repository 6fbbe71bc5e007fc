package vector

import (
	"math/bits"
	"slices"
)

func (g *graph) offerEntry(node uint32) {
	if g.entry == Gone || g.levels[node] > g.levels[g.entry] {
		g.entry = node
	}
}

// place makes room for the next slot, as a node without links or as the twin of an earlier one.
func (g *graph) place() (slot uint32, isNode bool) {
	slot = uint32(g.slots())
	row := g.space.rows.row(slot)
	hash := hashRow(row)
	g.base.add()
	g.levels, g.incoming, g.nextTwin = append(g.levels, 0), append(g.incoming, 0), append(g.nextTwin, Gone)
	for key := hash; ; key++ {
		node, taken := g.nodeOf[key]
		if !taken {
			g.nodeOf[key] = slot
			break
		}
		if slices.Equal(row, g.space.rows.row(node)) {
			g.nextTwin[slot], g.nextTwin[node] = g.nextTwin[node], slot
			return slot, false
		}
	}

	// The hash stands in for a random number. One node in 16 reaches each next level.
	top := bits.LeadingZeros64(hash|1<<32) / 4
	g.levels[slot] = uint8(top)
	if top > 0 {
		g.upperRow[slot] = uint32(g.upper.rows)
	}
	for level := range top + 1 {
		if level > 0 {
			g.upper.add()
		}
		links, _ := g.links(slot, level)
		for i := range links {
			links[i] = slot
		}
	}
	return slot, true
}

func hashRow(row []uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	hash := uint64(odd)
	for _, w := range row {
		hash = (hash ^ w) * odd
		hash ^= hash >> 32
	}
	return hash * odd
}

// A choice is the neighbors that a node is to have on one level.
type choice struct {
	level     int
	in        *space // in which they were compared
	doubted   bool   // sketches were tried, and were too rough
	neighbors []candidate
}

// choose picks, of the nodes that find returns nearest first, those that lie in different directions from
// the node. It tries p first, and returns the probe that it settled on.
func (g *graph) choose(w *scratch, c *choice, p probe, node uint32, level int, find func(probe) []candidate) probe {
	found := find(p)
	doubted := p.in != g.space && w.tooRough(g.space.probe(node), found)
	if doubted {
		p = g.space.probe(node)
		found = find(p)
	}
	chosen := c.neighbors[:0]
	for _, near := range found {
		if near.slot() != node && !w.covered(p.in, near, chosen) {
			if chosen = append(chosen, near); len(chosen) == g.degree {
				break
			}
		}
	}
	// Under a dot product one long vector covers nearly all others, so the nearest fill the places left.
	for _, near := range found {
		if g.metric != DotProduct || len(chosen) == g.degree {
			break
		}
		if near.slot() != node && !slices.Contains(chosen, near) {
			chosen = append(chosen, near)
		}
	}
	*c = choice{level, p.in, doubted, chosen}
	return p
}

// connect links a node, both ways, with the neighbors that it chose.
func (g *graph) connect(node uint32, c choice) {
	if c.doubted || c.in != g.space && c.level == 0 {
		g.doubts = g.doubts<<1 | uint8(oneIf(c.doubted))
	}
	links, _ := g.links(node, c.level)
	fits := links[0] == node && g.metric != DotProduct // there is room for all, and none covers another
	for i, near := range c.neighbors {
		if fits {
			links[i] = near.slot()
			g.incoming[near.slot()] += uint32(oneIf(c.level == 0))
		} else {
			g.offerLink(c.in, node, near.slot(), c.level)
		}
		g.offerLink(c.in, near.slot(), node, c.level)
	}
}

// covered reports whether one of the chosen, which are all nearer than c, leads to c.
func (w *scratch) covered(in *space, c candidate, chosen []candidate) bool {
	for p := in.probe(c.slot()); len(chosen) > 0; chosen = chosen[len(w.batch):] {
		w.setBatch(chosen[:min(4, len(chosen))])
		for i, between := range w.measure(p) {
			if covers(chosen[i], c, between) {
				return true
			}
		}
	}
	return false
}

// covers reports whether a node's link to near makes one to far redundant, given the distance between
// those two. When all three distances are equal it does, or points too close to tell apart would fill every link.
func covers(near, far, between candidate) bool {
	return between.rank() < far.rank() || between.rank() == far.rank() && near.rank() == far.rank()
}

// offerLink adds a link if it is better than the worst that the node has: redundant links go first, then
// the longest. A link that is among the last to its target stays, since no search could find that without one.
func (g *graph) offerLink(in *space, from, to uint32, level int) {
	links, redundant := g.links(from, level)
	if slices.Contains(links, to) {
		return
	}
	used := slices.Index(links, from)
	if used < 0 {
		used = len(links)
	}
	var lengths [65]candidate
	w := &g.writer
	w.batch = append(append(w.batch[:0], links[:used]...), to)
	copy(lengths[:], w.measure(in.probe(from)))
	offered := lengths[used]

	w.batch = w.batch[:used]
	var offeredIsRedundant bool
	var displaced uint64
	for i, between := range w.measure(in.probe(to)) {
		if lengths[i] > offered {
			displaced |= uint64(oneIf(covers(offered, lengths[i], between))) << i
		} else if *redundant>>i&1 == 0 && covers(lengths[i], offered, between) {
			offeredIsRedundant, displaced = true, 0
			break
		}
	}
	marks, at := *redundant|displaced, used
	if used == len(links) {
		worst := g.dispensability(offered, offeredIsRedundant, level, 1)
		for i, link := range lengths[:used] {
			if d := g.dispensability(link, marks>>i&1 != 0, level, 0); d > worst {
				worst, at = d, i
			}
		}
		if at == used {
			return
		}
	}
	if level == 0 {
		if at < used {
			g.incoming[links[at]]--
		}
		g.incoming[to]++
	}
	links[at], *redundant = to, marks&^(1<<at)|uint64(oneIf(offeredIsRedundant))<<at
}

// dispensability is highest for the link to drop first. pending is 1 for a link that is not counted yet.
func (g *graph) dispensability(link candidate, redundant bool, level int, pending uint32) uint64 {
	ways := uint32(min(g.degree/2, 4)) + 1 // this many links to a target, and one may go
	if level == 0 {
		ways = min(g.incoming[link.slot()]+pending, ways)
	}
	return uint64(ways)<<33 | uint64(oneIf(redundant))<<32 | uint64(link.rank())
}
