package search

import (
	"cmp"
	"slices"
	"strings"
	"unsafe"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/flat"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/vector"
)

// maxVectorFields is Azure's limit for one vector query.
const maxVectorFields = 10

// neighbor is a vector that a query found.
type neighbor struct {
	vector.Neighbor
	doc uint32
}

// vectorLists runs one vector query on each of its fields.
func (x *run) vectorLists(number int) error {
	q := &x.req.Vectors[number]
	if q.Vector == nil && q.ByField == nil {
		return invalidParameter("vector.vector", "InvalidVectorQuery", "A vector query of kind 'vector' must have the property 'vector' set.")
	}
	if strings.TrimSpace(q.Fields) == "" {
		return invalidParameter("vector.fields", "InvalidVectorQuery", "At least one vector field needs to be selected explicitly using the 'vector.fields' parameter.")
	}
	if strings.Count(q.Fields, ",") >= maxVectorFields {
		return invalidParameter("vector.fields", "InvalidVectorQuery", "A vector query can search at most %d fields.", maxVectorFields)
	}
	filter := x.filter
	if q.FilterOverride != nil {
		var err error
		if _, filter, err = x.applyFilter(*q.FilterOverride); err != nil {
			if e := fault.From(err); e.Place != nil {
				e.Place.Parameter = "filterOverride"
			}
			return err
		}
		defer x.release(filter)
	}
	for path := range strings.SplitSeq(q.Fields, ",") {
		if q.ByField != nil {
			q.Vector = q.ByField[strings.TrimSpace(path)]
		}
		f, err := x.vectorField(strings.TrimSpace(path), q)
		if err != nil {
			return err
		}
		l := &list{query: number, field: f, weight: cmp.Or(q.Weight, 1), neighbors: x.nearest(f, q, filter)}
		x.occupy(len(l.neighbors) * int(unsafe.Sizeof(neighbor{})+unsafe.Sizeof(Hit{})))
		l.hits = make([]Hit, 0, len(l.neighbors))
		var seen map[uint32]bool
		if f.InCollection() {
			seen = make(map[uint32]bool, len(l.neighbors))
		}
		for _, n := range l.neighbors {
			if !seen[n.doc] { // a document ranks by its nearest vector
				l.hits = append(l.hits, Hit{n.doc, n.Score})
			}
			if seen != nil {
				seen[n.doc] = true
			}
		}
		x.lists = append(x.lists, l)
	}
	return nil
}

func (x *run) vectorField(path string, q *VectorQuery) (*schema.Field, error) {
	f := x.def.Field(path)
	switch {
	case f == nil:
		return nil, fault.New(400, "InvalidRequestParameter", "Unknown field '%s' in vector field list.", path).WithDetail("UnknownField")
	case f.Vector == nil:
		return nil, invalidParameter("vector.fields", "FieldNotSearchable", "The field '%s' in the vector field list is not a vector field.", path)
	case len(q.Vector) != f.Vector.Length():
		return nil, invalidParameter("vector.fields", "InvalidVectorQuery",
			"The vector field '%s' dimensionality must match the field definition's 'dimensions' property. Expected: '%d'. Actual: '%d'.",
			path, f.Vector.Length(), len(q.Vector))
	case q.Oversampling != 0 && f.Vector.Quantization == vector.NoQuantization:
		return nil, invalidParameter("vector.oversampling", "InvalidVectorQuery",
			"Oversampling is permitted only on a field that is compressed, which '%s' is not.", path)
	}
	if err := f.Vector.Check(q.Vector); err != nil {
		return nil, invalidParameter("vector.vector", "InvalidVectorQuery", "The query's vector does not fit the field '%s'. %v", path, err)
	}
	return f, nil
}

// nearest returns the k nearest vectors of a field that pass the filter, which may be nil, and the threshold.
func (x *run) nearest(f *schema.Field, q *VectorQuery, filter flat.Bitset) []neighbor {
	config, vectors := f.Vector, x.reader.Vectors(f).Store.Len()
	work := meter.VectorWork{
		K: cmp.Or(q.K, DefaultK), Vectors: vectors, Eligible: vectors, CodeBytes: config.CodeBytes(), FullBytes: config.FullBytes(),
		Exhaustive: q.Exhaustive || config.Exhaustive, EfSearch: config.EfSearch, M: config.M,
	}
	var found []neighbor
	switch {
	case filter == nil || x.req.FilterMode == StrictPostFilter:
		found, work.Rescored = x.searchStore(f, q, nil)
	case x.req.FilterMode == PreFilter:
		slots := x.reader.VectorSlots(f, filter)
		work.Eligible = slots.Count()
		found, work.Rescored = x.searchStore(f, q, slots)
	default:
		found, work.Rescored = x.searchEachShard(f, q)
	}
	work.Neighbors = min(len(found), work.K)
	x.work.Vectors = append(x.work.Vectors, work)

	found = slices.DeleteFunc(found, func(n neighbor) bool {
		return filter != nil && !filter.Has(n.doc) || q.Threshold != nil && !q.Threshold.admits(n.Neighbor, config.Metric)
	})
	shards := x.reader.Shards()
	slices.SortStableFunc(found, func(a, b neighbor) int {
		if a.Score != b.Score { // without a look at the shards, which are seldom in the processor's cache
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(cmp.Compare(shards[a.doc], shards[b.doc]), cmp.Compare(a.doc, b.doc))
	})
	return found[:min(len(found), work.K)]
}

func (t *Threshold) admits(n vector.Neighbor, metric vector.Metric) bool {
	switch {
	case t.OnScore:
		return n.Score >= float32(t.Value)
	case metric.IsDistance():
		return n.Similarity <= t.Value
	default:
		return n.Similarity >= t.Value
	}
}

// searchEachShard returns the k nearest of every shard, and the most that any shard rescored.
func (x *run) searchEachShard(f *schema.Field, q *VectorQuery) (found []neighbor, rescored int) {
	members := make([]flat.Bitset, x.reader.ShardCount())
	for shard := range members {
		members[shard] = x.newSet(x.reader.Span())
	}
	shards := x.reader.Shards()
	for doc := range x.reader.Live().All() {
		members[shards[doc]].Add(doc)
	}
	for _, docs := range members {
		more, n := x.searchStore(f, q, x.reader.VectorSlots(f, docs))
		found, rescored = append(found, more...), max(rescored, n)
		x.release(docs)
	}
	return found, rescored
}

// searchStore returns the k nearest among the slots, or among all for nil. Where a limit for each
// document thins them out, it looks further until it has k again.
func (x *run) searchStore(f *schema.Field, q *VectorQuery, slots flat.Bitset) (found []neighbor, rescored int) {
	v := x.reader.Vectors(f)
	k := min(cmp.Or(q.K, DefaultK), v.Store.Len())
	for reach := k; len(found) < k; reach = min(4*reach, v.Store.Len()) {
		x.spend(v.Store.Len() * len(q.Vector) / 8)
		var best []vector.Neighbor
		best, rescored = v.Store.Search(vector.Query{Vector: q.Vector, K: reach, Exhaustive: q.Exhaustive, Oversampling: q.Oversampling, Allow: slots})
		found = make([]neighbor, 0, k)
		var taken map[uint32]int
		if q.PerDocument > 0 {
			taken = map[uint32]int{}
		}
		for _, n := range best {
			doc := v.Owners[n.Slot]
			if taken != nil {
				taken[doc]++
			}
			if len(found) < k && taken[doc] <= q.PerDocument {
				found = append(found, neighbor{n, doc})
			}
		}
		if len(best) < reach || reach == v.Store.Len() {
			break
		}
	}
	return found, rescored
}
