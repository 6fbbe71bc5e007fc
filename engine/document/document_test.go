package document

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/geo"
	"github.com/cuspsearch/cusp/engine/schema"
)

// quoted lets tests write JSON with single quotes.
func quoted(text string) string { return strings.ReplaceAll(text, "'", `"`) }

func parks(t testing.TB) *schema.Index {
	t.Helper()
	const vector = `'dimensions':2,'vectorSearchProfile':'p'`
	ix, err := schema.Parse([]byte(quoted(`{'name':'parks','fields':[
		{'name':'id','type':'Edm.String','key':true},
		{'name':'name','type':'Edm.String'},
		{'name':'notes','type':'Edm.String','retrievable':false,'filterable':false,'sortable':false,'facetable':false},
		{'name':'benches','type':'Edm.Int32'},
		{'name':'visits','type':'Edm.Int64'},
		{'name':'area','type':'Edm.Double'},
		{'name':'open','type':'Edm.Boolean'},
		{'name':'since','type':'Edm.DateTimeOffset'},
		{'name':'at','type':'Edm.GeographyPoint'},
		{'name':'tags','type':'Collection(Edm.String)'},
		{'name':'office','type':'Edm.ComplexType','fields':[
			{'name':'city','type':'Edm.String'},
			{'name':'desk','type':'Edm.ComplexType','fields':[{'name':'floor','type':'Edm.Int32'},{'name':'staffed','type':'Edm.Boolean'}]}]},
		{'name':'trails','type':'Collection(Edm.ComplexType)','fields':[
			{'name':'km','type':'Edm.Double'},
			{'name':'photo','type':'Collection(Edm.Single)','retrievable':true,`+vector+`},
			{'name':'stops','type':'Collection(Edm.ComplexType)','fields':[{'name':'signs','type':'Collection(Edm.String)'}]}]},
		{'name':'single','type':'Collection(Edm.Single)','retrievable':true,`+vector+`},
		{'name':'unstored','type':'Collection(Edm.Single)','stored':false,`+vector+`},
		{'name':'half','type':'Collection(Edm.Half)','retrievable':true,`+vector+`},
		{'name':'small','type':'Collection(Edm.SByte)','retrievable':true,`+vector+`},
		{'name':'sizes','type':'Collection(Edm.Double)'},
		{'name':'bits','type':'Collection(Edm.Byte)','retrievable':true,'dimensions':16,'vectorEncoding':'packedBit','vectorSearchProfile':'h'}],
		'vectorSearch':{'profiles':[{'name':'p','algorithm':'p'},{'name':'h','algorithm':'h'}],
			'algorithms':[{'name':'p','kind':'hnsw'},{'name':'h','kind':'hnsw','hnswParameters':{'metric':'hamming'}}]}}`)), "")
	if err != nil {
		t.Fatal(err)
	}
	return ix
}

func batch(documents ...string) []byte {
	return []byte(quoted(`{'value':[` + strings.Join(documents, ",") + `]}`))
}

// read parses a document that has a key and the given members.
func read(t testing.TB, ix *schema.Index, members string) Doc {
	t.Helper()
	actions, err := ParseBatch(ix, batch(`{`+members+`,'id':'k'}`), [][]float64{{0.1, -2}})
	if err != nil {
		t.Fatalf("%s: %v", members, err)
	}
	return actions[0].Doc
}

func render(t testing.TB, ix *schema.Index, doc Doc, list string) string {
	t.Helper()
	s, err := Select(ix, list)
	if err != nil {
		t.Fatal(err)
	}
	return string(s.Append(nil, doc.Row, Parts{Vector: func(i int) []float32 { return doc.Vectors[i].Values }}))
}

func wantRefusal(t *testing.T, err error, phrase string) {
	t.Helper()
	if err == nil || fault.From(err).Status != 400 || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want a 400 that says %q", err, phrase)
	}
}

