//go:build endurance

package endurance

import "testing"

func TestAKillTakesNoAnsweredRequestFromTheLedger(t *testing.T) {
	dir, answered := t.TempDir(), 0
	for round, engine := range []string{"native", "native", "wasm", "wasm", "native"} {
		s := start(t, "--data", dir, "--engine", engine)
		var ledger struct {
			Minutes []struct {
				Requests int `json:"requests"`
			} `json:"minutes"`
		}
		s.must(t, "GET", "/cusp/ledger", nil, &ledger)
		entered := 0
		for _, minute := range ledger.Minutes {
			entered += minute.Requests
		}
		if entered != answered {
			t.Fatalf("after %d kills the ledger has %d requests, want %d", round, entered, answered)
		}
		for range 1 + 40*round {
			s.must(t, "GET", "/indexes", nil, nil)
			answered++
		}
		s.kill()
	}
}
