package advisor

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/odata"
	"github.com/cuspsearch/cusp/engine/schema"
	"github.com/cuspsearch/cusp/engine/search"
)

func queryRules() []rule {
	guide, vectors := costGuide("optimize-your-queries"), costGuide("optimize-vector-query-execution")
	return []rule{
		{name: "select", link: guide, propose: selectFields},
		{name: "search-fields", link: guide, propose: searchFields},
		{name: "fuzzy-terms", link: guide, propose: plainTerms("fuzzy", "Matches despite spelling mistakes.", withoutFuzziness)},
		{name: "wildcard-terms", link: guide, propose: plainTerms("wildcard", "Matches inside and at the end of words.", withoutWildcards)},
		{name: "regex-terms", link: guide, propose: plainTerms("regex", "Matches by pattern.", withoutRegex)},
		{name: "prefix-terms", link: guide, propose: plainTerms("prefix", "Matches on the start of a word. For typing ahead, use a suggester.", withoutPrefix)},
		{name: "lookup", link: guide, propose: lookup},
		{name: "deep-skip", link: guide, propose: deepSkip},
		{name: "large-top", link: guide, propose: largeTop},
		{name: "facet-count", link: guide, propose: facetCount},
		{name: "search-in", link: guide, propose: searchIn},
		{name: "single-leg", link: vectors, propose: singleLeg},
		{name: "text-recall", link: docs + "hybrid-search-how-to-query", propose: textRecall},
		{name: "vector-k", link: docs + "vector-search-how-to-query", propose: vectorK},
		{name: "pre-filter", link: docs + "vector-search-filters", propose: preFilter},
		{name: "semantic-ranker", link: docs + "semantic-search-overview", propose: semanticRanker},
	}
}

// rewriting returns the proposal with the rewrite as its change, or nothing if no search needs it.
func (s *session) rewriting(p proposal, to rewrite) []proposal {
	applies := func(r *request) bool {
		_, ok := to(r)
		return ok
	}
	if s.drawn || !slices.ContainsFunc(s.searches(), applies) {
		return nil
	}
	p.rewrites = []rewrite{to}
	return []proposal{p}
}

func top(req *search.Request) int {
	if req.Top == nil {
		return search.DefaultPage
	}
	return *req.Top
}

func selectFields(s *session) []proposal {
	left := s.fieldsWhere(func(f *schema.Field) bool { return f.Vector != nil && f.Retrievable })
	if heaviest := s.heaviest(); len(left) == 0 && heaviest != nil {
		left = leaves(heaviest)
	}
	if len(left) == 0 {
		return nil
	}
	list := joined(s.fieldsWhere(func(f *schema.Field) bool { return f.Retrievable && !slices.Contains(left, f) }))
	return s.rewriting(proposal{
		field: joined(left), title: "Select only the fields you show",
		reason:  "A search without select returns every retrievable field, and each field and byte is charged. The patch leaves out the heaviest; leave out all that you do not read.",
		givesUp: listed(paths(left)) + " in the results.",
	}, func(r *request) (Request, bool) {
		if !isAll(r.search.Select) || top(r.search) == 0 {
			return r.Request, false
		}
		return r.with("select", list), true
	})
}

func searchFields(s *session) []proposal {
	everywhere := func(r *request) bool {
		return r.search.SearchFields == "" && !isAll(r.search.Text) && r.search.Highlight == ""
	}
	scoring := map[string]bool{}
	for _, r := range s.searches() {
		first := *r.search
		first.Top = new(min(top(r.search), depth*(1+4*oneIf(r.reranked))))
		if !everywhere(r) || !s.tick() {
			continue
		}
		err := s.base.search(&first, nil, func(_ *index.Reader, result *search.Result) error {
			explanation, err := result.Explain()
			for _, hit := range explanation.Hits {
				for _, term := range hit.Terms {
					scoring[term.Field] = true
				}
			}
			return err
		})
		if err != nil { // so there is no telling which fields it needs
			return nil
		}
	}
	kept := s.fieldsWhere(func(f *schema.Field) bool { return scoring[f.Path] })
	idle := s.fieldsWhere(func(f *schema.Field) bool { return f.IndexAnalyzer != nil && !scoring[f.Path] })
	if len(kept) == 0 || len(idle) == 0 {
		return nil
	}
	return s.rewriting(proposal{
		field: joined(idle), title: "Search fewer fields", lossy: true,
		reason:  "Each term is looked up in every searchable field, and " + listed(paths(idle)) + " added nothing to the first hits of any search.",
		givesUp: "Matches that are only in those fields.",
		confirm: "Other words than those tried may match in " + listed(paths(idle)) + ".",
	}, func(r *request) (Request, bool) {
		if !everywhere(r) {
			return r.Request, false
		}
		return r.with("searchFields", joined(kept)), true
	})
}

