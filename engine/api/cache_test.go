package api_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/engine/store/storetest"
	"github.com/cuspsearch/cusp/engine/vector"
)

// folder stands for a data folder.
type folder struct {
	storetest.Flaky
	images storetest.Images
}

func (f *folder) open(t *testing.T) client {
	t.Helper()
	return open(t, api.Options{Store: f, Images: &f.images})
}

// openOlder opens it as a Cusp that knows nothing of images.
func (f *folder) openOlder(t *testing.T) client {
	t.Helper()
	return open(t, api.Options{Store: f})
}

func (c client) saveImages() {
	c.t.Helper()
	if err := c.SaveImages(c.t.Context(), true); err != nil {
		c.t.Fatal(err)
	}
}

func (c client) usesImage(want bool) {
	c.t.Helper()
	if got := c.Reopens(c.t.Context(), "books"); got != want {
		c.t.Errorf("the image is of use: %v, want %v", got, want)
	}
}

func withField(definition, name string) string {
	return strings.Replace(definition, `"fields":[`, `"fields":[{"name":"`+name+`","type":"Edm.String"},`, 1)
}

func randomBatch(random *rand.Rand, keys int, text string) string {
	documents := make([]string, 1+random.IntN(8))
	for i := range documents {
		documents[i] = fmt.Sprintf(`{"@search.action":%q,"id":"%d",%s}`,
			[]string{"upload", "merge", "mergeOrUpload", "delete"}[random.IntN(4)], random.IntN(keys),
			[]string{
				fmt.Sprintf(`"year":%d,%q:"sea %s"`, random.IntN(9), text, strings.Repeat("noir ", random.IntN(900))),
				fmt.Sprintf(`"v":[1,%g]`, random.Float64()),
			}[random.IntN(2)])
	}
	return batch(documents...)
}

func TestAnImageAndLaterChangesGiveTheSameIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	f := new(folder)
	c := f.open(t).stock()
	c.saveImages()
	definition, text := shelf("books"), "title"
	for round := range 75 {
		if round%25 == 20 {
			text = fmt.Sprint("added", round)
			definition = withField(definition, text)
			c.expect(204, "PUT /indexes/books", definition)
		}
		f.Full.Store(random.IntN(6) == 0)
		c.Do(t.Context(), request("POST /indexes/books/docs/index", randomBatch(random, 12, text)))
		f.Full.Store(false)
		if random.IntN(5) == 0 {
			c.saveImages()
		}
		reopened := f.open(t)
		reopened.usesImage(true)
		if reopened.everything() != c.everything() {
			t.Fatalf("round %d: the image gives %v, the service has %v", round, reopened.uploadOrder(), c.uploadOrder())
		}
		sameAnswers(c, reopened)
		switch random.IntN(12) {
		case 0, 1, 2:
			c = reopened
		case 3:
			older := f.openOlder(t)
			older.Do(t.Context(), request("POST /indexes/books/docs/index", randomBatch(random, 12, text)))
			c = f.open(t)
			sameHits(older, c)
		}
	}
}

func TestAnImageKeepsTheGraph(t *testing.T) {
	const dimensions = 16
	random := rand.New(rand.NewPCG(7, 8))
	point := func() string {
		values := make([]string, dimensions)
		for i := range values {
			values[i] = fmt.Sprint(random.IntN(200) - 100)
		}
		return "[" + strings.Join(values, ",") + "]"
	}
	f := new(folder)
	c := f.open(t)
	c.expect(201, "POST /indexes", strings.NewReplacer(`"dimensions":2`, fmt.Sprint(`"dimensions":`, dimensions),
		`"kind":"hnsw"`, `"kind":"hnsw","hnswParameters":{"efConstruction":100,"efSearch":100}`).Replace(shelf("books")))
	upload := func(from, to int) {
		var documents []string
		for id := from; id < to; id++ {
			documents = append(documents, fmt.Sprintf(`{"id":"%d","v":%s}`, id, point()))
		}
		for part := range slices.Chunk(documents, 1000) {
			c.expect(200, "POST /indexes/books/docs/index", batch(part...))
		}
	}
	upload(0, 9000)
	upload(0, 1000)
	c.saveImages()
	upload(9000, 9100)
	r := c.Indexes()[0].Read()
	if !r.Vectors(r.Definition().Field("v")).Store.PrefersGraph() {
		t.Error("the index is too small to have a graph")
	}
	r.Close()
	if !bytes.Equal(neighbors(f.open(t)), neighbors(c)) {
		t.Error("the reopened index has another graph")
	}
}

