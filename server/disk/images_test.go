package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func writeText(text string, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, writeErr := io.WriteString(w, text)
		return errors.Join(writeErr, err)
	}
}

func readText(m *Images, index string) (text string, err error) {
	err = m.Read(index, func(r io.Reader) error {
		b, err := io.ReadAll(r)
		text = string(b)
		return err
	})
	return text, err
}

func TestImagesAreReplacedWholeAndKeptPrivate(t *testing.T) {
	m := open(t, t.TempDir()).Images()
	must(t, m.Write("books", writeText("first", nil)))
	must(t, m.Write("books", writeText("second", nil)))
	must(t, m.Write("../odd", writeText("other", nil)))
	if err := m.Write("books", writeText("third", io.ErrShortWrite)); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	if text, err := readText(m, "books"); text != "second" || err != nil {
		t.Errorf("got %q (%v)", text, err)
	}
	if got := m.List(); !slices.Equal(got, []string{"../odd", "books"}) {
		t.Errorf("the images are %v", got)
	}
	m.Remove("../odd")
	files, err := os.ReadDir(m.dir)
	if err != nil || len(files) != 1 {
		t.Fatalf("the folder has %v (%v)", files, err)
	}
	if info, err := files[0].Info(); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v (%v)", info.Mode(), err)
	}
}

func TestAnotherBuildsImageIsRefused(t *testing.T) {
	m := open(t, t.TempDir()).Images()
	must(t, m.Write("books", writeText("tokens", nil)))
	m.build = func() ([]byte, error) { return make([]byte, 32), nil }
	if _, err := readText(m, "books"); !errors.Is(err, errForeign) {
		t.Errorf("got %v", err)
	}
}

func TestImagesGoWithTheirFile(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir)
	must(t, s.Images().Write("books", writeText("documents", nil)))
	must(t, s.Close())
	must(t, os.Remove(filepath.Join(dir, FileName)))
	if left := open(t, dir).Images().List(); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}
