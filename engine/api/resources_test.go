package api_test

import (
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/engine/store/storetest"
)

// oneOfEachKind has definitions by their paths. The alias needs the index "other".
var oneOfEachKind = map[string]string{
	"/indexes('books')":     shelf("books"),
	"/synonymmaps('words')": synonyms,
	"/datasources('rows')":  dataSource,
	"/aliases('live')":      `{"name":"live","indexes":["other"]}`,
}

func TestEveryKindHasTheSameLife(t *testing.T) {
	for path, body := range oneOfEachKind {
		t.Run(path, func(t *testing.T) {
			c := open(t, api.Options{})
			c.expect(201, "POST /indexes", shelf("other"))
			all, _, _ := strings.Cut(path, "(")
			c.expect(404, "GET "+path, "")
			c.expect(412, "PUT "+path, body, "if-match: *")
			created := c.expect(201, "POST "+all, body, "host: example.test", "x-forwarded-proto: https").
				has(`{"@odata.context":"https://example.test/$metadata#`+all[1:]+`/$entity","@odata.etag":"\"0x8D`).
				hasHeader("location", "https://example.test"+path+"?api-version=2024-07-01")
			first := created.text("@odata.etag")
			created.hasHeader("etag", first)
			c.expect(400, "POST "+all, body).has("ResourceNameAlreadyInUse")
			c.expect(412, "PUT "+path, body, "if-none-match: *")
			c.expect(304, "GET "+path, "", "if-none-match: W/"+first).is("")
			c.expect(200, "GET "+path, "", noMetadata).lacks("@odata.context")

			c.expect(204, "PUT "+path, body, `if-match: "x", `+first).is("")
			c.expect(412, "PUT "+path, body, "if-match: "+first)
			echo := c.expect(200, "GET "+path, "")
			last := c.expect(200, "PUT "+path, string(echo.Body), represented).text("@odata.etag")
			c.expect(412, "DELETE "+path, "", "if-match: "+first)
			c.expect(204, "DELETE "+path, "", "if-match: "+last)
			c.expect(404, "DELETE "+path, "")
			c.expect(412, "DELETE "+path, "", "if-match: *")

			c.expect(204, "PUT "+path, body, "prefer: return=minimal")
			c.expect(412, "DELETE "+path, "", "if-match: "+first+", "+last) // an ETag is never issued twice
		})
	}
}

func TestBadDefinitions(t *testing.T) {
	c := open(t, api.Options{}).stock()
	before := c.everything()
	for _, bad := range [][3]string{
		{"POST /indexes", "", "body is empty"},
		{"POST /indexes", `{"name":"x",}`, "@cusp.place"},
		{"POST /indexes", `[]`, "wrong type"},
		{"PUT /indexes/x", `null`, "JSON object"},
		{"PUT /indexes/x", shelf("y"), "does not match"},
		{"PUT /indexes/books?allowIndexDowntime=perhaps", shelf("books"), "true or false"},
		{"PUT /indexes/books", strings.Replace(shelf("books"), "Int32", "Int64", 1), "CannotChangeExistingField"},
		{"POST /indexes", shelf("live"), "an alias has that name"},
		{"PUT /indexes/live", shelf("live"), "an alias has that name"},
		{"POST /indexes", strings.Replace(shelf("x"), `"retrievable":false`, `"synonymMaps":["nope"]`, 1), "'nope' specified in the field 'note'"},
		{"DELETE /indexes/books", "", "the alias 'live' is still referencing it"},
		{"POST /aliases", `{"name":"books","indexes":["books"]}`, "same name as an index"},
		{"POST /aliases", `{"name":"x","indexes":["live"]}`, "InvalidIndexAliasMapping"},
		{"POST /aliases", `{"name":"x","indexes":[]}`, "exactly one"},
		{"POST /aliases", `{"name":"x","indexes":"books"}`, "/indexes"},
		{"POST /aliases", `{"name":"a/B","indexes":["books"]}`, "InvalidName"},
		{"POST /aliases", `{"indexes":["books"]}`, "InvalidName"},
		{"POST /synonymmaps", `{"name":"x","format":"wordnet","synonyms":"a,b"}`, "'solr'"},
		{"POST /synonymmaps", `{"name":"x","format":"solr"}`, "missing or empty"},
		{"PUT /synonymmaps/words", `{"format":"solr","synonyms":"a => b => c"}`, "Only one explicit mapping"},
		{"POST /datasources", `{"name":"x","type":"ftp"}`, "'ftp' is not supported"},
		{"POST /datasources", `{"name":"x","type":"azuresql"}`, "container/name"},
		{"POST /datasources", `{"name":"x","type":"azuresql","container":{"name":"t"}}`, "connectionString"},
		{"PUT /datasources/rows", strings.Replace(dataSource, "connectionString", "ConnectionString", 1), "must be spelled"},
		{"PUT /datasources/rows", strings.Replace(dataSource, "credentials", "Credentials", 1), "must be spelled"},
	} {
		c.expect(400, bad[0], bad[1]).has(bad[2]).lacks(password)
	}
	if c.everything() != before {
		t.Error("a refused request changed something")
	}
}

