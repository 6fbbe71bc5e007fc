package dataset

import (
	"encoding/json/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/api"
)

const (
	ownLines = `{"method":"post","path":"https://user:SECRET@x.search.windows.net/indexes/inns/docs/search?api-version=V&api-key=SECRET","body":{"search":"a"},"perDay":5,"shape":"office"}

{"method":"PUT","path":"/indexes/docs?api-version=V","headers":{"api-key":"SECRET"},"body":{"apiKey":"SECRET","uri":"https://f/x?code=SECRET"},"time":"2026-03-14 11:00+01:00","computeUnits":0}`

	script = `@base-url = PUT-YOUR-URL-HERE
@apiKey=SECRET
@index = {{name}}
@name = inns

### Search
# @name first
POST {{base-url}}/indexes/{{ index }}/docs/search?api-version=V   HTTP/1.1
  Content-Type: application/json
  api-key: {{apiKey}}

{
  // why
  "search": "{{name}}"
}

###
GET https://graph.microsoft.com/v1.0/me
###
https://{{service}}.search.windows.net/indexes/inns/docs
  ?search=sea view
  &api-version=V
###
GET {{base-url}}/indexes/{{other}}?api-version=V
`

	har = `{"log":{"version":"1.2","pages":[{"id":"p"}],"entries":[
{"startedDateTime":"2026-03-14T10:00:00Z","request":{"method":"GET","url":"https://example.com/app.js"}},
{"startedDateTime":"2026-03-14T10:00:00Z","request":{"method":"OPTIONS","url":"https://x.search.windows.net/indexes/inns/docs"}},
{"startedDateTime":"2026-03-14T10:00:00.5Z","request":{"method":"POST","url":"https://x.search.windows.net/indexes('inns')/docs/search.post.search?api-version=V",
"headers":[{"name":"api-key","value":"SECRET"}],"postData":{"text":"{\"top\":1}"}},"response":{"status":200,"headers":[{"name":"X-Ms-Azs-Compute-Units-Consumed","value":"5E-05"}]}}]}}`

	logTable = `"TimeGenerated [UTC]",OperationName,IndexName_s,Query_s,resultSignature_d
"3/4/2026, 1:00:00.000 PM",Query.Search,inns,?api-version=V&search=100% sea,200
"3/14/2026, 9:00:00.000 AM",ServiceStats,,?api-version=V,200
"3/14/2026, 9:00:00.000 AM",Indexing.Index,inns,?api-version=V,207
`

	logArchive = `{"records":[{"time":"2026-03-14T10:00:00.1234567Z","operationName":"Query.Lookup","resultSignature":200,
"properties":{"Description":"GET /indexes('inns')/docs('7')","Query":"?api-version=V","IndexName":"inns"}}]}`
)

func TestWorkloads(t *testing.T) {
	for _, c := range []struct {
		text, want string
		notes      []string
	}{
		{ownLines, `[{"line":1,"method":"POST","path":"/indexes/inns/docs/search?api-version=V","body":{"search":"a"},"perDay":5,"shape":"office"},` +
			`{"line":3,"method":"PUT","path":"/indexes/docs?api-version=V","body":{"apiKey":"<redacted>","uri":"https://f/x"},"time":"2026-03-14T10:00:00Z","computeUnits":0}]`, nil},
		{script, `[{"line":8,"method":"POST","path":"/indexes/inns/docs/search?api-version=V","body":{"search":"inns"}},` +
			`{"line":20,"method":"GET","path":"/indexes/inns/docs?search=sea%20view&api-version=V"}]`, []string{"graph.microsoft.com", "{{other}}, which the file does not define, are skipped (line 24)"}},
		{har, `[{"line":4,"method":"POST","path":"/indexes('inns')/docs/search.post.search?api-version=V","body":{"top":1},"time":"2026-03-14T10:00:00.5Z","computeUnits":0.00005,"status":200}]`,
			[]string{"example.com"}},
		{logTable, `[{"line":2,"method":"GET","path":"/indexes/inns/docs?api-version=V&search=100%25%20sea","time":"2026-03-04T13:00:00Z","status":200},` +
			`{"line":4,"method":"GET","path":"/indexes/inns/docs?search=*&$top=1&api-version=` + api.NewestVersion + `","time":"2026-03-14T09:00:00Z","status":207,"standIn":true}]`, []string{"ServiceStats", "stands in"}},
		{logArchive, `[{"line":1,"method":"GET","path":"/indexes('inns')/docs('7')?api-version=V","time":"2026-03-14T10:00:00.1234567Z","status":200}]`, nil},
		{`[]`, `[]`, nil},
	} {
		w, err := ReadWorkload(strings.NewReader(c.text), Options{})
		if err != nil {
			t.Errorf("%.40s: %v", c.text, err)
			continue
		}
		got, _ := json.Marshal(w.Requests)
		if string(got) != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
		wantIn(t, w.Notes, c.notes...)
		if again, err := ReadWorkload(strings.NewReader(string(got)), Options{}); err != nil || len(again.Requests) != len(w.Requests) {
			t.Errorf("%s does not read back: %v", got, err)
		}
	}
}

