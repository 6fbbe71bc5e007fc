package host

import (
	"errors"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/engine/store/storetest"
)

func TestTheModuleReopensFromItsOwnImagesOnly(t *testing.T) {
	images := new(storetest.Images)
	o := Options{Store: new(store.Memory), Images: images}
	save, search := rest.Request{Method: "POST", Path: "/cusp/cache/save?all=true"}, request("POST", "/indexes/notes/docs/search", `{"search":"moss","top":3,"count":true}`)
	s := notes(t, o)
	expect(t, s, upload(0, 500, 1500), 200)
	want := expect(t, s, search, 200)
	images.During = func() error { return errors.New("no space left on device") }
	if got := expect(t, s, save, 503); !strings.Contains(got, "no space") || len(images.List()) > 0 {
		t.Errorf("got %s, and images of %v", got, images.List())
	}

	// Only an index that was rebuilt has anything new to save.
	rebuilt := false
	images.During = func() error {
		rebuilt = true
		return nil
	}
	reopen := func(wantRebuilt bool) {
		t.Helper()
		s, rebuilt = start(t, o), false
		expect(t, s, save, 204)
		if got := expect(t, s, search, 200); got != want || rebuilt != wantRebuilt {
			t.Errorf("rebuilt: %v, want %v; the answer is %.200s", rebuilt, wantRebuilt, got)
		}
	}
	reopen(true)
	reopen(false)
	images.Bytes("notes")[0]++
	reopen(true)
	images.Set("notes", images.Bytes("notes")[:partSize])
	reopen(true)

	native, err := engine.New(t.Context(), engine.Options{Store: o.Store, Images: images})
	if rebuilt = false; err != nil || native.Do(t.Context(), save).Status != 204 || !rebuilt {
		t.Errorf("the native engine took the module's image (%v)", err)
	}
	reopen(true)
	if expect(t, s, request("DELETE", "/indexes/notes", ""), 204); len(images.List()) > 0 {
		t.Error("the image outlives its index")
	}
}
