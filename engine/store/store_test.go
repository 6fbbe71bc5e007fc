package store_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/store"
	"github.com/cuspsearch/cusp/engine/store/storetest"
)

var (
	books     = store.Resource{Collection: "indexes", Name: "books", ETag: 300, Definition: []byte(`{"name":"books"}`)}
	documents = []store.Document{
		{JSON: []byte(`{"id":"b","v":{"@cusp.array":0},"w":{"@cusp.array":1}}`), Vectors: [][]float64{{0.5, -32768}, {}}},
		{JSON: []byte(`{"id":"a"}`)},
	}
)

func sample() []byte {
	w := store.NewSnapshotWriter()
	w.Resource(books)
	for _, d := range documents {
		w.Document(d)
	}
	return w.Finish(301)
}

// byHand builds a snapshot from docs/storage.md alone. Each frame is its type and then its record.
func byHand(format uint32, frames ...string) []byte {
	file := binary.LittleEndian.AppendUint32([]byte("\x89CUSP\r\n\x1a\n"), format)
	summed := bytes.Clone(file)
	for _, f := range frames {
		frame := append(binary.LittleEndian.AppendUint32([]byte{f[0]}, uint32(len(f)-1)), f[1:]...)
		summed = append(summed, frame...)
		file = binary.LittleEndian.AppendUint32(append(file, frame...), crc32.ChecksumIEEE(summed))
	}
	return file
}

func TestMemory(t *testing.T) { storetest.Check(t, &store.Memory{}) }

func TestSnapshotIsAsDocumented(t *testing.T) {
	want := byHand(1,
		"R\x07indexes\x05books\xac\x02\x10"+`{"name":"books"}`,
		"D\x36"+string(documents[0].JSON)+"\x08\x00\x00\x00\x3f\x00\x00\x00\xc7\x00",
		"D\x0a"+`{"id":"a"}`,
		"E\xad\x02")
	if got := sample(); !bytes.Equal(got, want) {
		t.Fatalf("got  %q\nwant %q", got, want)
	}
	snapshot, err := store.ReadSnapshot(want)
	if err != nil {
		t.Fatal(err)
	}
	entry := snapshot.Entries[0]
	if snapshot.LastETag != 301 || !reflect.DeepEqual(entry.Resource, books) || entry.Len() != len(documents) {
		t.Fatalf("read %+v", snapshot)
	}
	for i, want := range documents {
		if got, err := entry.Document(i); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("document %d is %v (%v), want %v", i, got, err, want)
		}
	}
}

func TestSnapshotNoticesAnyChangedBitOrCut(t *testing.T) {
	file := sample()
	for i := range file {
		if _, err := store.ReadSnapshot(file[:i]); err == nil {
			t.Errorf("accepted the first %d bytes", i)
		}
		for bit := range 8 {
			changed := bytes.Clone(file)
			changed[i] ^= 1 << bit
			if _, err := store.ReadSnapshot(changed); err == nil {
				t.Errorf("accepted a change to bit %d of byte %d", bit, i)
			}
		}
	}
}

func TestSnapshotRefusals(t *testing.T) {
	for want, file := range map[string][]byte{
		"not a Cusp snapshot":    []byte(`{"value":[]}`),
		"transfer as text":       bytes.ReplaceAll(sample(), []byte("\r\n"), []byte("\n")),
		"has format 2":           byHand(2, "E\x00"),
		"cut short":              byHand(1),
		"something follows":      append(sample(), '\n'),
		"byte 13: a record is m": byHand(1, "D\x02{}", "E\x00"),
		"a record is malformed":  byHand(1, "X", "E\x00"),
	} {
		_, err := store.ReadSnapshot(file)
		if err == nil || fault.From(err).Status != 400 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a 400 with %q", err, want)
		}
	}
	if _, err := store.ReadSnapshot(byHand(1, "cache", "E\x00")); err != nil {
		t.Errorf("a lower-case frame must be passed over: %v", err)
	}
}

func TestLayoutKeepsUploadOrder(t *testing.T) {
	s := &store.Memory{}
	changes := append(store.PutHead(301), store.PutResource(books))
	for _, position := range []uint64{256, 2, 70000, 255} {
		changes = append(changes, store.PutDocument("books", position, documents[0]))
	}
	if err := s.Apply(t.Context(), append(changes, store.DeleteDocument("books", 2))); err != nil {
		t.Fatal(err)
	}
	var positions []uint64
	err := store.ScanDocuments(t.Context(), s, "books", 0, func(place store.Place, _ store.Document) error {
		positions = append(positions, place.Position)
		return nil
	})
	if err != nil || !slices.Equal(positions, []uint64{255, 256, 70000}) {
		t.Errorf("positions are %v (%v)", positions, err)
	}
	if last, err := store.LoadHead(t.Context(), s); last != 301 || err != nil {
		t.Errorf("the last ETag is %d (%v)", last, err)
	}
	if all, err := store.LoadResources(t.Context(), s); err != nil || !reflect.DeepEqual(all, []store.Resource{books}) {
		t.Errorf("resources are %v (%v)", all, err)
	}
}

func TestLayoutRefusesDamageAndNewerFormats(t *testing.T) {
	damaged := store.PutHead(7)[1]
	damaged.Value[0]++
	for want, change := range map[string]store.Change{
		"fails its checksum": damaged,
		"use a newer Cusp":   store.PutSealed("service", "format", []byte{store.Format + 1}),
	} {
		s := &store.Memory{}
		if err := s.Apply(t.Context(), []store.Change{change}); err != nil {
			t.Fatal(err)
		}
		if _, err := store.LoadHead(t.Context(), s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzSnapshot(f *testing.F) {
	f.Add("\x07indexes\x01a\x01\x02{}", "\x10{\"@cusp.array\":0}\x04\x00\x00\x00\x3f")
	f.Fuzz(func(t *testing.T, resource, document string) {
		snapshot, err := store.ReadSnapshot(byHand(1, "R"+resource, "D"+document, "E\x01"))
		if err != nil {
			return
		}
		d, err := snapshot.Entries[0].Document(0)
		if err != nil {
			return
		}
		w := store.NewSnapshotWriter()
		w.Resource(snapshot.Entries[0].Resource)
		w.Document(d)
		again, err := store.ReadSnapshot(w.Finish(1))
		if err != nil || !reflect.DeepEqual(again.Entries[0].Resource, snapshot.Entries[0].Resource) {
			t.Fatalf("what was read does not survive being written: %v", err)
		}
	})
}
