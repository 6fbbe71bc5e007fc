package indexer_test

import (
	"context"
	"errors"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/indexer/source"
)

func configured(settings string) string { return `,"parameters":{"configuration":{` + settings + `}}` }

const nativeDeletes = `,"dataDeletionDetectionPolicy":{"@odata.type":"#Microsoft.Azure.Search.NativeBlobSoftDeleteDeletionDetectionPolicy"}`

func TestOnlyChangedFilesAreProcessed(t *testing.T) {
	s := open(t, engine.Options{})
	s.index("content", "metadata_storage_name", "owner")
	s.blobs(nativeDeletes)
	s.file("a.txt", "alpha", "x-ms-meta-owner", "Ann")
	s.file("deep/b.TXT", "\xef\xbb\xbfbeta")
	s.file("c.log", "left out")
	s.file("d.txt", "skipped", "x-ms-meta-azuresearch_skip", "true")
	s.counted(s.create(configured(`"indexedFileNameExtensions":".txt, .log","excludedFileNameExtensions":".log"`)), "success", 2, 0)
	s.equal(s.documents("content,metadata_storage_name,owner"), "alpha|a.txt|Ann; beta|b.TXT|")
	s.do(200, "GET /indexes/docs/docs/aHR0cHM6Ly9jdXNwLmludmFsaWQvZmlsZXMvYS50eHQ1", "")

	s.counted(s.run(), "success", 0, 0)
	s.file("a.txt", "again")
	s.do(204, "DELETE /cusp/containers/files/deep%2Fb.TXT", "")
	s.counted(s.run(), "success", 2, 0)
	s.equal(s.documents("content"), "again")
	s.counted(s.run(), "success", 0, 0)

	s.do(204, "POST /indexers/job/reset", "")
	s.equal(s.last("job").Str("status"), "reset")
	s.counted(s.run(), "success", 2, 0)

	s.file("e.txt", "new")
	s.do(204, "POST /indexers/job/resetdocs", `{"documentKeys":["aHR0cHM6Ly9jdXNwLmludmFsaWQvZmlsZXMvYS50eHQ1"]}`)
	s.equal(s.do(200, "GET /indexers/job/status", "").At("/currentState/mode"), "indexingResetDocs")
	s.counted(s.run(), "success", 1, 0)
	s.equal(s.documents("content"), "again")
	s.counted(s.run(), "success", 1, 0)
	s.equal(s.documents("content"), "again; new")

	s.do(204, "DELETE /indexers/job", "")
	s.counted(s.create(configured(`"indexedFileNameExtensions":".txt"`)), "success", 3, 0)
}

func TestRenamedFileKeepsItsDocument(t *testing.T) {
	s := open(t, engine.Options{})
	s.index("n")
	s.blobs(nativeDeletes)
	s.file("z.json", `{"id":"1","n":"one"}`)
	s.create(`,"parameters":{"batchSize":1,"configuration":{"parsingMode":"json"}}`)
	s.file("a.json", `{"id":"1","n":"moved"}`)
	s.do(204, "DELETE /cusp/containers/files/z.json", "")
	s.counted(s.run(), "success", 2, 0)
	s.equal(s.documents("id,n"), "1|moved")
	s.do(204, "DELETE /cusp/containers/files/a.json", "")
	s.run()
	s.equal(s.documents("id"), "")
}

