// Command zip writes a folder's content to standard output as a ZIP file, so that `make dist` needs no zip program.
package main

import (
	"archive/zip"
	"cmp"
	"log"
	"os"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: zip FOLDER > FILE")
	}
	archive := zip.NewWriter(os.Stdout)
	if err := cmp.Or(archive.AddFS(os.DirFS(os.Args[1])), archive.Close()); err != nil {
		log.Fatal(err)
	}
}
