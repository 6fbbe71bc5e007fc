package vector

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
)

// Slots join a graph in groups. First each new node chooses its neighbors, among the graph as it was and
// the nodes before it in the group. That only reads, so it runs on all processors. Then the links are
// made in order. A group is the same on every host, and so is the graph.

// groupSize is how many slots join at a time. A search compares those that still wait one by one.
const groupSize = 16

// A newcomer is a node of the group that is joining, with the neighbors it chose.
type newcomer struct {
	node    uint32
	choices []choice // from its top level down
}

// addGroup links the next groupSize slots of the space.
func (g *graph) addGroup() {
	group := g.group[:0]
	for range groupSize {
		if node, isNode := g.place(); isNode {
			group = group[:len(group)+1]
			group[len(group)-1].node = node
		}
	}
	inParallel(len(group), func(w *scratch, i int) { g.survey(w, &group[i], group[:i]) })
	for _, n := range group {
		for _, c := range n.choices {
			g.connect(n.node, c)
		}
		g.offerEntry(n.node)
	}
}

// survey fills in the choices of a newcomer.
func (g *graph) survey(w *scratch, n *newcomer, earlier []newcomer) {
	top := int(g.levels[n.node])
	n.choices = slices.Grow(n.choices[:0], top+1)[:top+1]
	var at *space // the space in which w.pool leads to the next level
	for level, p := top, g.roughProbe(n.node); level >= 0; level-- {
		p = g.choose(w, &n.choices[top-level], p, n.node, level, func(p probe) []candidate {
			if w.found = w.found[:0]; g.entry != Gone && level <= int(g.levels[g.entry]) {
				if at != p.in {
					g.descend(w, p, level)
				}
				g.explore(w, p, level, g.efConstruction)
				at, w.found = p.in, append(w.found, w.pool...)
			}
			w.batch = w.batch[:0]
			for i := range earlier {
				if other := earlier[i].node; int(g.levels[other]) >= level {
					w.batch = append(w.batch, other)
				}
			}
			w.found = w.joined(w.found, p, g.efConstruction)
			return w.found
		})
	}
}

// joined returns the ef nearest among a sorted pool and w.batch.
func (w *scratch) joined(pool []candidate, p probe, ef int) []candidate {
	pool, _ = merge(slices.Grow(pool, ef-len(pool)), w.measure(p), ef)
	return pool
}

// inParallel calls work for each number below n. A panic in any call reaches the caller.
func inParallel(n int, work func(w *scratch, i int)) {
	var next atomic.Int32
	take := func() {
		w, _ := scratches.Get().(*scratch)
		for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
			work(w, i-1)
		}
		scratches.Put(w)
	}
	var helpers sync.WaitGroup
	var failure atomic.Pointer[any]
	for range min(runtime.GOMAXPROCS(0), n/2) - 1 {
		helpers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			take()
		})
	}
	defer func() {
		if helpers.Wait(); failure.Load() != nil {
			panic(*failure.Load())
		}
	}()
	take()
}