func TestValuesComeBackAsAzureSpellsThem(t *testing.T) {
	ix := parks(t)
	const crs = `'crs':{'type':'name','properties':{'name':'EPSG:4326'}}`
	for _, c := range []struct{ field, given, want string }{
		{"name", `''`, `''`},
		{"name", `'caf\u00e9 \/ \ud83c\udf33 \u000a'`, `'café / 🌳 \n'`},
		{"name", `null`, `null`},
		{"benches", `-2147483648`, `-2147483648`},
		{"benches", `'7'`, `7`},
		{"benches", `-0`, `0`},
		{"visits", `9223372036854775807`, `9223372036854775807`},
		{"area", `2`, `2.0`},
		{"area", `2.50e0`, `2.5`},
		{"area", `0.0001`, `0.0001`},
		{"area", `0.00001`, `1E-05`},
		{"area", `-1.7976931348623157e308`, `-1.7976931348623157E+308`},
		{"area", `'NaN'`, `'NaN'`},
		{"area", `'-INF'`, `'-INF'`},
		{"open", `'True'`, `true`},
		{"since", `'2024-01-13T14:03:00-08:00'`, `'2024-01-13T22:03:00Z'`},
		{"since", `'2024-02-29t23:59z'`, `'2024-02-29T23:59:00Z'`},
		{"since", `'1969-12-31T23:59:59.5000000+00:00'`, `'1969-12-31T23:59:59.5Z'`},
		{"since", `'0001-01-01T00:00:00Z'`, `'0001-01-01T00:00:00Z'`},
		{"since", `'9999-12-31T23:59:59.9999999Z'`, `'9999-12-31T23:59:59.999Z'`},
		{"at", `{'coordinates':[-180,90],'type':'Point',` + crs + `}`, `{'type':'Point','coordinates':[-180.0,90.0],` + crs + `}`},
		{"tags", `[ ]`, `[]`},
		{"tags", `['` + strings.Repeat("x", 300) + `','']`, `['` + strings.Repeat("x", 300) + `','']`},
		{"office", `{'@odata.type':'#x.y','city@odata.type':'#String'}`, `{'city':null,'desk':null}`},
		{"trails", `[{},{'photo':[1,0.5]}]`, `[{'km':null,'photo':[],'stops':[]},{'km':null,'photo':[1.0,0.5],'stops':[]}]`},
		{"single", `[0.100000001490116,-2e0]`, `[0.1,-2.0]`},
		{"single", `{'@cusp.array':0}`, `[0.1,-2.0]`},
		{"single", `[]`, `[]`},
		{"sizes", `{'@cusp.array':0}`, `[0.1,-2.0]`},
		{"half", `[0.1,65504]`, `[0.1,65504.0]`},
		{"small", `[-128,127]`, `[-128,127]`},
		{"bits", `[255,0]`, `[255,0]`},
	} {
		got := render(t, ix, read(t, ix, `'`+c.field+`':`+c.given), c.field)
		if want := quoted(`'` + c.field + `':` + c.want); got != want {
			t.Errorf("%s: got %s, want %s", c.given, got, want)
		}
	}
}

func TestAccessors(t *testing.T) {
	ix := parks(t)
	row := read(t, ix, `'name':'a\tb','visits':-9223372036854775808,'area':'-INF','open':true,'since':'1970-01-01T00:00:01.25Z','benches':null,
		'at':{'type':'Point','coordinates':[1.5,-2]},'trails':[{'stops':[{'signs':['a','b']},{}]},{},{'stops':[{'signs':['c']}]}]`).Row
	get := func(path string) Value { return row.Get(ix.Field(path)) }
	var scratch []byte
	if string(get("name").Text(&scratch)) != "a\tb" || get("visits").Int() != math.MinInt64 || !math.IsInf(get("area").Float(), -1) ||
		!get("open").Bool() || get("since").Time() != 1250 || get("at").Point() != (geo.Point{Lon: 1.5, Lat: -2}) ||
		get("benches") != nil || get("tags") != nil {
		t.Errorf("a value was misread from %q", row)
	}
	var ids []int
	for id := range row.All() {
		ids = append(ids, id)
	}
	if want := []int{0, 1, 4, 5, 6, 7, 8, ix.Field("trails").ID}; !slices.Equal(ids, want) {
		t.Errorf("All gave %v, want %v", ids, want)
	}
	signs := func(row Row) string {
		return fmt.Sprintf("%s", slices.Collect(row.Values(ix.Field("trails/stops/signs"))))
	}
	if got := signs(row); got != `["a" "b" "c"]` {
		t.Errorf("Values gave %s", got)
	}
	for _, path := range []string{"trails", "trails/stops"} {
		kept := row.KeepItems(ix.Field(path), func(ordinal int) bool { return ordinal == 2 })
		if got := signs(kept); got != `["c"]` || !kept.Get(ix.Field("open")).Bool() {
			t.Errorf("keeping the third item of %s gave %s", path, got)
		}
	}
}

