package scenario_test

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/scenario"
)

// echo answers with the request's body, at a cost of 0.1, and with a 404 on the path /missing.
type echo struct {
	requests []rest.Request
}

func (e *echo) Do(_ context.Context, req rest.Request) rest.Response {
	e.requests = append(e.requests, req)
	response := rest.Response{Status: 200, Header: rest.Header{rest.ComputeUnitsHeader: "1E-01", "etag": "7"}, Body: req.Body}
	if req.Path == "/missing" {
		response.Status = 404
	}
	return response
}

func run(t *testing.T, text string, files fstest.MapFS) (scenario.Report, []rest.Request) {
	t.Helper()
	s, err := scenario.Parse([]byte(text), files.ReadFile)
	if err != nil {
		t.Fatal(err)
	}
	var service echo
	return s.Run(t.Context(), &service), service.requests
}

func TestExpectations(t *testing.T) {
	for _, c := range []struct{ answer, expect, failure string }{
		{`{"a":1,"b":2}`, `{"body":{"a":1}}`, ""},
		{`{"a":1}`, `{"body":{"b":null}}`, "/b: want null, got nothing"},
		{`{"a/b":[1,2]}`, `{"body":{"a/b":[1,3]}}`, "/a~1b/1: want 3, got 2"},
		{`[1,2]`, `{"body":[1]}`, "body: want 1 items, got 2: [1,2]"},
		{`1.00009`, `{"body":1}`, ""},
		{`1.0002`, `{"body":1}`, "body: want 1, got 1.0002"},
		{`9007199254740993`, `{"body":9007199254740992}`, "body: want 9007199254740992, got 9007199254740993"},
		{`true`, `{"body":false}`, "body: want false, got true"},
		{`"1"`, `{"body":1}`, `body: want 1, got "1"`},
		{`"é"`, `{"body":"\u00e9"}`, ""},
		{`[{"a":1,"b":1},{"a":1}]`, `{"body":[{"a":1},{"b":1}],"unordered":[""]}`, ""},
		{`{"v":[1,2]}`, `{"body":{"v":[1,1]},"unordered":["/v"]}`, "/v: no item matches 1"},
		{`{"v":[null]}`, `{"absent":["/v/1","/w/x"]}`, ""},
		{`{"v":[null]}`, `{"absent":["/v/0"]}`, "/v/0: want nothing, got null"},
		{`{"error":{"message":"no key"}}`, `{"messageContains":"key"}`, ""},
		{`{}`, `{"messageContains":"key"}`, `/error/message: want it to contain "key", got nothing`},
		{`{}`, `{"status":201}`, "status: want 201, got 200 {}"},
		{`{}`, `{"headers":{"ETag":"7"}}`, ""},
		{`{}`, `{"headers":{"ETag":"8"}}`, `header ETag: want "8", got "7"`},
		{`{}`, `{"maxComputeUnits":0.1}`, ""},
		{`{}`, `{"maxComputeUnits":0}`, "cost 0.1 CU, which is over the budget of 0"},
		{`"{{x}}"`, `{}`, "{{x}} was never saved"},
	} {
		report, _ := run(t, fmt.Sprintf(`{"steps":[{"title":"t","method":"GET","path":"/","body":%s,"expect":%s}]}`, c.answer, c.expect), nil)
		if got := strings.TrimPrefix(strings.Join(report.Failures, "\n"), "step 1, t: "); got != c.failure {
			t.Errorf("%s against %s: got %q, want %q", c.answer, c.expect, got, c.failure)
		}
	}
}

func TestSavedValuesAndFiles(t *testing.T) {
	report, requests := run(t, "\uFEFF"+`{"steps":[
		{"method":"POST","path":"/","bodyFile":"first.json","save":{"n":"/z/0","tag":"/a"}},
		{"method":"POST","path":"/{{n}}","headers":{"If-Match":"{{tag}}"},"body":{"z":"{{n}}","a":"{{{n}}} {{ {{tag}}"},"expect":{"body":{"z":"{{n}}"}}},
		{"method":"POST","path":"/","bodyFile":"rows.csv","expect":{"body":"a,b\n"}}]}`,
		fstest.MapFS{"first.json": {Data: []byte("\uFEFF" + `{"z": [12], "a": "\"x\""}`)}, "rows.csv": {Data: []byte("a,b\n")}})
	if len(report.Failures) > 0 {
		t.Fatal(report.Failures)
	}
	second := requests[1]
	if second.Path != "/12" || second.Header["if-match"] != `"x"` || string(second.Body) != `{"z":12,"a":"{12} {{ \"x\""}` {
		t.Errorf("got %s %v %s", second.Path, second.Header, second.Body)
	}
}

