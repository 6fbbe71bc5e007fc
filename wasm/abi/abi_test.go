package abi_test

import (
	"bytes"
	"encoding/json/v2"
	"errors"
	"reflect"
	"testing"

	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/wasm/abi"
)

var request = rest.Request{
	Method: "POST", Path: "/indexes?x=é", Header: rest.Header{"a": "", "b": "two words"},
	Body: []byte("{\n}"), Arrays: [][]float64{{0.1, -2}, {}},
}

func TestRequestCrossesUnchanged(t *testing.T) {
	frame := abi.FromRequest(7, request)
	data := frame.Append(nil)
	parsed, err := abi.Parse(data)
	if err != nil || len(data) != frame.Size() || parsed.ID != 7 || !reflect.DeepEqual(parsed.Request(), request) {
		t.Errorf("got %+v, %v", parsed.Request(), err)
	}
	for n := range data {
		if _, err := abi.Parse(data[:n]); !errors.Is(err, abi.ErrMalformed) {
			t.Errorf("the first %d bytes gave %v", n, err)
		}
	}
}

func TestValueCannotAddAHeader(t *testing.T) {
	frame := abi.FromResponse(1, rest.Response{Status: 200, Header: rest.Header{"a": "1\nb\n2"}})
	if got := frame.Response().Header; !reflect.DeepEqual(got, rest.Header{"a": "1 b 2"}) {
		t.Errorf("got %v", got)
	}
}

func TestResponseIsAppendedAsItsFrame(t *testing.T) {
	for _, header := range []rest.Header{
		{"content-type": rest.JSONType, rest.ComputeUnitsHeader: "5E-05"},
		{"content-type": "text/plain", rest.ComputeUnitsHeader: "0"},
		{"content-type": rest.JSONType, rest.ComputeUnitsHeader: "0", "etag": "1"},
	} {
		want := rest.Response{Status: 200, Header: header, Body: []byte("{}")}
		frame, err := abi.Parse(abi.AppendResponse([]byte("x"), 7, want)[1:])
		if err != nil || frame.Kind != abi.Response || frame.ID != 7 || !reflect.DeepEqual(frame.Response(), want) {
			t.Errorf("got %+v, %v", frame, err)
		}
	}
}

func TestProgressIsItsJSON(t *testing.T) {
	progress := rest.Progress{Stage: `a "stage"`, Done: 3, Total: 40}
	if want, _ := json.Marshal(progress); !bytes.Equal(abi.FromProgress(1, progress).Body, want) {
		t.Errorf("got %s, want %s", abi.FromProgress(1, progress).Body, want)
	}
}

func TestChangesCrossUnchanged(t *testing.T) {
	want := []store.Change{{Bucket: "b", Key: "\x00\xff", Value: []byte("v")}, {Action: store.Drop, Bucket: "c", Value: []byte{}}}
	got, err := abi.ParseChanges(abi.AppendChange(abi.AppendChange(nil, want[0]), want[1]))
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	frame := abi.FromRequest(1, request)
	f.Add(frame.Append(nil))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = abi.ParseChanges(data)
		frame, err := abi.Parse(data)
		if err != nil {
			return
		}
		first := frame.Append(nil)
		if again, err := abi.Parse(first); err != nil || !bytes.Equal(again.Append(nil), first) {
			t.Errorf("the frame changed on a second crossing: %v", err)
		}
	})
}