func TestSelect(t *testing.T) {
	ix := parks(t)
	doc := read(t, ix, `'notes':'hidden','office':{'city':'Oslo'},'trails':[{},{'km':null},{'km':3}]`)
	for list, want := range map[string]string{
		" office/city , id,id": `'id':'k','office':{'city':'Oslo'}`,
		"office/city,office":   `'office':{'city':'Oslo','desk':null}`,
		"office/desk/floor":    `'office':null`,
		"trails/km":            `'trails':[{'km':null},{'km':3.0}]`,
	} {
		if got := render(t, ix, doc, list); got != quoted(want) {
			t.Errorf("%q: got %s, want %s", list, got, quoted(want))
		}
	}
	if all := render(t, ix, doc, ""); all != render(t, ix, doc, "id,*") || strings.Contains(all, "hidden") {
		t.Errorf("got %s", all)
	}
	for list, want := range map[string]int{"*": 20, "id,*": 20, "office,office/city": 3} {
		if s, _ := Select(ix, list); s.Len() != want {
			t.Errorf("%q selects %d fields, want %d", list, s.Len(), want)
		}
	}
	for list, phrase := range map[string]string{
		"id, Name":     "Could not find a property named 'Name' on type 'search.document'.",
		"id, office/x": "named 'x' on type 'search.complex.office'",
		"id, name/x":   "named 'x'",
		"id, notes":    "'notes' is not a retrievable field",
		"id ,,name":    "A field name was expected",
	} {
		_, err := Select(ix, list)
		if wantRefusal(t, err, phrase); err != nil && *fault.From(err).Place != (fault.Place{Parameter: "select", Offset: 4}) {
			t.Errorf("%q: the place is %v", list, fault.From(err).Place)
		}
	}
}

func TestBadValuesRefuseTheBatchAndNameThePlace(t *testing.T) {
	ix := parks(t)
	for _, c := range []struct{ members, field, phrase string }{
		{`'name':0`, "name", "Cannot convert the literal '0' to the expected type 'Edm.String'."},
		{`'name':['a']`, "name", "Cannot convert an array"},
		{`'name':'a','area':1,'name':'b'`, "name", "Multiple properties"},
		{`'benches':2147483648`, "benches", "'Edm.Int32'"},
		{`'benches':1.5`, "benches", "'Edm.Int32'"},
		{`'visits':'5'`, "visits", "without quotes"},
		{`'area':1e999`, "area", "'Edm.Double'"},
		{`'area':'Infinity'`, "area", "'Edm.Double'"},
		{`'area':'1,5'`, "area", "'Edm.Double'"},
		{`'open':1`, "open", "'Edm.Boolean'"},
		{`'since':'2024-01-13'`, "since", "needs a time and a time zone"},
		{`'since':'2024-01-13T10:00:00'`, "since", "needs a time and a time zone"},
		{`'since':'2023-02-29T10:00:00Z'`, "since", "'Edm.DateTimeOffset'"},
		{`'since':'0001-01-01T00:00:00+01:00'`, "since", "'Edm.DateTimeOffset'"},
		{`'at':{'type':'Point','coordinates':[47,-122]}`, "at", "latitude"},
		{`'at':{'type':'Point','coordinates':[1,2,3]}`, "at", "GeoJSON"},
		{`'at':{'lat':1,'lon':2}`, "at", "GeoJSON"},
		{`'at':{'type':'Point','coordinates':[1,2],'crs':{'properties':{'name':'EPSG:3857'}}}`, "at", "EPSG:4326"},
		{`'tags':'a'`, "tags", "'Collection(Edm.String)'"},
		{`'tags':null`, "tags", "does not allow null values"},
		{`'tags':['a',null]`, "tags", "'Edm.String[Nullable=False]'"},
		{`'office':{'zip':1}`, "office", "The property 'zip' does not exist on type 'search.complex.office'"},
		{`'trails':[{'stops':[{'signs':[1]}]}]`, "trails/stops/signs", "'Edm.String'"},
		{`'single':[1,2,3]`, "single", "There's a mismatch in vector dimensions."},
		{`'single':[1,'NaN']`, "single", "its item 1 is the literal 'NaN'"},
		{`'single':[1,1e39]`, "single", "not a finite number"},
		{`'single':{'@cusp.array':0}`, "single", "came with the request"},
		{`'small':[1,128]`, "small", "Edm.SByte"},
		{`'bits':[1,0.5]`, "bits", "Edm.Byte"},
		{`'name':{}`, "name", "An unexpected 'StartObject' node was found for property named 'name'"},
		{`'images':[]`, "", "Cannot find nested property 'images' on the resource type 'search.documentFields'."},
		{`'Name':'a'`, "", "The property 'Name' does not exist on type 'search.documentFields'"},
	} {
		t.Run(c.members, func(t *testing.T) {
			_, err := ParseBatch(ix, batch(`{'id':'good'}`, `{`+c.members+`,'id':'bad'}`), nil)
			wantRefusal(t, err, c.phrase)
			wantRefusal(t, err, "document 1 with key 'bad'")
			if c.field != "" {
				wantRefusal(t, err, "the field '"+c.field+"' of")
			}
			actions, err := ParseBatch(ix, batch(`{`+c.members+`,'id':'bad','@search.action':'delete'}`, `{'id':'good'}`), nil)
			if err != nil || actions[0].Kind != Delete || actions[0].Key != "bad" || render(t, ix, actions[1].Doc, "id") != `"id":"good"` {
				t.Errorf("a delete must ignore all but its key, but got %v, %v", actions, err)
			}
		})
	}
}