func TestWhatFailsAScenario(t *testing.T) {
	const step = `{"method":"GET","path":"/"}`
	for _, c := range []struct {
		text     string
		requests int
		failures []string
	}{
		{`{"maxComputeUnits":0.3,"steps":[` + step + `,` + step + `,` + step + `]}`, 3, nil},
		{`{"maxComputeUnits":0.15,"steps":[` + step + `,` + step + `]}`, 2, []string{"all steps: cost 0.2 CU, which is over the budget of 0.15"}},
		{`{"steps":[{"method":"GET","path":"/missing"},` + step + `]}`, 1, []string{"step 1, GET /missing: status: want 2xx, got 404 nothing"}},
		{`{"steps":[{"method":"GET","path":"/missing","expect":{"maxComputeUnits":1}},` + step + `]}`, 2, []string{"step 1, GET /missing: status: want 2xx, got 404 nothing"}},
		{`{"steps":[{"method":"GET","path":"/","save":{"x":"/x"}}]}`, 1, []string{"step 1, GET /: /x: want a value to save, got nothing"}},
	} {
		report, requests := run(t, c.text, nil)
		if len(requests) != c.requests || !slices.Equal(report.Failures, c.failures) {
			t.Errorf("%s: %d requests and %q", c.text, len(requests), report.Failures)
		}
	}
}

func TestDigestFollowsTheAnswer(t *testing.T) {
	report, _ := run(t, `{"steps":[{"method":"GET","path":"/a","body":1},{"method":"GET","path":"/b","body":1},
		{"method":"GET","path":"/a","body":2},{"method":"GET","path":"/missing","body":1}]}`, nil)
	if s := report.Steps; s[0].Digest != s[1].Digest || s[0].Digest == s[2].Digest || s[0].Digest == s[3].Digest {
		t.Errorf("got %+v", s)
	}
}

func TestParseNamesTheMistake(t *testing.T) {
	for text, want := range map[string]string{
		`{"steps":[]}`: "no steps",
		`{"steps":[`:   "byte 10",
		`{"steps":[{"method":"GET","path":"/","expect":{"staus":200}}]}`:               "/steps/0/expect/staus",
		`{"steps":[{"method":"GET","path":"indexes"}]}`:                                "Step 1: it needs a method",
		`{"steps":[{"method":"GET","path":"/","body":1,"bodyFile":"x"}]}`:              "only one of",
		`{"steps":[{"method":"GET","path":"/","bodyFile":"gone.json"}]}`:               "gone.json",
		`{"steps":[{"method":"GET","path":"/","expect":{"absent":["id"]}}]}`:           `"id" is not a JSON pointer`,
		`{"steps":[{"method":"GET","path":"/","repeat":{"of":[],"times":2}}]}`:         "'of' must be",
		`{"steps":[{"method":"GET","path":"/","repeat":{"of":"a","times":99999999}}]}`: "'times' must be",
		strings.Repeat("[", 5000): "64",
	} {
		if _, err := scenario.Parse([]byte(text), fstest.MapFS{}.ReadFile); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", text, err, want)
		}
	}
}

func FuzzScenario(f *testing.F) {
	f.Add(`{"steps":[{"method":"GET","path":"/{{a}}","body":{"a":[1,"{{b}}"]},"save":{"b":"/a/0"},"expect":{"body":{"a":[{}]},"unordered":["/a"]}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := scenario.Parse([]byte(text), func(string) ([]byte, error) { return nil, fs.ErrNotExist })
		if err != nil {
			return
		}
		if report := s.Run(t.Context(), &echo{}); len(report.Steps) < len(s.Steps) && len(report.Failures) == 0 {
			t.Error("steps were skipped without a failure")
		}
	})
}
