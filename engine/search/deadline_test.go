package search

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
)

func TestLongSearchesStop(t *testing.T) {
	w := newWords(3, 800)
	ix := w.index(t, 3000)
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	const small = `{"search":"w1 w5 w30","top":10,"count":true}`
	want := ask(t, ix, small).raw
	for name, body := range map[string]string{
		"terms":    fmt.Sprintf(`{"search":%q}`, strings.Repeat("w0 w1 ", 1000)),
		"required": fmt.Sprintf(`{"search":%q,"searchMode":"all"}`, strings.Repeat("w0 w1 ", 1000)),
		"patterns": fmt.Sprintf(`{"search":%q,"top":0}`, strings.Repeat("w* ", 300)),
		"phrases":  fmt.Sprintf(`{"search":%q,"top":0}`, strings.Repeat(`"w0 w1" `, 300)),
		"filter":   fmt.Sprintf(`{"filter":%q}`, strings.Repeat("n ne 5 and ", 400)+"true"),
		"facets":   `{"facets":[` + strings.Repeat(`"n,metric:sum",`, 400) + `"n"]}`,
	} {
		for status, env := range map[int]Env{400: {Limit: time.Nanosecond}, 499: {Context: canceled}} {
			_, err := respond(ix, body, env)
			if err == nil || fault.From(err).Status != status || status == 400 && fault.From(err).Code != "QueryTimeout" {
				t.Errorf("%s: got %v, want a stop with status %d", name, err, status)
			}
			if got := ask(t, ix, small).raw; got != want {
				t.Errorf("after stopping %s, the next search gave %s", name, got)
			}
		}
	}
}