// neighbors lists what a search finds for some of the index's own vectors, by slot.
func neighbors(c client) (found []byte) {
	r := c.Indexes()[0].Read()
	defer r.Close()
	vectors := r.Vectors(r.Definition().Field("v")).Store
	for slot := uint32(0); int(slot) < vectors.Slots(); slot += 100 {
		best, _ := vectors.Search(vector.Query{Vector: vectors.Vector(slot), K: 50})
		found = fmt.Appendln(found, best)
	}
	return found
}

func TestAnImageOfSomethingElseIsPassedOver(t *testing.T) {
	recreate := func(definition string, documents ...string) func(client) {
		return func(c client) {
			c.expect(204, "DELETE /aliases/live", "")
			c.expect(204, "DELETE /indexes/books", "")
			c.expect(201, "POST /indexes", definition)
			c.expect(200, "POST /indexes/books/docs/index", batch(documents...))
		}
	}
	const first, second = `{"id":"a","title":"noir seas"}`, `{"id":"b","title":"sea"}`
	english := strings.Replace(shelf("books"), `"name":"title",`, `"name":"title","analyzer":"en.lucene",`, 1)
	for name, tc := range map[string]struct {
		meanwhile func(client)
		used      bool
	}{
		"the same documents under another analyzer": {recreate(english, first, second), false},
		"other documents in the same places":        {recreate(shelf("books"), `{"id":"a","title":"noir sand"}`, second), false},
		"another order":                             {recreate(shelf("books"), second, first), false},
		"another last document":                     {recreate(shelf("books"), first, `{"id":"b","title":"sky"}`), true},
		"a further field":                           {recreate(withField(shelf("books"), "more"), first, second), true},
	} {
		t.Run(name, func(t *testing.T) {
			f := new(folder)
			c := f.open(t).stock()
			recreate(shelf("books"), first, second)(c)
			c.expect(201, "POST /aliases", `{"name":"live","indexes":["books"]}`)
			c.saveImages()
			older := f.openOlder(t)
			tc.meanwhile(older)
			c = f.open(t)
			c.usesImage(tc.used)
			sameHits(older, c)
		})
	}
}

func TestADamagedImageIsRebuilt(t *testing.T) {
	f := new(folder)
	c := f.open(t).stock()
	c.saveImages()
	image := f.images.Bytes("books")
	for at := 0; at < len(image); at += len(image) / 20 {
		flipped := slices.Clone(image)
		flipped[at] ^= 4
		for _, damaged := range [][]byte{flipped, image[:at]} {
			f.images.Set("books", damaged)
			reopened := f.open(t)
			reopened.usesImage(false)
			sameAnswers(c, reopened)
			reopened.saveImages()
			reopened.usesImage(true)
		}
	}
	open(t, api.Options{Store: f, Images: &f.images, Shards: 1}).usesImage(false)
}

func TestAnImageHidesNoDamageToTheStore(t *testing.T) {
	f := new(folder)
	f.open(t).stock().saveImages()
	put := store.PutDocument("books", 3, store.Document{JSON: []byte(`{"id":"c"}`)})
	put.Value[3]++
	if err := f.Apply(t.Context(), []store.Change{put}); err != nil {
		t.Fatal(err)
	}
	if _, err := api.New(t.Context(), api.Options{Store: f, Images: &f.images}); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v", err)
	}
}

