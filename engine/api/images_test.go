package api

import (
	"testing"
	"time"
)

func TestWhenAnImageIsDue(t *testing.T) {
	const ms, s = time.Millisecond, time.Second
	now := time.Unix(1e9, 0)
	for name, tc := range map[string]struct {
		behind, quiet, took, sinceFailure time.Duration
		closing, due, yields              bool
	}{
		"nothing changed":             {quiet: time.Hour},
		"nothing changed, closing":    {closing: true},
		"any change, closing":         {behind: 1, sinceFailure: s, closing: true, due: true},
		"a trifle":                    {behind: ms, quiet: time.Hour},
		"writes go on":                {behind: 900 * ms},
		"writes go on for long":       {behind: s, due: true},
		"a large index, writes go on": {behind: 9 * s, took: 2 * s},
		"a large index, far behind":   {behind: 10 * s, took: 2 * s, due: true},
		"writes have stopped":         {behind: 100 * ms, quiet: 2 * s, due: true, yields: true},
		"a large index, short pause":  {behind: 2 * s, quiet: 9 * s, took: 2 * s},
		"a large index, long pause":   {behind: 2 * s, quiet: 10 * s, took: 2 * s, due: true, yields: true},
		"the last one failed":         {behind: time.Hour, sinceFailure: 59 * s},
		"it failed a while ago":       {behind: time.Hour, sinceFailure: 60 * s, due: true},
	} {
		st := imageState{behind: tc.behind, changed: now.Add(-tc.quiet), took: tc.took}
		if tc.sinceFailure > 0 {
			st.failed = now.Add(-tc.sinceFailure)
		}
		if due, patience := st.due(now, tc.closing); due != tc.due || due && tc.yields != (patience == 0) {
			t.Errorf("%s: due is %v, with a patience of %v", name, due, patience)
		}
	}
}