func TestAliasStandsForItsIndex(t *testing.T) {
	c := open(t, api.Options{}).stock()
	c.expect(200, "GET /indexes/live", "").has(`"name":"books"`)
	c.expect(200, "PUT /indexes/live", shelf("books", `"corsOptions":{"allowedOrigins":["*"]}`), represented).has(`"allowedOrigins":["*"]`)
	c.expect(200, "POST /indexes/live/docs/index", batch(`{"id":"e"}`))
	c.expect(200, "GET /indexes/books/docs/$count", "").is("4")
	c.expect(404, "DELETE /indexes/live", "")

	c.expect(201, "POST /indexes", shelf("next"))
	c.expect(204, "PUT /aliases/live", `{"indexes":["next"]}`)
	c.expect(200, "GET /indexes/live/docs/$count", "").is("0")
	c.expect(204, "DELETE /indexes/books", "")
}

func TestSynonymMapsAreLookedUpByName(t *testing.T) {
	c := open(t, api.Options{}).stock()
	first := c.Synonyms("words")
	c.expect(204, "PUT /synonymmaps/words", synonyms)
	if second := c.Synonyms("words"); first == nil || second == nil || first == second || c.Synonyms("books") != nil {
		t.Errorf("got %p, then %p", first, second)
	}
}

func TestSecretsAreKeptButNeverReturned(t *testing.T) {
	c := open(t, api.Options{}).stock()
	const key = `"encryptionKey":{"keyVaultKeyName":"k","keyVaultKeyVersion":"1","keyVaultUri":"https://vault.test",
		"accessCredentials":{"applicationId":"i","applicationSecret":"` + password + `"}}`
	c.expect(201, "PUT /synonymmaps/locked", `{"format":"solr","synonyms":"a,b","extra":[1, 2],`+key+`}`).lacks(password).has(`"extra":[1,2]`)
	c.expect(201, "POST /indexes", shelf("locked", key)).lacks(password)
	for _, path := range []string{"/datasources", "/datasources?$select=credentials", "/synonymmaps", "/indexes", "/cusp/snapshot"} {
		c.expect(200, "GET "+path, "").lacks(password)
	}
	echo := c.expect(200, "GET /datasources/rows", "").has(`"credentials":{"connectionString":null},"container":{"name":"t","query":null}`)
	for _, body := range []string{
		string(echo.Body),
		strings.Replace(dataSource, "Password="+password, "<unchanged>", 1),
		`{"type":"azuresql","credentials":{},"container":{"name":"other"}}`,
	} {
		c.expect(200, "PUT /datasources/rows", body, represented).lacks(password)
		source := c.Catalog().Get(api.DataSources, "rows").Definition.(*api.Plain[api.DataSource])
		if got := source.Value.Credentials.ConnectionString; got != "Password="+password {
			t.Errorf("after %s the connection string is %q", body, got)
		}
	}
}

func TestListing(t *testing.T) {
	c := open(t, api.Options{})
	c.expect(200, "GET /indexes", "").is(`{"@odata.context":"http://localhost/$metadata#indexes","value":[]}`)
	for _, name := range []string{"b2", "a1", "b1", "b3"} {
		c.expect(201, "POST /indexes", shelf(name))
	}
	for query, want := range map[string]string{
		"$select=name": `{"value":[{"name":"a1"},{"name":"b1"},{"name":"b2"},{"name":"b3"}]}`,
		"$select=name&$skip=1&$top=2&$count=true":       `{"@odata.count":4,"value":[{"name":"b1"},{"name":"b2"}]}`,
		"$select=purviewEnabled&search=a":               `{"value":[{"purviewEnabled":null}]}`,
		"$select=name,corsOptions&search=a":             `{"value":[{"name":"a1","corsOptions":null}]}`,
		"$skip=9":                                       `{"value":[]}`,
		"$select=name&search=b3&searchType=prefix":      `{"value":[{"name":"b3"}]}`,
		"%24select=name&pageSize=1&$top=1&$count=false": `{"value":[{"name":"a1"}]}`,
	} {
		c.expect(200, "GET /indexes?"+query, "", noMetadata).is(want)
	}
	for _, query := range []string{"$top=-1", "pageSize=0", "searchType=fuzzy", "$filter=x", "$select=fields/name", "$select=name,feilds"} {
		c.expect(400, "GET /indexes?"+query, "")
	}

	c.expect(200, "GET /indexstats?$select=documentCount&search=a", "").has(`[{"documentCount":0}]`)
	first := c.expect(200, "GET /indexes?$select=name&search=b&pageSize=2", "").has(`[{"name":"b1"},{"name":"b2"}]`)
	c.expect(204, "DELETE /indexes/b1", "")
	next := strings.TrimPrefix(first.text("@odata.nextLink"), "http://localhost")
	c.expect(200, "GET "+next, "", noMetadata).is(`{"value":[{"name":"b3"}]}`)
}

