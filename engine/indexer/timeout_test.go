package indexer_test

import (
	"context"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/indexer/source"
)

// A timedTable notes the time that it was last given.
type timedTable struct {
	table
	seconds int
}

func (tb *timedTable) List(_ context.Context, l source.Listing) (source.Page, error) {
	tb.seconds = l.TimeoutSeconds
	return source.Page{}, nil
}

func TestQueryTimeoutReachesTheDatabase(t *testing.T) {
	data := new(timedTable)
	s := open(t, engine.Options{Sources: data})
	s.index("content")
	s.table("azuresql")
	for _, bad := range []string{`"PT5M"`, `"00:00:00"`, `"00:61:00"`, `"5"`, `300`} {
		s.contains(s.do(400, "PUT /indexers/job", indexerWith(configured(`"queryTimeout":`+bad))), "configuration/queryTimeout")
	}
	s.create(configured(`"queryTimeout":null`))
	s.equal(data.seconds, 0)
	s.do(200, "PUT /indexers/job", indexerWith(configured(`"queryTimeout":"01:02:03"`)), "prefer", "return=representation")
	s.run()
	s.equal(data.seconds, 3723)
}