func lookup(s *session) []proposal {
	return s.rewriting(proposal{
		field: s.def.Key.Path, title: "Look the document up by its key",
		reason:  "A search that only filters on the key runs the whole query pipeline to find one document. A lookup is the cheapest request.",
		givesUp: "Nothing, but the answer is the document itself, and a missing one is a 404.",
	}, func(r *request) (Request, bool) {
		req := r.search
		if req.Filter == "" || !isAll(req.Text) || len(req.Vectors)+len(req.Facets)+req.Skip > 0 || req.Count || req.MoreLikeThis != "" || top(req) == 0 {
			return r.Request, false
		}
		filter, _ := odata.ParseFilter(s.def, req.Filter)
		key, ok := filter.(*odata.Compare)
		if !ok || !key.Field.Key || key.Op != odata.Eq || key.Text == "" || key.Field.Normalizer != nil {
			return r.Request, false
		}
		query := url.Values{}
		if version := r.query()["api-version"]; version != nil {
			query["api-version"] = version
		}
		if !isAll(req.Select) {
			query.Set("$select", req.Select)
		}
		return Request{Method: "GET", Path: withQuery("/indexes/"+s.def.Name+"/docs('"+url.PathEscape(strings.ReplaceAll(key.Text, "'", "''"))+"')", query)}, true
	})
}

// deepFrom is the skip from which paging is called deep.
const deepFrom = 200

func deepSkip(s *session) []proposal {
	const reason = "Every hit before the page is ranked and then thrown away. "
	paged := s.rewriting(proposal{
		title: "Page with a filter instead of skip", lossy: true,
		reason:  reason + "A filter on the sort field, from where the last page ended, starts at the page.",
		givesUp: "Jumping to any page. The count and facets then cover only the rest.",
	}, s.pagedByFilter)
	return append(paged, s.rewriting(proposal{
		title:   "Stop paging so deep",
		reason:  reason + "These searches have no sort field to filter on, so the figures are those of their first page.",
		givesUp: "The later pages. Let users narrow the search instead.",
		caution: "The patched request returns another page.",
	}, func(r *request) (Request, bool) {
		if _, paged := s.pagedByFilter(r); paged || r.search.Skip < deepFrom {
			return r.Request, false
		}
		return r.with("skip", nil), true
	})...)
}

// pagedByFilter starts a sorted search at the value of its first hit, and skips only those that tie with it.
func (s *session) pagedByFilter(r *request) (Request, bool) {
	req := *r.search
	if req.Skip < deepFrom || req.OrderBy == "" || len(req.Vectors) > 0 {
		return r.Request, false
	}
	order, err := odata.ParseOrderBy(s.def, req.OrderBy)
	if err != nil || order[0].Field == nil || order[0].From != nil || !order[0].Field.Filterable || order[0].Field.Type == schema.Boolean {
		return r.Request, false
	}
	f, from, total, rest := order[0].Field, "", 0, 0
	req.Top, req.Count, req.Facets = new(1), true, nil
	err = s.base.search(&req, nil, func(reader *index.Reader, result *search.Result) error {
		for _, hit := range result.Hits {
			for value := range reader.Values(hit.Doc, f) {
				total, from = result.Count, strings.Trim(string(value), `"`)
				if f.Type == schema.String {
					from = quoted(string(value.Text(new([]byte))))
				}
			}
		}
		return nil
	})
	if err != nil || from == "" {
		return r.Request, false
	}
	bound := f.Path + " ge " + from
	if order[0].Descending { // nulls sort last there
		bound = "not (" + f.Path + " gt " + from + ")"
	}
	if req.Filter != "" {
		bound = "(" + req.Filter + ") and " + bound
	}
	req.Filter, req.Top = bound, new(0)
	err = s.base.search(&req, nil, func(_ *index.Reader, result *search.Result) error {
		rest = result.Count
		return nil
	})
	if err != nil {
		return r.Request, false
	}
	return r.with("filter", bound).with("skip", max(req.Skip-(total-rest), 0)), rest < total
}

func largeTop(s *session) []proposal {
	const large = 2 * depth
	return s.rewriting(proposal{
		title:   "Ask for ten hits",
		reason:  "Each hit is ranked, read and sent. Without top, Azure returns 50.",
		givesUp: "The hits after the tenth, until the next page is asked for.",
		confirm: "Make sure that the application uses no more than ten hits.",
	}, func(r *request) (Request, bool) {
		if top(r.search) <= large || r.now.work.Hits <= depth {
			return r.Request, false
		}
		return r.with("top", depth), true
	})
}

func facetCount(s *session) []proposal {
	const usual = 10
	return s.rewriting(proposal{
		title:   "Ask for ten values of each facet",
		reason:  "Each bucket of a facet is gathered from every shard and sent.",
		givesUp: "The rarer values of each facet.",
		confirm: "Make sure that the application shows no more than ten values of a facet.",
	}, func(r *request) (Request, bool) {
		facets := slices.Clone(r.search.Facets)
		for i, facet := range facets {
			options := strings.Split(facet, ",")
			for j, option := range options {
				name, value, _ := strings.Cut(option, ":")
				if n, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && strings.TrimSpace(name) == "count" && (n > usual || n == 0) {
					options[j] = "count:" + strconv.Itoa(usual)
				}
			}
			facets[i] = strings.Join(options, ",")
		}
		if slices.Equal(facets, r.search.Facets) {
			return r.Request, false
		}
		return r.with("facets", facets), true
	})
}