func TestAnImageGoesWithItsIndex(t *testing.T) {
	f := new(folder)
	c := f.open(t).stock()
	expectImages := func(want ...string) {
		t.Helper()
		if got := f.images.List(); !slices.Equal(got, want) {
			t.Errorf("there are images of %v, want %v", got, want)
		}
	}
	c.expect(201, "POST /indexes", shelf("one"))
	c.expect(201, "POST /indexes", shelf("two"))
	c.saveImages()
	expectImages("books", "one", "two")
	c.expect(204, "DELETE /indexes/one", "")
	if err := c.ReplaceIndex(t.Context(), "books", c.copyOf); err != nil {
		t.Fatal(err)
	}
	expectImages("two")
	f.openOlder(t).expect(204, "DELETE /indexes/two", "")
	f.open(t)
	expectImages()
}

func TestWritingAnImageDisturbsNothing(t *testing.T) {
	f := new(folder)
	c := f.open(t).stock()
	before := f.open(t)
	f.images.During = func() error {
		sameHits(before, c)
		c.expect(200, "GET /indexes/books/stats", "")
		c.expect(201, "POST /indexes", shelf("other"))
		c.expect(204, "DELETE /indexes/other", "")
		return errors.New("no space left on device")
	}
	if err := c.SaveImages(t.Context(), true); err == nil || !strings.Contains(err.Error(), "no space") {
		t.Errorf("got %v", err)
	}
	c.expect(200, "POST /indexes/books/docs/index", batch(`{"id":"e"}`))
	f.images.During = nil
	c.saveImages()
	sameAnswers(c, f.open(t))
}

func TestAnImageHoldsNoSecret(t *testing.T) {
	f := new(folder)
	c := f.open(t)
	c.expect(201, "POST /indexes", strings.Replace(shelf("books"), `"algorithms"`, `"vectorizers":[{"name":"z","kind":"azureOpenAI",
		"azureOpenAIParameters":{"resourceUri":"https://models.example","deploymentId":"d","modelName":"text-embedding-3-small","apiKey":"`+password+`"}}],"algorithms"`, 1))
	c.expect(200, "POST /indexes/books/docs/index", batch(`{"id":"e"}`))
	c.saveImages()
	c.usesImage(true)
	if bytes.Contains(f.images.Bytes("books"), []byte(password)) || f.open(t).everything() != c.everything() {
		t.Error("the secret is in the image, or was lost")
	}
}

func TestSnapshotsCarryImagesOnlyBetweenTrustingCopiesOfOneBuild(t *testing.T) {
	const save, load, trusting = "GET /cusp/snapshot?secrets=true&images=true", "PUT /cusp/snapshot", "PUT /cusp/snapshot?images=true"
	plain := open(t, api.Options{})
	plain.expect(400, save, "").has("images")
	plain.expect(400, trusting, plain.everything()).has("images")

	c := open(t, api.Options{Build: "one"}).stock()
	c.expect(204, "PUT /indexes/books", withField(shelf("books"), "added"))
	for _, prefix := range []string{"x", "y"} {
		c.expect(200, "POST /indexes/books/docs/index", strings.ReplaceAll(numbered(1000), `"id":"`, `"id":"`+prefix))
	}
	file := string(c.expect(200, save, "").Body)
	span := func(c client) int {
		r := c.Indexes()[0].Read()
		defer r.Close()
		return r.Span() // only an image keeps the retired documents
	}
	for _, tc := range []struct {
		build, line string
		used        bool
	}{{"one", trusting, true}, {"one", load, false}, {"two", trusting, false}, {"on", trusting, false}, {"", load, false}} {
		f := new(folder)
		other := open(t, api.Options{Build: tc.build, Store: f})
		other.expect(200, tc.line, file).has(`"documents":2003`)
		if used := span(other) == span(c); used != tc.used {
			t.Errorf("%+v: the image was used: %v", tc, used)
		}
		sameHits(c, other)
		sameHits(c, f.open(t))
	}
}