func many(n int, item string) string { return strings.TrimSuffix(strings.Repeat(item+",", n), ",") }

func TestBadBatches(t *testing.T) {
	ix := parks(t)
	for phrase, body := range map[string][]byte{
		"0: Document key cannot be missing or empty.": batch(`{'id':null}`),
		"1: Invalid document key: 'a/b'":              batch(`{'id':'a=-_9Z'}`, `{'id':'a/b','@search.action':'delete'}`),
		"leading underscore":                          batch(`{'id':'_a'}`),
		"longer than 1024":                            batch(`{'id':'` + strings.Repeat("k", 1025) + `'}`),
		"with the name 'id'":                          batch(`{'id':'a','id':'b','@search.action':'delete'}`),
		"but found the literal 'remove'":              batch(`{'id':'a','@search.action':'remove'}`),
		"must be given once":                          batch(`{'id':'a','@search.action':'delete','@search.action':'merge'}`),
		"'@search.Action' is not known":               batch(`{'id':'a','@search.Action':'merge'}`),
		"must be a JSON object":                       batch(`null`),
		"No indexing actions":                         batch(),
		"Too many indexing actions":                   batch(many(1001, `{'id':'a'}`)),
		"has '3001' objects":                          batch(`{'id':'a','trails':[{'stops':[` + many(3000, `{}`) + `]}]}`),
		"more than 100 vectors":                       batch(`{'id':'a','trails':[` + many(101, `{'photo':[1,2]}`) + `]}`),
		"A batch is an object":                        []byte(`[{"id":"a"}]`),
		"'values' is unknown":                         []byte(`{"values":[]}`),
		"line 2, column 13: found '}'":                batch("\n  {'id':'é',}"),
		"not valid UTF-8":                             batch("{'id':'a','name':'\xe9'}"),
		"half of a surrogate pair":                    batch(`{'id':'a','name':'\ud83c'}`),
		"nested more than 64 deep":                    batch(`{'id':'a','name':` + strings.Repeat("[", 100_000)),
		"where the end of the text should be":         append(batch(`{'id':'a'}`), '}'),
		"the text ends":                               nil,
	} {
		t.Run(phrase, func(t *testing.T) {
			_, err := ParseBatch(ix, body, nil)
			wantRefusal(t, err, phrase)
		})
	}
}

func TestBatchAtItsLimits(t *testing.T) {
	long := strings.Repeat("x", maxTermBytes)
	actions, err := ParseBatch(parks(t), append([]byte("\uFEFF"), batch(
		`{'@search.score':1.5,'id':'`+strings.Repeat("k", 1024)+`','name':'`+long+`','notes':'x`+long+`'}`,
		`{'id':'b','name':'x`+long+`','@search.action':'merge'}`,
		`{'@search.action':'mergeOrUpload','id':'c','trails':[`+many(3000, `{}`)+`]}`,
		many(997, `{'id':'d'}`))...), nil)
	if err != nil {
		t.Fatal(err)
	}
	if len(actions) != 1000 || actions[0].Kind != Upload || actions[1].Kind != Merge || actions[2].Kind != MergeOrUpload ||
		actions[0].Err != nil || actions[2].Err != nil {
		t.Error("the actions were misread")
	}
	wantRefusal(t, actions[1].Err, "Field 'name' contains a term that is too large")
}

func TestParseTakesANullCollectionAsEmpty(t *testing.T) {
	ix := parks(t)
	action, err := Parse(ix, []byte(`{"id":"a","tags":null}`), nil)
	if err != nil || render(t, ix, action.Doc, "tags") != `"tags":[]` {
		t.Errorf("got %v, %v", action, err)
	}
}