func TestStatistics(t *testing.T) {
	c := open(t, api.Options{}).stock()
	c.expect(201, "POST /indexes", shelf("empty"))
	c.expect(200, "GET /indexes('empty')/search.stats", "").is(`{"@odata.context":` +
		`"http://localhost/$metadata#Microsoft.Azure.Search.V2024_07_01.IndexStatistics","documentCount":0,"storageSize":0,"vectorIndexSize":0}`)
	books := c.expect(200, "GET /indexes/books/stats", "", noMetadata).has(`"documentCount":3`).lacks(`Size":0`)
	c.expect(200, "GET /indexstats", "").has(`{"name":"books",`+string(books.Body[1:]), `{"name":"empty","documentCount":0,`)
	c.expect(404, "GET /indexes/none/stats", "").has("No index with the name 'none'")
	c.expect(200, "GET /servicestats", "").has(
		`"documentCount":{"usage":3,"quota":null}`, `"indexesCount":{"usage":2,`, `"aliasesCount":{"usage":1,`,
		`"synonymMaps":{"usage":1,`, `"dataSourcesCount":{"usage":1,`, `"indexersCount":{"usage":0,`, `"maxFieldNestingDepthPerIndex":10`)
}

func TestFurtherKind(t *testing.T) {
	type indexer struct {
		Target string `json:"targetIndexName"`
	}
	o := api.Options{Store: &storetest.Flaky{}, Kinds: []*api.Kind{{
		Collection: "indexers", Noun: "indexer", LogName: "Indexers", Counter: "indexersCount",
		Parse: func(d api.Draft) (api.Definition, error) {
			return api.ParsePlain[indexer](d, api.Shape{Properties: []string{"name", "schedule"}})
		},
	}}}
	open(t, api.Options{}).expect(400, "POST /indexers('i')/search.run", "").has("Cusp does not support indexers.")
	created := open(t, o).expect(201, "PUT /indexers/i", `{"targetIndexName":"books"}`).has(`"name":"i","schedule":null,"targetIndexName":"books"}`)
	c := open(t, o)
	c.expect(200, "GET /indexers('i')", "").is(string(created.Body))
	c.expect(200, "GET /servicestats", "").has(`"indexersCount":{"usage":1,`)

	open(t, api.Options{}).expect(400, "PUT /cusp/snapshot", c.everything()).has("Use a newer Cusp")
	if _, err := api.New(t.Context(), api.Options{Store: o.Store}); err == nil {
		t.Error("a store with an unknown kind was opened")
	}
}

func TestANameInAnotherSpellingSurvivesARestart(t *testing.T) {
	for path, body := range oneOfEachKind {
		for _, spelling := range []string{`"Name":`, `"n_a-me":`, `"NAME":null,"note":`} {
			kept := new(store.Memory)
			c := open(t, api.Options{Store: kept})
			c.expect(201, "POST /indexes", shelf("other"))
			c.expect(201, "PUT "+path, strings.Replace(body, `"name":`, spelling, 1))
			name := strings.Split(path, "'")[1]
			open(t, api.Options{Store: kept}).expect(200, "GET "+path, "").has(`"name":"` + name + `"`)
		}
	}
}

func TestANameThatWasStoredInAnotherSpellingOpens(t *testing.T) {
	w := store.NewSnapshotWriter()
	w.Resource(store.Resource{Collection: api.SynonymMaps, Name: "words", ETag: 1,
		Definition: []byte(`{"name":null,"format":"solr","synonyms":"a, b","encryptionKey":null,"Name":"words"}`)})
	c := open(t, api.Options{})
	c.expect(200, "PUT /cusp/snapshot", string(w.Finish(1)))
	c.expect(200, "GET /synonymmaps/words", "").has(`"name":"words"`, `"a, b"`).lacks("Name")
}

func TestADefinitionThatCannotBeReadBackIsRefused(t *testing.T) {
	c := open(t, api.Options{Kinds: []*api.Kind{{Collection: "notes", Noun: "note", Parse: func(d api.Draft) (api.Definition, error) {
		if d.Call == nil {
			return nil, fault.Invalid("It is smudged.")
		}
		return api.ParsePlain[struct{}](d, api.Shape{})
	}}}})
	c.expect(400, "POST /notes", `{"name":"one"}`).has("could not read it back. It is smudged.")
	c.expect(404, "GET /notes/one", "")
}