func TestParsingModes(t *testing.T) {
	const guide = "Lead\n# One #\nFirst.\n```\n# code\n```\n## Two\nSecond.\n### Deep\n# Three\n"
	for _, c := range []struct{ name, settings, content, mappings, fields, want string }{
		{"a.html", ``, "<html><TITLE>A &amp; B</TITLE><style>p{}</style><p>One <b>two</b></p><p>Three", ``, "content,metadata_title", "One two\nThree|A & B"},
		{"a.html", `"parsingMode":"text"`, "<p>x", ``, "content", "<p>x"},
		{"a.txt", ``, "\xff\xfeh\x00i\x00", ``, "content", "hi"},
		{"a.json", `"parsingMode":"json"`, `{"A":"x","in":{"b":[7,8]},"other":1}`, `{"sourceFieldName":"/in/b/1","targetFieldName":"n"}`, "a,n", "x|8"},
		{"a.json", `"parsingMode":"jsonArray","documentRoot":"/rows"`, `{"rows":[{"a":"x"},{"a":5}]}`, ``, "a", "5; x"},
		{"a.jsonl", `"parsingMode":"jsonLines"`, "{\"id\":\"k\",\"n\":1}\r\n\r\n{\"id\":7,\"n\":\"2\"}", ``, "id,n", "7|2; k|1"},
		{"a.csv", `"parsingMode":"delimitedText"`, "a,n\n\"x, y\",1\nz,\n", ``, "a,n", "x, y|1; z|"},
		{"a.csv", `"parsingMode":"delimitedText"`, "\xef\xbb\xbfStock list\r\nA;N\r\n\r\nx, y;1\r\nz;2\r\n", ``, "a,n", "x, y|1; z|2"},
		{"a.csv", `"parsingMode":"delimitedText","delimitedTextDelimiter":"~","delimitedTextHeaders":"a, n"`, "x~1\nz~2", ``, "a,n", "x|1; z|2"},
		{
			"a.md", `"parsingMode":"markdown","markdownHeaderDepth":"h2"`, guide,
			`{"sourceFieldName":"ordinal_position","targetFieldName":"n"},{"sourceFieldName":"/sections/h2","targetFieldName":"a"}`,
			"n,a,content", "1||Lead\r\n; 2||First.\n```\n# code\n```\r\n; 3|Two|Second.\n### Deep\r\n",
		},
		{
			"a.md", `"parsingMode":"markdown","markdownParsingSubmode":"oneToOne"`, guide,
			`{"sourceFieldName":"/sections/1/sections/0/sections/0/header_name","targetFieldName":"a"}`, "a", "Deep",
		},
	} {
		s := open(t, engine.Options{})
		s.index("content", "metadata_title", "a", "n:Edm.Int32")
		s.blobs("")
		s.file(c.name, c.content)
		s.equal(s.create(configured(c.settings)+`,"fieldMappings":[`+c.mappings+`]`).Str("errorMessage"), "")
		s.equal(s.documents(c.fields), c.want)
	}
}

func TestOddFilesAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{"delimitedText", "a,b\nx,1\nTotal,1", "looks like a total"},
		{"delimitedText", "a,b\nx,\x00", "line 2 has a NUL character"},
		{"json", "{\n\"a\": x}", "not JSON at line 2, column 6"},
		{"json", "{} {}", "column 3: more text follows"},
		{"json", "", "the text ends too early"},
		{"jsonLines", "{}\n{x}", "line 2 is not JSON at column 2"},
		{"jsonLines", "[\n{}\n]", "use the parsingMode jsonArray"},
	} {
		s := open(t, engine.Options{})
		s.index()
		s.blobs("")
		s.file("a", c[1])
		s.contains(s.create(configured(`"parsingMode":"`+c[0]+`"`)), c[2])
	}
}

func TestAPointInANumberIsADecimalPoint(t *testing.T) {
	s := open(t, engine.Options{})
	s.index("price:Edm.Double", "n:Edm.Int64")
	s.blobs("")
	s.file("a.jsonl", `{"id":"a","price":"1.975","n":"12.000"}`+"\r"+`{"id":"b","price":"1.975E+01"}`+"\r"+`{"id":"c","price":"1,975"}`)
	s.contains(s.create(configured(`"parsingMode":"jsonLines"`)).Get("errorMessage"), "'1,975' of 'price' could have a decimal mark")
	s.equal(s.documents("id,price,n"), "a|1.975|12; b|19.75|")
}

func TestMappingFunctions(t *testing.T) {
	for _, c := range []struct{ function, value, want string }{
		{`"base64Encode"`, `00>00?00`, "MDA-MDA_MDA1"},
		{`"base64Encode","parameters":{"useHttpServerUtilityUrlTokenEncode":false}`, `00>00?00`, "MDA-MDA_MDA"},
		{`"base64Decode"`, `MDA-MDA_MDA1`, "00>00?00"},
		{`"base64Decode","parameters":{"useHttpServerUtilityUrlTokenDecode":false}`, `MDA+MDA/MDA=`, "00>00?00"},
		{`"extractTokenAtPosition","parameters":{"delimiter":" ","position":1}`, `Jane Doe`, "Doe"},
		{`"URLENCODE"`, `<hé llo>`, "%3ch%c3%a9+llo%3e"},
		{`"urlDecode"`, `%3ch%c3%a9+llo%3e`, "<hé llo>"},
		{`"jsonArrayToStringCollection"`, `[\"a\", \"b\"]`, `["a","b"]`},
		{`"toJson"`, `{ \"a\": 1 }`, `{"a":1}`},
		{`"base64Decode"`, `MDA-MDA_MDA`, ""},
		{`"extractTokenAtPosition","parameters":{"delimiter":" ","position":2}`, `Jane Doe`, ""},
		{`"jsonArrayToStringCollection"`, `[1]`, ""},
	} {
		s := open(t, engine.Options{})
		s.index("out")
		s.blobs("")
		s.file("a.json", `{"in":"`+c.value+`"}`)
		result := s.create(configured(`"parsingMode":"json"`) + `,"fieldMappings":[{"sourceFieldName":"IN","targetFieldName":"out","mappingFunction":{"name":` + c.function + `}}]`)
		if s.equal(s.documents("out"), c.want); c.want == "" {
			s.contains(result.Get("errorMessage"), "cannot be applied to 'IN'")
		}
	}
}

