package schema

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var versions = []string{
	"2019-05-06", "2020-06-30", "2021-04-30-Preview", "2023-07-01-Preview", "2023-11-01", "2024-07-01", "2024-11-01-preview", "2026-04-01", "",
}

func TestEchoOfTheOldestVersion(t *testing.T) {
	want := quoted(`{'name':'parks','defaultScoringProfile':null,'fields':[{'name':'id','type':'Edm.String','searchable':true,'filterable':true,` +
		`'retrievable':true,'sortable':true,'facetable':true,'key':true,'indexAnalyzer':null,'searchAnalyzer':null,'analyzer':null,'synonymMaps':[]}],` +
		`'scoringProfiles':[],'corsOptions':null,'suggesters':[],'analyzers':[],'tokenizers':[],'tokenFilters':[],'charFilters':[]}`)
	if got := mustParse(t, define("", "")).JSON("2019-05-06"); string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestOlderVectorSpellings(t *testing.T) {
	ix := mustParse(t, define(`{'name':'v','type':'Collection(Edm.Single)','dimensions':8,'vectorSearchConfiguration':'a'}`,
		`'vectorSearch':{'algorithmConfigurations':[{'name':'a','kind':'hnsw'}]}`))
	wantIn(t, ix.JSON("2023-07-01-Preview"), `'vectorSearchConfiguration':'a'`, `'vectorSearch':{'algorithmConfigurations':[{'name':'a'`)
	wantIn(t, ix.JSON("2024-07-01"), `'vectorSearchProfile':'a'`, `'profiles':[{'name':'a','algorithm':'a'`)

	ix = mustParse(t, define(embedding, vectorSearch("", `'kind':'scalarQuantization','rerankWithOriginalVectors':true,'defaultOversampling':10`)))
	wantIn(t, ix.JSON("2024-07-01"), `{'quantizedDataType':'int8'},'rerankWithOriginalVectors':true,'defaultOversampling':10.0}`)
	wantIn(t, ix.JSON("2025-09-01"), `'rescoringOptions':{'enableRescoring':true,'defaultOversampling':10.0,'rescoreStorageMethod':'preserveOriginals'}`)
}

func TestFilesAsUsersSaveThem(t *testing.T) {
	want := mustParse(t, define(rating, "")).Source()
	for _, definition := range []string{
		"\uFEFF" + string(define(rating, "")) + "\r\n",
		string(define(rating, `'@odata.context':'https://x/$metadata','@odata.etag':'0x1','semantic':null,'analyzers':[],'similarity':null`)),
		string(define(`{'Name':'rating','TYPE':'Edm.Double','searchable':'False','sortable':'true','fields':[],'synonymMaps':null}`, "")),
	} {
		if got := mustParse(t, []byte(definition)).Source(); !bytes.Equal(got, want) {
			t.Errorf("%s\ngot  %s\nwant %s", definition, got, want)
		}
	}
}

func TestUnknownPropertiesSurvive(t *testing.T) {
	ix := mustParse(t, define(`{'name':'x','type':'Edm.String','permissionFilter':'userIds','mood':[1,{'a':null}]}`, `'tomorrow':{'level':1e3}`))
	for _, version := range versions {
		wantIn(t, ix.JSON(version), `'permissionFilter':'userIds'`, `'mood':[1,{'a':null}]`, `'tomorrow':{'level':1e3}`)
	}
}

const withSecrets = `'vectorSearch':{'vectorizers':[
	{'name':'o','kind':'azureOpenAI','azureOpenAIParameters':{'resourceUri':'https://models.example','apiKey':'SECRET1'}},
	{'name':'w','kind':'customWebApi','customWebApiParameters':{'uri':'https://me:SECRET2@fn.example/e?code=SECRET3','httpHeaders':{'X-Auth':'SECRET4'}}},
	{'name':'m','kind':'aml','amlParameters':{'uri':'https://aml.example','key':'SECRET5'}}]},
	'encryptionKey':{'keyVaultKeyName':'k','keyVaultUri':'https://vault.example','accessCredentials':{'applicationId':'a','applicationSecret':'SECRET6'}}`

func TestSecretsAreKeptButNeverEchoed(t *testing.T) {
	ix := mustParse(t, define("", withSecrets))
	if got := bytes.Count(ix.Source(), []byte("SECRET")); got != 6 {
		t.Errorf("the source has %d secrets, want 6", got)
	}
	for _, version := range versions {
		echo := string(ix.JSON(version))
		if strings.Contains(echo, "SECRET") {
			t.Fatalf("%s echoes a secret: %s", version, echo)
		}
		mustParse(t, []byte(echo))
		for _, sent := range []string{echo, strings.ReplaceAll(echo, `"`+redacted+`"`, `"`+unchanged+`"`)} {
			if next, err := ix.Update([]byte(sent), version, false); err != nil || !bytes.Equal(next.Source(), ix.Source()) {
				t.Errorf("%s: sending the echo back lost a secret (error: %v)", version, err)
			}
		}
	}
}

func TestSecretsDoNotFollowANewAddress(t *testing.T) {
	for _, spelling := range []string{withSecrets, strings.NewReplacer("'uri'", "'URI'", "'resourceUri'", "'ResourceUri'").Replace(withSecrets)} {
		ix := mustParse(t, define("", spelling))
		for _, host := range []string{"models.example", "fn.example", "aml.example", "vault.example", "code"} {
			_, err := ix.Update(bytes.Replace(ix.JSON(""), []byte(host), []byte("other.example"), 1), "", false)
			wantRefusal(t, err, "must be given again")
		}
	}
}

// definitions draws valid definitions that mix the features.
func definitions() *rapid.Generator[[]byte] {
	fields := []string{
		rating, embedding, nested(3),
		`{'name':'body','type':'Edm.String','analyzer':'en.lucene','normalizer':'lowercase','synonymMaps':['m']}`,
		`{'name':'half','type':'Collection(Edm.Half)','dimensions':16,'vectorSearchProfile':'p','stored':false}`,
		`{'name':'trails','type':'Collection(Edm.ComplexType)','fields':[` + title + `,` + embedding + `]}`,
	}
	properties := []string{
		`'description':'Parks'`, `'similarity':{'k1':2,'b':0}`, `'corsOptions':{'allowedOrigins':['*']}`, `'future':[true]`,
		`'suggesters':[{'name':'sg','sourceFields':['id']}]`, function(`'type':'tag','fieldName':'id','boost':2,'tag':{'tagsParameter':'t'}`),
		`'semantic':{'configurations':[{'name':'c','rankingOrder':'RerankerScore','prioritizedFields':{'titleField':{'fieldName':'id'}}}]}`,
	}
	compressions := []string{
		"", `'kind':'scalarQuantization'`, `'kind':'binaryQuantization','rerankWithOriginalVectors':false`,
		`'kind':'binaryQuantization','truncationDimension':4,'rescoringOptions':{'rescoreStorageMethod':'discardOriginals'}`,
	}
	return rapid.Custom(func(t *rapid.T) []byte {
		some := func(all []string) []string {
			return rapid.SliceOfDistinct(rapid.SampledFrom(all), rapid.ID).Draw(t, "some")
		}
		search := vectorSearch("", rapid.SampledFrom(compressions).Draw(t, "compression"))
		return define(strings.Join(some(fields), ","), strings.Join(append(some(properties), search), ","))
	})
}

func TestEveryVersionsEchoLosesNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		ix := mustParse(t, definitions().Draw(r, "definition"))
		version := rapid.SampledFrom(versions).Draw(r, "version")
		next, err := ix.Update(ix.JSON(version), version, false)
		if err != nil {
			r.Fatal(err)
		}
		if !bytes.Equal(next.Source(), ix.Source()) {
			r.Fatalf("got  %s\nwant %s", next.Source(), ix.Source())
		}
	})
}