func searchIn(s *session) []proposal {
	return s.rewriting(proposal{
		title: "Use search.in for a list of values", lossy: true,
		reason:  "Each 'or' is a clause of its own, while search.in tests a whole list at once.",
		givesUp: "Nothing.",
	}, func(r *request) (Request, bool) {
		filter := withSearchIn(r.search.Filter)
		if filter == r.search.Filter {
			return r.Request, false
		}
		return r.with("filter", filter), true
	})
}

// isHybrid reports whether a search has both legs, and hits that a replay can judge.
func isHybrid(r *request) bool {
	return r.search != nil && r.now.work.Operation == meter.Hybrid && len(r.search.Vectors) > 0 && !isAll(r.search.Text) && !r.opaque()
}

func singleLeg(s *session) []proposal {
	without := func(kept, dropped string, parameters ...string) []proposal {
		return s.rewriting(proposal{
			title: "Use " + kept + " search alone", lossy: true, onlyGood: true, slot: "hybrid",
			reason:  "A hybrid search runs both legs and fuses them, which costs several times either. Here the " + kept + " leg alone finds the same first hits.",
			givesUp: "What the " + dropped + " leg would find for other queries.",
			confirm: "Scores change their scale, and other queries than those tried may need both legs.",
		}, func(r *request) (Request, bool) {
			to := r.Request
			if !isHybrid(r) {
				return to, false
			}
			for _, name := range parameters {
				to = to.with(name, nil)
			}
			return to, true
		})
	}
	return append(without("vector", "keyword", "search", "searchFields", "highlight", "hybridSearch"),
		without("keyword", "vector", "vectorQueries", "vectors", "vector", "vectorFilterMode", "hybridSearch")...)
}

func textRecall(s *session) (last []proposal) {
	for _, size := range []int{50, 100, 200, 400} {
		last = s.rewriting(proposal{
			title: "Fuse only the best " + strconv.Itoa(size) + " text matches", lossy: true, slot: "hybrid",
			reason:  "Each text match that reaches rank fusion is charged, up to maxTextRecallSize, which is 1,000 by default. Those far down barely move the ranking.",
			givesUp: "The small lift that a weak text match gives a vector hit. The api-version must be one that has hybridSearch.",
		}, func(r *request) (Request, bool) {
			enough := max(size, r.search.Skip+top(r.search))
			if !isHybrid(r) || r.now.work.TextRecall <= enough {
				return r.Request, false
			}
			hybrid := object{"maxTextRecallSize": enough}
			if r.search.CountRetrievable {
				hybrid["countAndFacetMode"] = "countRetrievableResults"
			}
			return r.with("hybridSearch", hybrid), true
		})
		if len(last) == 0 {
			return nil
		}
		if e, err := s.measure(last[0].change); err != nil || s.harm(&e, true) == "" {
			break
		}
	}
	return last
}

func vectorK(s *session) []proposal {
	return s.rewriting(proposal{
		title: "Find no more neighbours than you return", lossy: true,
		reason:  "The cost of a vector query grows with k, which is 50 by default, even if top returns fewer.",
		givesUp: "Candidates for fusion and rescoring. The count and facets then cover fewer documents.",
	}, func(r *request) (Request, bool) {
		req := r.search
		k := req.Skip + top(req)
		excess := func(q search.VectorQuery) bool { return cmp.Or(q.K, search.DefaultK) > k }
		if k == 0 || r.reranked || req.Count || len(req.Facets) > 0 || req.OrderBy != "" || !slices.ContainsFunc(req.Vectors, excess) {
			return r.Request, false
		}
		queries := r.vectorQueries()
		if len(queries) != len(req.Vectors) {
			return r.Request, false
		}
		for i, q := range req.Vectors {
			if excess(q) {
				queries[i]["k"] = marshal(k)
			}
		}
		return r.with("vectorQueries", queries), true
	})
}

func preFilter(s *session) []proposal {
	return s.rewriting(proposal{
		title: "Filter before the vector search", lossy: true, always: true,
		reason:  "A post-filter searches all vectors and throws hits away, so it may return fewer than k. A pre-filter searches only those that pass.",
		givesUp: "Some speed, if the filter passes very few of many documents.",
	}, func(r *request) (Request, bool) {
		if r.search.FilterMode == search.PreFilter || r.search.Filter == "" || len(r.search.Vectors) == 0 {
			return r.Request, false
		}
		return r.with("vectorFilterMode", "preFilter"), true
	})
}