func TestFailureThresholds(t *testing.T) {
	for _, c := range []struct {
		limits, status    string
		processed, failed int
		retried           int
	}{
		{``, "transientFailure", 2, 1, 2},
		{`,"maxFailedItems":1,"maxFailedItemsPerBatch":1`, "transientFailure", 4, 2, 2},
		{`,"maxFailedItems":2,"maxFailedItemsPerBatch":1`, "success", 5, 2, 0},
		{`,"maxFailedItems":-1,"maxFailedItemsPerBatch":-1`, "success", 5, 2, 0},
	} {
		s := open(t, engine.Options{})
		s.index("n:Edm.Int32")
		s.blobs("")
		for name, content := range map[string]string{"a": `{"n":1}`, "b": `{"n":`, "c": `{"n":"many"}`, "d": `{"n":4}`, "e": `{"n":5}`} {
			s.file(name, content)
		}
		result := s.create(`,"parameters":{"batchSize":2,"configuration":{"parsingMode":"json"}` + c.limits + `}`)
		s.counted(result, c.status, c.processed, c.failed)
		s.contains(result.At("/errors/0"), "files%2fb", "not JSON")
		s.equal(s.run().Get("itemsProcessed"), c.retried)
	}
}

type cracker struct{}

func (cracker) Crack(_ context.Context, name string, _ []byte, _ bool) (source.Cracked, error) {
	switch name {
	case "broken.pdf":
		return source.Cracked{}, errors.New("no pages")
	case "photo.png":
		return source.Cracked{}, source.ErrUnsupported
	}
	return source.Cracked{Text: "from the host", Metadata: map[string]string{"metadata_author": "Ann"}, Images: make([]source.Image, 2)}, nil
}

func TestBinaryFilesGoToTheHost(t *testing.T) {
	s := open(t, engine.Options{Cracker: cracker{}})
	s.index("content", "metadata_author", "metadata_storage_name")
	s.blobs("")
	s.file("a.pdf", "%PDF-1")
	s.file("broken.pdf", "%PDF-1")
	s.file("photo.png", "\x89PNG\x00")
	result := s.create(configured(`"imageAction":"generateNormalizedImages"`))
	s.counted(result, "success", 3, 0)
	s.equal(len(result.Get("warnings").Items()), 2)
	s.equal(s.documents("metadata_storage_name,content,metadata_author"), "a.pdf|from the host|Ann; broken.pdf||; photo.png||")
	s.contains(s.do(200, "GET /cusp/ledger", ""), `"imageExtraction":2`)

	s.do(204, "DELETE /indexers/job", "")
	s.file("latin.txt", "caf\xe9")
	result = s.create(configured(`"failOnUnsupportedContentType":true,"failOnUnprocessableDocument":"true"`))
	s.counted(result, "transientFailure", 4, 3)
	s.contains(result.Get("errors"), "no pages", "not UTF-8", "not supported")
}

func TestDefinitionsAreChecked(t *testing.T) {
	s := open(t, engine.Options{})
	s.index("a")
	s.blobs("")
	for more, message := range map[string]string{
		`,"skillsetName":"none"`:                            "a skillset 'none' that doesn't exist",
		`,"schedule":{"interval":"PT4M"}`:                   "'schedule/interval' must be a duration from 5 minutes",
		`,"schedule":{"interval":"P1D","startTime":"noon"}`: "'schedule/startTime'",
		`,"Schedule":{}`:                                    "must be spelled 'schedule'",
		`,"parameters":{"batchSize":0}`:                     "'parameters/batchSize' must be a whole number from 1 to 1000",
		`,"fieldMappings":[{"sourceFieldName":"b"}]`:        "target field 'b'",
		`,"fieldMappings":[{"sourceFieldName":"a","mappingFunction":{"name":"rot"}}]`: "not 'rot'",
		`,"outputFieldMappings":[{"sourceFieldName":"a"}]`:                            "starts with /document",
		configured(`"parsingMode":"xml"`):                                             "not 'xml'",
		configured(`"parsingMod":"json"`):                                             "'parameters/configuration/parsingMod' is not a setting",
	} {
		s.contains(s.do(400, "PUT /indexers/job", indexerWith(more)), message)
	}
	created := s.do(201, "PUT /indexers/job", indexerWith(`,"disabled":true,"schedule":{"interval":"PT5M"},"cache":{"storageConnectionString":"AccountKey=hush"}`))
	s.contains(created, `"startTime":"2026-06-01T00:00:00.000Z"`, `"storageConnectionString":"<redacted>"`, `"fieldMappings":[]`)
	s.equal(s.work(), "")
	s.do(204, "DELETE /datasources/source", "")
	s.contains(s.run(), "transientFailure", "a data source 'source' that doesn't exist")
}
