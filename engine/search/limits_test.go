package search

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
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
		"metrics":  `{"top":0,"facets":[` + strings.Repeat(`"n,metric:cardinality",`, 400) + `"n"]}`,
		"features": fmt.Sprintf(`{"search":%q,"top":1000,"featuresMode":"enabled"}`, strings.Repeat("w0 ", 10)),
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

func TestAPhraseStopsInsideOneLongDocument(t *testing.T) {
	ix := load(t, `{"name":"i","fields":[{"name":"id","type":"Edm.String","key":true},{"name":"text","type":"Edm.String","analyzer":"whitespace",`+
		`"filterable":false,"sortable":false,"facetable":false}]}`, `{"id":"1","text":"`+strings.Repeat("a b ", 5000)+`c"}`)
	words := strings.Repeat("a b ", 200)
	for name, phrase := range map[string]string{"exact": `"` + words + `"`, "late": `"` + words + `c"`, "sloppy": `"` + words + `"~5`} {
		body := fmt.Sprintf(`{"search":%q,"queryType":"full","searchFields":"text","select":"id"}`, phrase)
		if got := ask(t, ix, body).ids(); got != "1" {
			t.Errorf("%s: found %q", name, got)
		}
		if _, err := respond(ix, body, Env{Limit: time.Nanosecond}); err == nil || fault.From(err).Code != "QueryTimeout" {
			t.Errorf("%s: got %v, want a timeout", name, err)
		}
	}
}

func TestLargePlansAskTheHostForMemory(t *testing.T) {
	ix := newWords(3, 800).index(t, 3000)
	tight := rest.WithSpare(t.Context(), func(int64) error { return fault.New(507, "", "No memory.") })
	for name, text := range map[string]string{
		"patterns": strings.Repeat("w* ", 300),
		"phrases":  strings.Repeat(`"w0 w1"~9 `, 900),
		"fuzzy":    strings.Repeat("w11~ ", 100),
		"groups":   strings.Repeat("(w0 AND w1) ", 1400),
	} {
		body := fmt.Sprintf(`{"search":%q,"queryType":"full","top":0,"count":true}`, text)
		if _, err := respond(ix, body, Env{Context: tight}); err == nil || fault.From(err).Status != 507 {
			t.Errorf("%s: got %v, want the host's refusal", name, err)
		}
	}
	if _, err := respond(ix, `{"search":"w* w1~ \"w0 w1\"","queryType":"full"}`, Env{Context: tight}); err != nil {
		t.Errorf("an ordinary search: %v", err)
	}
}
