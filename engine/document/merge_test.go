package document

import (
	"bytes"
	"encoding/json/v2"
	"maps"
	"testing"

	"pgregory.net/rapid"

	"github.com/cuspsearch/cusp/engine/schema"
)

type object = map[string]any

func drawObject(t *rapid.T, fields []*schema.Field) object {
	o := object{}
	for _, f := range fields {
		switch choice := rapid.IntRange(0, 3).Draw(t, f.Path); {
		case f.Key:
			o[f.Name] = "k"
		case choice == 0:
		case choice == 1 && f.Collection:
			o[f.Name] = []any{}
		case choice == 1:
			o[f.Name] = nil
		case isList(f):
			items := make([]any, choice-1)
			for i := range items {
				items[i] = drawValue(t, f)
			}
			o[f.Name] = items
		default:
			o[f.Name] = drawValue(t, f)
		}
	}
	return o
}

func drawValue(t *rapid.T, f *schema.Field) any {
	small := func() int { return rapid.IntRange(0, 90).Draw(t, "number") }
	switch f.Type {
	case schema.String:
		return rapid.StringN(0, 80, -1).Draw(t, "text")
	case schema.Int32, schema.Int64:
		return rapid.Int32().Draw(t, "integer")
	case schema.Double:
		return rapid.Float64().Draw(t, "double")
	case schema.Boolean:
		return rapid.Bool().Draw(t, "boolean")
	case schema.DateTimeOffset:
		return string(bytes.Trim(AppendTime(nil, rapid.Int64Range(minTime, maxTime).Draw(t, "time")), `"`))
	case schema.GeographyPoint:
		return object{"type": "Point", "coordinates": []int{small(), small()}}
	case schema.Complex:
		return drawObject(t, f.Fields)
	default:
		return []int{small(), small()}
	}
}

// mergeMaps is the obvious twin of Merged.
func mergeMaps(fields []*schema.Field, old, patch object) object {
	merged := object{}
	maps.Copy(merged, old)
	maps.Copy(merged, patch)
	for _, f := range fields {
		inOld, _ := old[f.Name].(object)
		inPatch, _ := patch[f.Name].(object)
		if f.Type == schema.Complex && inOld != nil && inPatch != nil {
			merged[f.Name] = mergeMaps(f.Fields, inOld, inPatch)
		}
		if !f.Stored && patch[f.Name] == nil {
			delete(merged, f.Name)
		}
	}
	return merged
}

func fromMap(t *rapid.T, ix *schema.Index, o object) Doc {
	text, err := json.Marshal(o, json.Deterministic(true))
	if err != nil {
		t.Fatal(err)
	}
	action, err := Parse(ix, text, nil)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return action.Doc
}

// withHidden renders every field, so that documents can be compared whatever the order of their vectors.
func withHidden(ix *schema.Index, doc Doc) string {
	all := Selection{ix: ix, marks: make([]extent, len(ix.ByID))}
	for i := range all.marks {
		all.marks[i] = whole
	}
	return string(all.Append(nil, doc.Row, Parts{Vector: func(i int) []float32 { return doc.Vectors[i].Values }}))
}

func TestMergedAgreesWithMaps(t *testing.T) {
	ix := parks(t)
	rapid.Check(t, func(t *rapid.T) {
		old, patch := drawObject(t, ix.Fields), drawObject(t, ix.Fields)
		got := Merged(ix, fromMap(t, ix, old), fromMap(t, ix, patch))
		want := fromMap(t, ix, mergeMaps(ix.Fields, old, patch))
		if withHidden(ix, got) != withHidden(ix, want) || len(got.Vectors) != len(want.Vectors) {
			t.Fatalf("got  %s\nwant %s", withHidden(ix, got), withHidden(ix, want))
		}
	})
}

func TestSourceReadsBack(t *testing.T) {
	ix := parks(t)
	rapid.Check(t, func(t *rapid.T) {
		doc := fromMap(t, ix, drawObject(t, ix.Fields))
		source, arrays := doc.AppendSource(nil, ix)
		again, err := ParseBatch(ix, []byte(`{"value":[`+string(source)+`]}`), arrays)
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		if got, want := withHidden(ix, again[0].Doc), withHidden(ix, doc); got != want {
			t.Fatalf("got  %s\nwant %s", got, want)
		}
	})
}

func TestRowsOutliveAnUpdateOfTheDefinition(t *testing.T) {
	ix := parks(t)
	doc := read(t, ix, `'name':'Elm','office':{'city':'Oslo'}`)
	city := `{"name":"city"`
	next, err := ix.Update(bytes.Replace(ix.Source(), []byte(city), []byte(`{"name":"zip","type":"Edm.Int32"},`+city), 1), "", false)
	if err != nil {
		t.Fatal(err)
	}
	got := render(t, next, Merged(next, doc, read(t, next, `'office':{'zip':150}`)), "name,office")
	if want := quoted(`'name':'Elm','office':{'zip':150,'city':'Oslo','desk':null}`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
