package vector

import "slices"

// repaired returns the graph for a compacted space: the links between survivors are kept, and each node
// that lost some looks for new ones nearby. It returns nil if too little survives to be worth repairing.
func (g *graph) repaired(in *space, c Config, newSlot []uint32) *graph {
	heirs, survivors := g.heirs(newSlot)
	if survivors == 0 || 3*survivors < len(g.nodeOf) {
		return nil
	}
	next := newGraph(in, c)
	next.doubts = g.doubts
	for _, slot := range newSlot[:g.slots()] {
		if slot == Gone {
			continue
		}
		if node, isNode := next.place(); isNode {
			next.offerEntry(node)
		}
	}
	// Levels follow from the rows, so a heir has those of its node. Upper levels come first, as the
	// repair of a level finds its way through those above.
	for level := int(next.levels[next.entry]); level >= 0; level-- {
		var damaged []uint32
		for node, heir := range heirs {
			if heir != Gone && int(g.levels[node]) >= level && next.inherit(g, uint32(node), level, heirs) {
				damaged = append(damaged, uint32(node))
			}
		}
		for _, node := range damaged {
			next.mend(g, node, level, heirs)
		}
	}
	return next
}

// heirs returns the new slot that takes each node's place: the first of its twins to survive, or Gone.
func (g *graph) heirs(newSlot []uint32) (heirs []uint32, survivors int) {
	heirs = slices.Repeat([]uint32{Gone}, g.slots())
	isTwin := make([]bool, g.slots())
	for node := range uint32(g.slots()) {
		if isTwin[node] {
			continue
		}
		for slot := node; slot != Gone; slot = g.nextTwin[slot] {
			isTwin[slot] = true
			heirs[node] = min(heirs[node], newSlot[slot])
		}
		survivors += oneIf(heirs[node] != Gone)
	}
	return heirs, survivors
}

// inherit copies the surviving links of a node in old, and reports whether any was lost.
func (g *graph) inherit(old *graph, node uint32, level int, heirs []uint32) (damaged bool) {
	oldLinks, oldRedundant := old.links(node, level)
	links, redundant := g.links(heirs[node], level)
	kept := 0
	for i, link := range oldLinks {
		switch heir := heirs[link]; {
		case heir == Gone:
			damaged = true
		case link != node:
			links[kept] = heir
			*redundant |= *oldRedundant >> i & 1 << kept
			g.incoming[heir] += uint32(oneIf(level == 0))
			kept++
		}
	}
	if damaged {
		*redundant = 0 // what covered a link may be gone
	}
	return damaged
}

// mend reconnects the heir of a node in old. A narrow search is enough, as it starts from the node's
// former surroundings.
func (g *graph) mend(old *graph, node uint32, level int, heirs []uint32) {
	var c choice
	g.choose(&g.writer, &c, g.roughProbe(heirs[node]), heirs[node], level, func(p probe) []candidate {
		return g.exploreAround(p, old, node, level, heirs)
	})
	g.connect(heirs[node], c)
}

func (g *graph) exploreAround(p probe, old *graph, node uint32, level int, heirs []uint32) []candidate {
	w := &g.writer
	g.descend(w, p, level)
	w.batch = w.batch[:0]
	links, _ := old.links(node, level)
	for _, link := range links {
		around := []uint32{link}
		if heirs[link] == Gone {
			around, _ = old.links(link, level)
		}
		for _, near := range around {
			if heirs[near] != Gone {
				w.batch = append(w.batch, heirs[near])
			}
		}
	}
	w.pool = append(w.pool, w.measure(p)...)
	slices.Sort(w.pool)
	w.pool = slices.Compact(w.pool)
	g.explore(w, p, level, max(g.efConstruction/4, g.degree))
	return w.pool
}
