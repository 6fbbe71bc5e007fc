// Package imagetest checks that an image carries every field of a structure.
package imagetest

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/cuspsearch/cusp/engine/flat"
)

// Checker compares structures with what their images give back.
type Checker struct {
	t       *testing.T
	derived []string
	filled  map[string]bool // by field: whether any sample had something in it
}

// New returns a Checker that passes over the derived fields, which are named as in "flat.Arena.open".
// When the test ends, it fails if another field was empty in every sample, since then nothing shows that it is carried.
func New(t *testing.T, derived ...string) *Checker {
	t.Helper()
	c := &Checker{t: t, derived: derived, filled: map[string]bool{}}
	t.Cleanup(func() {
		for _, name := range slices.Sorted(maps.Keys(c.filled)) {
			if !c.filled[name] {
				t.Errorf("%s is empty in every sample: carry it in image.go and fill it in a sample, or list it as derived", name)
			}
		}
	})
	return c
}

// RoundTrip writes an image with one function and reads it with the other.
func (c *Checker) RoundTrip(write, read func(*flat.Image)) {
	c.t.Helper()
	var image bytes.Buffer
	if err := flat.WriteImage(&image, write); err != nil {
		c.t.Fatal(err)
	}
	if err := flat.ReadImage(&image, read); err != nil {
		c.t.Fatal(err)
	}
}

// Same fails unless two pointers lead to equal structures that share no memory.
func (c *Checker) Same(original, restored any) {
	c.t.Helper()
	w := walk{c, map[place]uintptr{}}
	if fault := w.compare(reflect.ValueOf(original), reflect.ValueOf(restored)); fault != "" {
		c.t.Fatalf("after a round trip, %T%s: carry it in image.go, or list it as derived", original, fault)
	}
}

type place struct {
	address uintptr
	of      reflect.Type
}

type walk struct {
	*Checker
	twins map[place]uintptr
}

const (
	differs = " differs"
	shared  = " was copied as an address"
)

// compare returns the path to the first difference, or "".
func (w walk) compare(a, b reflect.Value) string {
	if a.IsValid() != b.IsValid() || a.IsValid() && a.Type() != b.Type() {
		return differs
	}
	switch a.Kind() {
	case reflect.Invalid:
		return ""
	case reflect.Pointer:
		return w.pointers(a, b)
	case reflect.Interface:
		return w.compare(a.Elem(), b.Elem())
	case reflect.Struct:
		return w.structs(a, b)
	case reflect.Slice, reflect.Array, reflect.Map:
		return w.collections(a, b)
	default:
		if !a.Comparable() || !a.Equal(b) {
			return differs
		}
		return ""
	}
}

func (w walk) pointers(a, b reflect.Value) string {
	at := place{a.Pointer(), a.Type()}
	switch twin, seen := w.twins[at]; {
	case seen && twin == b.Pointer():
		return ""
	case seen:
		return differs
	case !a.IsNil() && a.Pointer() == b.Pointer():
		return shared
	}
	w.twins[at] = b.Pointer()
	return w.compare(a.Elem(), b.Elem())
}

func (w walk) structs(a, b reflect.Value) string {
	for i := range a.NumField() {
		field, value := a.Type().Field(i), a.Field(i)
		name := a.Type().String() + "." + field.Name
		if field.Name == "_" || field.Type.PkgPath() == "sync" || slices.Contains(w.derived, name) {
			continue
		}
		empty := value.IsZero() || (value.Kind() == reflect.Slice || value.Kind() == reflect.Map) && value.Len() == 0
		w.filled[name] = w.filled[name] || !empty
		if fault := w.compare(value, b.Field(i)); fault != "" {
			return "." + field.Name + fault
		}
	}
	return ""
}

func (w walk) collections(a, b reflect.Value) string {
	switch {
	case a.Len() != b.Len():
		return differs
	case a.Kind() != reflect.Array && a.Len() > 0 && a.Pointer() == b.Pointer():
		return shared
	}
	for key, item := range a.Seq2() {
		var twin reflect.Value
		if a.Kind() == reflect.Map {
			twin = b.MapIndex(key)
		} else {
			twin = b.Index(int(key.Int()))
		}
		if fault := w.compare(item, twin); fault != "" {
			return fmt.Sprintf("[%v]%s", key, fault)
		}
	}
	return ""
}
