package document

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

var seeds = []string{
	`{"value":[{"id":"a","name":"caf\u00e9 and a long plain tail","area":-1.5e+3,"open":false,"tags":["é\n"],"since":"2020-01-01T00:00Z"}]}`,
	`{"@odata.context":{"a":[1,true,null,{}]},"value":[{"id":"a","at":{"type":"Point","coordinates":[1,2],"crs":null},"single":[0.25,-1]}]}`,
	`{"value":[{"trails":[{"photo":{"@cusp.array":0},"stops":[{"signs":[]}]}],"office":{"desk":{"floor":1}},"id":"a"},{"id":"b","x":1,"@search.action":"delete"}]}`,
	"[01]", "[1.]", "[-]", "[1,]", `{"a":1,}`, "\"\x1f\"", "\"1234567\x00\"", `"\x"`, "nul", "[1 2]", "1\x00", `"\`,
}

func isJSON(text []byte) bool {
	return jsontext.Value(bytes.TrimPrefix(text, []byte("\uFEFF"))).IsValid(jsontext.AllowDuplicateNames(true))
}

// checkAgainstJsontext holds the scanner to jsontext's idea of JSON, and the parser to its own output.
func checkAgainstJsontext(t testing.TB) func(t *testing.T, body []byte) {
	ix := parks(t)
	return func(t *testing.T, body []byte) {
		var s scanner
		s.begin(body)
		s.skip()
		if s.end(); (s.err == nil) != isJSON(body) && (s.err == nil || !strings.Contains(s.err.Message, "nested more")) {
			t.Fatalf("%q: the scanner says %v, and jsontext says otherwise", body, s.err)
		}
		actions, err := ParseBatch(ix, body, [][]float64{{1, 2}})
		if err == nil && !isJSON(body) {
			t.Fatalf("%q is not JSON, but was accepted", body)
		}
		for _, action := range slices.DeleteFunc(actions, func(a Action) bool { return a.Kind == Delete }) {
			shown := withHidden(ix, action.Doc)
			source, arrays := action.Doc.AppendSource(nil, ix)
			if again, err := Parse(ix, source, arrays); err != nil || withHidden(ix, again.Doc) != shown || !isJSON([]byte("{"+shown+"}")) {
				t.Fatalf("%q does not read back from %s: %v", body, source, err)
			}
		}
	}
}

func FuzzParseBatch(f *testing.F) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkAgainstJsontext(f))
}

func TestEveryOneByteChange(t *testing.T) {
	check := checkAgainstJsontext(t)
	for _, seed := range seeds {
		for i := range len(seed) {
			check(t, []byte(seed[:i]))
			check(t, []byte(seed[:i]+seed[i+1:]))
			for _, c := range []byte("\x00\n \"\\,:[]{}-.0en\x80") {
				check(t, slices.Concat([]byte(seed[:i]), []byte{c}, []byte(seed[i+1:])))
			}
		}
	}
}

func TestVectorNumbersRoundAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := []string{"0", "-0", "-0.0", "16777217", "123456789012345678901", "0.00000000000000000000000001", "1e-3", "1E2"}
	for range 20_000 {
		x := float32(random.NormFloat64() * math.Pow(10, float64(random.IntN(12)-8)))
		tie := (float64(x) + float64(math.Nextafter32(x, 1e9))) / 2
		numbers = append(numbers,
			strconv.FormatFloat(float64(x), 'f', random.IntN(24)-1, 64),
			strconv.FormatFloat(tie, 'f', 14+random.IntN(10), 64),
			strconv.FormatFloat(math.Nextafter(tie, random.NormFloat64()), 'f', -1, 64))
	}
	var tokens Tokens
	tokens.Start([]byte("[" + strings.Join(numbers, ", ") + "]"))
	got, problem := tokens.Vector(nil)
	if problem != "" || tokens.Broken() {
		t.Fatal(problem)
	}
	for i, number := range numbers {
		if want, _ := strconv.ParseFloat(number, 64); math.Float32bits(got[i]) != math.Float32bits(float32(want)) {
			t.Fatalf("%s: got %v, want %v", number, got[i], float32(want))
		}
	}
}

func FuzzParseTime(f *testing.F) {
	for _, seed := range []string{"2024-02-29T23:59:59.123456789-08:30", "0001-01-01T00:00:00Z", "2024-13-01T00:00:00Z", "2024-01-00T00:00:00Z"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := ParseTime(text)
		if err != nil {
			return
		}
		want, err := time.Parse(time.RFC3339, strings.ToUpper(text))
		if err != nil {
			want, err = time.Parse("2006-01-02T15:04Z07:00", strings.ToUpper(text))
		}
		if err != nil || got != want.UnixMilli() {
			t.Fatalf("%q: got %d, want %d (%v)", text, got, want.UnixMilli(), err)
		}
	})
}

func benchmarkBodies() (text, vectors []byte) {
	var texts, numbers []string
	random := rand.New(rand.NewPCG(1, 2))
	for i := range MaxActions {
		texts = append(texts, fmt.Sprintf(`{'@search.action':'upload','id':'p%d','name':'Elm Hollow','notes':'%s'}`,
			i, strings.Repeat("a shaded walk by the water ", 1+i%6)))
		numbers = append(numbers, fmt.Sprint(float64(float32(random.NormFloat64()/30))))
	}
	return batch(texts...), []byte("[" + strings.Join(numbers, ",") + "]")
}

func BenchmarkParseBatch(b *testing.B) {
	ix := parks(b)
	body, _ := benchmarkBodies()
	b.Run("into rows", func(b *testing.B) {
		b.SetBytes(int64(len(body)))
		for b.Loop() {
			if _, err := ParseBatch(ix, body, nil); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("scanner alone", func(b *testing.B) {
		b.SetBytes(int64(len(body)))
		for b.Loop() {
			s := scanner{text: body}
			s.skip()
		}
	})
	b.Run("jsontext tokens alone", func(b *testing.B) {
		b.SetBytes(int64(len(body)))
		for b.Loop() {
			dec := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowDuplicateNames(true))
			for _, err := dec.ReadToken(); err == nil; _, err = dec.ReadToken() {
			}
		}
	})
}

func BenchmarkVector(b *testing.B) {
	_, body := benchmarkBodies()
	b.SetBytes(int64(len(body)))
	for b.Loop() {
		s := scanner{text: body}
		s.vector(nil, MaxActions)
	}
}

func BenchmarkRender(b *testing.B) {
	ix := parks(b)
	doc := read(b, ix, `'name':'Elm Hollow','benches':4,'area':2.5,'tags':['pond','dogs'],'office':{'city':'Oslo'}`)
	all, _ := Select(ix, "")
	var out []byte
	for b.Loop() {
		out = all.Append(out[:0], doc.Row, Parts{})
	}
}
