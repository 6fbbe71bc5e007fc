package param

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"strings"
	"testing"
)

type sample struct {
	S string    `json:"s"`
	L []string  `json:"l"`
	V []float64 `json:"v"`
	O *sample   `json:"o"`
}

func (s *sample) set(name string, v *Value) bool {
	switch name {
	case "s":
		s.S = v.String()
	case "l":
		s.L = v.Strings()
	case "v":
		s.V = make([]float64, len(v.Vector()))
	case "o":
		s.O = new(sample)
		v.Object(s.O.set)
	default:
		return false
	}
	return true
}

func (s *sample) String() string {
	if s == nil {
		return "nil"
	}
	return fmt.Sprintf("%q %q %d {%v}", s.S, s.L, len(s.V), s.O)
}

func manyNulls(last string) string {
	var body strings.Builder
	for i := range 3 * fewNames {
		fmt.Fprintf(&body, `"n%d":null,`, i)
	}
	return "{" + body.String() + last + "}"
}

func TestFaultsNameTheirPlace(t *testing.T) {
	for body, want := range map[string]string{
		`{"s":"a","\u0073":"b"}`: "not valid JSON at byte 9: duplicate",
		manyNulls(`"n40":null`):  "duplicate",
		`{"s":"a",}`:             "not valid JSON at byte 8",
		`{"l":["a" "b"]}`:        "not valid JSON at byte 10",
		`{"o":{"s":"a"}`:         "not valid JSON at byte 14",
		`{"s":1,`:                "'s' must be a string",
		`{"v":[1,"2"]}`:          "its item 1 is",
		`{"x":1}`:                "The parameter 'x'",
		`{} {}`:                  "ends at byte 2",
	} {
		if err := ReadBody([]byte(body), nil, new(sample).set); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", body, err, want)
		}
	}
}

// FuzzReadBody compares ReadBody with the JSON package.
func FuzzReadBody(f *testing.F) {
	f.Add(` { "s" : "a\né", "l" : ["x", ""], "v" : [1, -2.5e3], "o" : {"s" : null, "o" : {}} } `)
	f.Add(manyNulls(`"s":"last"`))
	f.Add(`{"l":["a",],"s":tru}`)
	f.Fuzz(func(t *testing.T, body string) {
		var got, want sample
		err := ReadBody([]byte(body), nil, got.set)
		body = strings.TrimSpace(body)
		valid := jsontext.Value(body).IsValid()
		switch {
		case err == nil && body != "" && !valid:
			t.Errorf("%q was accepted", body)
		case err == nil && json.Unmarshal([]byte(body), &want) == nil && got.String() != want.String():
			t.Errorf("got %v, want %v", &got, &want)
		case err != nil && json.Unmarshal([]byte(body), &want, json.RejectUnknownMembers(true)) == nil &&
			!strings.Contains(body, "null") && !strings.Contains(err.Error(), "at byte"):
			t.Errorf("%q was refused: %v", body, err)
		}
	})
}
