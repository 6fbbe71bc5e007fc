//go:build endurance

package endurance

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"strings"
)

// A probe is a search, and what must hold of each hit, whatever is being written meanwhile.
type probe struct {
	search object
	holds  func(d document) bool
}

func probes(n int) []probe {
	onTopic := func(d document) bool { return topic(d.A) == topic(n) }
	ofColour := func(d document) bool { return d.Colour == colour(n) }
	never := func(document) bool { return false }
	scored := func(d document) bool {
		squares := 0.0
		for i, x := range front(n).Vector {
			squares += (x - d.Vector[i]) * (x - d.Vector[i])
		}
		return math.Abs(d.Score*(1+math.Sqrt(squares))-1) < 1e-4
	}
	colourFilter := fmt.Sprintf("colour eq '%s'", colour(n))
	return []probe{
		{object{"search": topic(n), "searchFields": "title", "highlight": "title", "scoringProfile": "weighted"}, onTopic},
		{object{"search": fmt.Sprintf(`title:%s AND body:"about %s"`, topic(n), topic(n+1)), "queryType": "full"},
			func(d document) bool { return onTopic(d) && topic(d.B) == topic(n+1) }},
		{object{"search": word(n%10) + "*", "searchFields": "title"}, func(d document) bool { return strings.Contains(d.Title, word(n%10)) }},
		{object{"filter": colourFilter, "orderby": "a desc"}, ofColour},
		{object{"filter": fmt.Sprintf("%s and parts/any(p: p/shade ne '%s')", colourFilter, colour(n))}, never},
		{object{"search": topic(n) + " " + topic(n+1), "searchFields": "title", "searchMode": "all"}, never},
		{object{"filter": fmt.Sprintf("tags/any(t: t eq '%s')", topic(n))}, func(d document) bool { return topic(d.B) == topic(n) }},
		{object{"vectorQueries": nearest(n, 10, true)}, scored},
		{object{"vectorQueries": nearest(n, 10, false)}, scored},
		{object{"vectorQueries": nearest(n, 10, false), "filter": colourFilter}, func(d document) bool { return ofColour(d) && scored(d) }},
		{object{"vectorQueries": nearest(n, 10, false), "search": topic(n), "filter": colourFilter}, ofColour},
	}
}

// query sends a random probe, and checks that the hits are whole and agree with the query and the facets.
func query(s *server, random *rand.Rand, index string) error {
	all := probes(random.IntN(1000))
	p := all[random.IntN(len(all))]
	maps.Copy(p.search, object{"top": 20, "count": true, "facets": []string{"colour", "parts/shade"}})
	var found results
	if err := s.call("POST", "/indexes/"+index+"/docs/search", p.search, &found); err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, d := range found.Value {
		if err := d.whole(); err != nil {
			return fmt.Errorf("%v: %w", p.search, err)
		}
		if !p.holds(d) || seen[d.ID] {
			return fmt.Errorf("%v gives a wrong or repeated hit: %s, %v %+v %+v", p.search, d.ID, d.Score, d.Front, d.Back)
		}
		seen[d.ID] = true
	}
	byColour, total := tally(found.Facets["colour"])
	if byShade, _ := tally(found.Facets["parts/shade"]); total != found.Count || !maps.Equal(byColour, byShade) {
		return fmt.Errorf("%v counts %d, with the facets %v", p.search, found.Count, found.Facets)
	}
	return nil
}

func tally(facets []facet) (counts map[string]int, total int) {
	counts = map[string]int{}
	for _, f := range facets {
		counts[f.Value] = f.Count
		total += f.Count
	}
	return counts, total
}
