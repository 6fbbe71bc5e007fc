package server_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/server/outbound"
	"github.com/cuspsearch/cusp/server/source"
)

// Each feature that calls out is given a name of its own, which a fake resolver puts at a refused address.
func TestEveryCallOutMeetsTheGuard(t *testing.T) {
	var resolved sync.Map
	client := outbound.New(outbound.Dialer{
		Resolve: func(_ context.Context, _, host string) ([]netip.Addr, error) {
			resolved.Store(host, true)
			return []netip.Addr{netip.MustParseAddr("169.254.0.1")}, nil
		},
		Connect: func(_ context.Context, _, address string) (net.Conn, error) {
			t.Errorf("%s was dialed", address)
			return nil, errors.New("fake dialer")
		},
	})
	client.SMTP = &outbound.SMTP{Address: "mail.test:587", From: "cusp@example.com"}
	service, err := engine.New(t.Context(), engine.Options{Outbound: client, Sources: source.New(client, "")})
	if err != nil {
		t.Fatal(err)
	}
	try := func(line, body string) rest.Response {
		method, path, _ := strings.Cut(line, " ")
		return service.Do(t.Context(), rest.Request{Method: method, Path: path + "?api-version=2026-05-01-preview", Body: []byte(body)})
	}
	do := func(line, body string) {
		t.Helper()
		if answer := try(line, body); answer.Status >= 300 {
			t.Fatalf("%s: %s", line, answer.Body)
		}
	}
	model := func(host, name string) string {
		return `"resourceUri":"https://` + host + `","deploymentId":"d","modelName":"` + name + `","apiKey":"k"`
	}
	const embedder, vector = "text-embedding-3-small", `"type":"Collection(Edm.Single)","searchable":true,"dimensions":2`

	do("PUT /indexes/notes", `{"name":"notes","fields":[{"name":"id","type":"Edm.String","key":true},{"name":"content","type":"Edm.String"},
		{"name":"a",`+vector+`,"vectorSearchProfile":"a"},{"name":"b",`+vector+`,"vectorSearchProfile":"b"}],
		"semantic":{"defaultConfiguration":"s","configurations":[{"name":"s","prioritizedFields":{"prioritizedContentFields":[{"fieldName":"content"}]}}]},
		"vectorSearch":{"algorithms":[{"name":"h","kind":"hnsw"}],
		"profiles":[{"name":"a","algorithm":"h","vectorizer":"a"},{"name":"b","algorithm":"h","vectorizer":"b"}],
		"vectorizers":[{"name":"a","kind":"azureOpenAI","azureOpenAIParameters":{`+model("vectorizer.test", embedder)+`}},
		{"name":"b","kind":"customWebApi","customWebApiParameters":{"uri":"https://custom-vectorizer.test"}}]}}`)
	for _, field := range []string{"a", "b"} {
		try("POST /indexes/notes/docs/search", `{"vectorQueries":[{"kind":"text","text":"tea","fields":"`+field+`"}]}`)
	}

	do("PUT /knowledgesources/notes", `{"name":"notes","kind":"searchIndex","searchIndexParameters":{"searchIndexName":"notes"}}`)
	do("PUT /knowledgebases/desk", `{"name":"desk","knowledgeSources":[{"name":"notes"}],
		"models":[{"kind":"azureOpenAI","azureOpenAIParameters":{`+model("planner.test", "gpt-4o")+`}}]}`)
	try("POST /knowledgebases/desk/retrieve", `{"messages":[{"role":"user","content":[{"type":"text","text":"tea"}]}]}`)

	const login, blobs = ";User ID=ann;Password=p", "AccountName=a;BlobEndpoint=https://"
	connections := map[string]string{
		"azureblob": blobs + "azureblob.test", "adlsgen2": blobs + "adlsgen2.test",
		"azuresql": "Server=azuresql.test" + login, "postgresql": "Server=postgresql.test" + login,
	}
	want := strings.Fields("vectorizer custom-vectorizer planner skill embedding-skill webhook mail")
	for kind := range source.New(client, "") {
		if kind != "folder" {
			want = append(want, kind)
			do("POST /datasources", `{"name":"`+kind+`","type":"`+kind+`","credentials":{"connectionString":"`+connections[kind]+`"},"container":{"name":"docs"}}`)
			do("POST /indexers", `{"name":"`+kind+`","dataSourceName":"`+kind+`","targetIndexName":"notes"}`)
		}
	}

	do("PUT /cusp/containers/docs/a.txt", "tea")
	do("POST /datasources", `{"name":"files","type":"azureblob","credentials":{"connectionString":"UseCuspContainers=true"},"container":{"name":"docs"}}`)
	for name, skill := range map[string]string{
		"custom":    `"#Microsoft.Skills.Custom.WebApiSkill","uri":"https://skill.test"`,
		"embedding": `"#Microsoft.Skills.Text.AzureOpenAIEmbeddingSkill",` + model("embedding-skill.test", embedder),
	} {
		do("POST /skillsets", `{"name":"`+name+`","skills":[{"@odata.type":`+skill+
			`,"inputs":[{"name":"text","source":"/document/content"}],"outputs":[{"name":"embedding"}]}]}`)
		do("POST /indexers", `{"name":"`+name+`","dataSourceName":"files","skillsetName":"`+name+`","targetIndexName":"notes"}`)
	}
	for busy := true; busy; {
		if busy, err = service.Indexers.Tick(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
	}

	do("PUT /cusp/alerts/rules/any", `{"metric":"computeUnits","windowMinutes":60,"above":0,"webhook":"https://webhook.test","email":["a@example.com"]}`)
	do("POST /cusp/alerts/deliver", "")

	for _, name := range want {
		if _, met := resolved.Load(name + ".test"); !met {
			t.Errorf("the %s did not call through the guarded dialer", name)
		}
	}
}