func TestBadWorkloadsNameTheLine(t *testing.T) {
	const good = `{"method":"GET","path":"/indexes"}` + "\n"
	for text, want := range map[string]string{
		good + `{"method":"GET"`:                                      "Line 2 of the workload: The JSON is broken",
		good + `{"method":"GET"}`:                                     "Line 2 of the workload: The key 'path'",
		good + `{"method":"GET","path":"/indexes","perDya":1}`:        "The key 'perDya' is unknown",
		good + `{"method":"GET","path":"/indexes","perDay":-1}`:       "The key 'perDay' must be a number",
		good + `{"method":"GET","path":"/indexes","time":"soon"}`:     "The key 'time' must be a time",
		good + `{"method":"GET","path":"/indexes","time":"1/2/2026"}`: "Line 2 of the workload: The time '1/2/2026' could have",
		"[" + good[:len(good)-1] + ",5]":                              "Line 2 of the workload: A request is an object",
		"@a = {{a}}{{a}}\nGET /indexes/{{a}}":                         "in a circle",
		"###\nPOST /indexes/a/docs/search\n\n{\n'a':1}":               "Line 2 of the workload: In line 2 of the request's body",
		"GET https://example.com/":                                    "no request to a search service",
	} {
		_, err := ReadWorkload(strings.NewReader(text), Options{})
		wantIn(t, err, want)
	}
}

func BenchmarkLongLog(b *testing.B) {
	log := strings.Repeat(`{"method":"POST","path":"/indexes/inns/docs/search?api-version=2026-04-01","body":{"search":"sea view"},"time":"2026-03-14T10:00:00Z"}`+"\n", 100_000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if _, err := ReadWorkload(strings.NewReader(log), Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

// Each line of a log must give what it gives alone, where nothing can be remembered.
func TestRepeatedRequests(t *testing.T) {
	const one, two = "2026-03-14T10:00:00Z", "2026-03-15T11:00:00.5+02:00"
	var lines []string
	for _, members := range []string{
		`"time":"A","body":{"search":"a"}`, `"body":{"search":"b"}, "time" : "A"`, `"body":{"time":"A"},"time":"B"`,
		`"body":{"time":"A"}`, `"body":["time","A"],"Time":"B"`, `"time":null,"comment":"A"`, `"time":"A","status":503,"computeUnits":1`,
	} {
		for _, times := range [][2]string{{one, one}, {two, one}, {one, two}, {two, two}, {"2026-03-16 09:00", one}} {
			lines = append(lines, `{"method":"POST","path":"/indexes/inns/docs/search",`+strings.NewReplacer("A", times[0], "B", times[1]).Replace(members)+"}")
		}
	}
	all, err := ReadWorkload(strings.NewReader(strings.Join(lines, "\n")), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range lines {
		alone, err := ReadWorkload(strings.NewReader(line), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if alone.Requests[0].Line = i + 1; !reflect.DeepEqual(all.Requests[i], alone.Requests[0]) {
			t.Errorf("%s\n got %v\nwant %v", line, all.Requests[i], alone.Requests[0])
		}
	}
	_, err = ReadWorkload(strings.NewReader(lines[0]+"\n"+strings.Replace(lines[0], one, "noon", 1)), Options{})
	wantIn(t, err, "Line 2 of the workload: The key 'time'")
}

func TestCommentBeforeJSON(t *testing.T) {
	for text, want := range map[string]string{
		"// mine\n\n{\"name\": \"a\"}": "Line 1 is a comment", "\n/* mine\n too */\n[{}]": "Line 2 is a comment",
	} {
		_, err := ReadIndex(strings.NewReader(text))
		wantIn(t, err, want)
	}
}

func TestUnixTimes(t *testing.T) {
	for value, want := range map[string]string{
		"1767225600": "2026-01-01 00:00:00 +", "1767225600.25": "2026-01-01 00:00:00.25 +", `"1767225600123"`: "2026-01-01 00:00:00.123 +",
		"20260101": "must be a time", "202601311200": "must be a time", "20260131120000": "must be a time",
	} {
		w, err := ReadWorkload(strings.NewReader(`{"method":"GET","path":"/indexes","time":`+value+`}`), Options{})
		if err != nil {
			wantIn(t, err, want)
		} else {
			wantIn(t, w.Requests[0].Time, want)
		}
	}
}

func TestRecordedLines(t *testing.T) {
	const start = `{"method":"GET","path":"/indexes/a/docs/1",`
	w, err := ReadWorkload(strings.NewReader(start+`"times":[1790855000000,1790855000500],"counts":[1,7],"metered":0.5,"note":"One.\nTwo."}`), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if r := w.Requests[0]; r.Times[1] != 1790855000500 || r.Counts[1] != 7 || r.Metered != 0.5 || strings.Join(w.Notes, "|") != "One.|Two." {
		t.Errorf("got %+v and %q", r.Recorded, w.Notes)
	}
	for _, members := range []string{
		`"times":[]`, `"times":[5]`, `"counts":[1]`, `"times":[1790855000000],"perDay":3`, `"times":[1790855000000],"metered":-1`,
		`"times":[1790855000000],"counts":[1,1]`, `"times":[1790855000000],"counts":[0.5]`, `"times":[1790855000000],"counts":[1e300]`,
	} {
		if _, err := ReadWorkload(strings.NewReader(start+members+"}"), Options{}); err == nil || !strings.Contains(err.Error(), "Line 1") {
			t.Errorf("%s: got %v", members, err)
		}
	}
}
