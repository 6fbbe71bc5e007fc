package vector

import (
	"slices"
	"unsafe"
)

// A graph is a hierarchical navigable small world (Malkov and Yashunin, https://arxiv.org/abs/1603.09320)
// over the first slots of a space. It knows nothing of removal: removed slots go on leading to others.
//
// Equal rows share one node, that of the first. Otherwise enough copies of one vector would link only
// to each other and trap a search.
type graph struct {
	space          *space
	metric         Metric
	degree         int // links of a node on each level
	efConstruction int

	// A row of links is a word of marks, then degree slots. A node's own slot fills the unused places.
	base     table             // level 0, by slot
	upper    table             // the other levels, those of one node in a run
	upperRow map[uint32]uint32 // by slot: where its run starts
	levels   []uint8           // by slot: its top level
	incoming []uint32          // by slot: the links to it on level 0
	nextTwin []uint32          // by slot: another with an equal row, or Gone
	nodeOf   map[uint64]uint32 // by the hash of a row
	entry    uint32            // a node on the top level
	doubts   uint8             // a bit for each of the latest tries of sketches, set if they were too rough
	writer   scratch
	group    [groupSize]newcomer
}

// degree returns how many links a node has: a multiple of four, and few enough that marks fit in a word.
// With the customary 2m, recall at Azure's default m falls to 0.95 by 100,000 vectors.
func degree(m int) int { return min(roundUp(2*m, 4)+4, 64) }

func newGraph(in *space, c Config) *graph {
	links := degree(c.M)
	return &graph{
		space: in, metric: c.Metric, degree: links, efConstruction: max(c.EfConstruction, links),
		base: newTable(1 + links/2), upper: newTable(1 + links/2),
		upperRow: map[uint32]uint32{}, nodeOf: map[uint64]uint32{}, entry: Gone,
	}
}

func (g *graph) slots() int { return g.base.rows }

// links returns a node's links on a level, with its own slot in the unused places, and their marks.
// Bit i is set when link i is redundant: a nearer link leads the same way.
func (g *graph) links(node uint32, level int) (links []uint32, redundant *uint64) {
	var row unsafe.Pointer
	if level == 0 {
		row = g.base.at(node)
	} else {
		row = g.upper.at(g.upperRow[node] + uint32(level-1))
	}
	return unsafe.Slice((*uint32)(unsafe.Add(row, 8)), g.degree), (*uint64)(row)
}

// upperWidth is how many candidates a search keeps on its way down. More than one finds the right
// cluster more often.
const upperWidth = 4

// search returns up to ef nodes near p, nearest first. Slots that wait to join count as nodes.
func (g *graph) search(w *scratch, p probe, ef int) []candidate {
	g.descend(w, p, 0)
	g.explore(w, p, 0, ef)
	w.batch = w.batch[:0]
	for slot := g.slots(); slot < g.space.rows.rows; slot++ {
		w.batch = append(w.batch, uint32(slot))
	}
	w.pool = w.joined(w.pool, p, ef)
	return w.pool
}

// twin returns the next slot that shares a node, or Gone.
func (g *graph) twin(slot uint32) uint32 {
	if int(slot) < len(g.nextTwin) {
		return g.nextTwin[slot]
	}
	return Gone
}

// descend fills w.pool with the places from which to explore a level.
func (g *graph) descend(w *scratch, p probe, level int) {
	w.batch = append(w.batch[:0], g.entry)
	w.pool = append(w.pool[:0], w.measure(p)...)
	for above := int(g.levels[g.entry]); above > level; above-- {
		g.explore(w, p, above, upperWidth)
	}
}

// expanded marks a candidate whose links have been followed.
const expanded candidate = 1

// explore improves w.pool on one level, until it has followed the links of the ef nearest nodes it knows.
func (g *graph) explore(w *scratch, p probe, level, ef int) {
	w.newEpoch(g.slots())
	pool := slices.Grow(w.pool[:min(len(w.pool), ef)], ef)
	for _, c := range pool {
		w.seen[c.slot()] = w.epoch
	}
	// Following a few nodes at once fills the kernels' groups of four and overlaps cache misses.
	const batchGoal = 12
	w.batch = slices.Grow(w.batch[:0], batchGoal+g.degree+4)
	for next := 0; next < len(pool); {
		w.batch = w.batch[:0]
		for ; next < len(pool) && len(w.batch) < batchGoal; next++ {
			if c := pool[next]; c&expanded == 0 {
				pool[next] |= expanded
				links, _ := g.links(c.slot(), level)
				w.gatherUnseen(links)
			}
		}
		limit := noLimit
		if len(pool) == ef {
			limit = pool[ef-1]
		}
		var first int
		pool, first = merge(pool, below(w.measure(p), limit), ef)
		next = min(next, first)
	}
	for i := range pool {
		pool[i] &^= expanded
	}
	w.pool = pool
}

func (w *scratch) newEpoch(slots int) {
	if w.epoch++; w.epoch == 0 {
		clear(w.seen)
		w.epoch = 1
	}
	if missing := slots - len(w.seen); missing > 0 {
		w.seen = append(w.seen, make([]uint8, missing)...)
	}
}

// gatherUnseen appends the links not seen yet to w.batch, which has room for all. It does so without
// branches, which a processor could not predict.
func (w *scratch) gatherUnseen(links []uint32) {
	batch, seen := unsafe.Pointer(unsafe.SliceData(w.batch)), unsafe.Pointer(unsafe.SliceData(w.seen))
	n, epoch := len(w.batch), w.epoch
	for i := 0; i < len(links); i += 4 {
		four := (*[4]uint32)(links[i:])
		n = gather(batch, seen, n, four[0], epoch)
		n = gather(batch, seen, n, four[1], epoch)
		n = gather(batch, seen, n, four[2], epoch)
		n = gather(batch, seen, n, four[3], epoch)
	}
	w.batch = w.batch[:n]
}

func gather(batch, seen unsafe.Pointer, n int, slot uint32, epoch uint8) int {
	mark := (*uint8)(unsafe.Add(seen, slot))
	*(*uint32)(unsafe.Add(batch, 4*n)) = slot
	n += (int(*mark^epoch) + 255) >> 8
	*mark = epoch
	return n
}

// merge inserts candidates in a sorted pool of at most ef, and returns the first place that changed.
func merge(pool, found []candidate, ef int) (_ []candidate, first int) {
	first = ef
	for _, c := range found {
		at := 0
		if len(pool) == 0 {
			pool, first = append(pool, c), 0
			continue
		}
		for n := len(pool); n > 1; {
			half := n >> 1
			at += half & -oneIf(pool[at+half-1] < c)
			n -= half
		}
		if at += oneIf(pool[at] < c); at < ef {
			pool = pool[:min(len(pool)+1, ef)]
			copy(pool[at+1:], pool[at:])
			pool[at] = c
			first = min(first, at)
		}
	}
	return pool, first
}