var memberName = regexp.MustCompile(`"[a-z]\w*":`)

func TestTheCaseOfNamesChangesNothing(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		version := rapid.SampledFrom(versions).Draw(r, "version")
		echo := mustParse(t, definitions().Draw(r, "definition")).JSON(version)
		recased := memberName.ReplaceAllFunc(echo, func(name []byte) []byte {
			if rapid.Bool().Draw(r, "upper") {
				return bytes.ToUpper(name)
			}
			return name
		})
		if got, want := mustParse(t, recased).Source(), mustParse(t, echo).Source(); !bytes.EqualFold(got, want) {
			r.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

func TestAnOlderSpellingThatWasPassedOverDoesNotKeepAStoredIndexFromOpening(t *testing.T) {
	want := mustParse(t, define(embedding, vectorSearch("", `'kind':'binaryQuantization'`))).Source()
	for _, stray := range [][2]string{
		{`"rescoringOptions":`, `"rerankWithOriginalVectors":false,`},
		{`"rescoringOptions":`, `"RerankWithOriginalVectors":false,"DefaultOversampling":9,`},
		{`"algorithms":`, `"AlgorithmConfigurations":[{"name":"b","kind":"hnsw"}],`},
		{`"key":true`, `"VectorSearchConfiguration":"b",`},
	} {
		stored := bytes.Replace(want, []byte(stray[0]), []byte(stray[1]+stray[0]), 1)
		if _, err := Parse(stored, ""); err == nil {
			t.Errorf("a request with %s was accepted", stray[1])
		}
		if ix, err := ParseStored(stored); err != nil || !bytes.Equal(ix.Source(), want) {
			t.Errorf("with %s: got another definition, or %v", stray[1], err)
		}
	}
}

func TestAnOlderSpellingCannotBeGivenTwice(t *testing.T) {
	_, err := Parse(define(embedding, vectorSearch("", `'kind':'binaryQuantization','defaultOversampling':2,'DefaultOversampling':3`)), "")
	wantRefusal(t, err, "is given twice")
}

func FuzzParse(f *testing.F) {
	f.Add(define("", withSecrets))
	for seed := range 8 {
		f.Add(definitions().Example(seed))
	}
	f.Fuzz(func(t *testing.T, definition []byte) {
		ix, err := Parse(definition, "")
		if err != nil {
			wantRefusal(t, err, "")
			return
		}
		if again := mustParse(t, ix.Source()); !bytes.Equal(again.Source(), ix.Source()) {
			t.Fatalf("got  %s\nwant %s", again.Source(), ix.Source())
		}
		for _, version := range versions {
			if _, err := ix.Update(ix.JSON(version), version, false); err != nil {
				t.Fatalf("%s: %v", version, err)
			}
		}
	})
}
