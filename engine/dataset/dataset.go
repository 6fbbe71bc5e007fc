// Package dataset reads the files that users already have: index definitions, documents and
// workloads. It tells them apart by their contents, and reads each as a stream.
//
// A file is first cut into records, which are JSON values or rows of a table. Documents are then
// sampled, given an inferred index if they have none, and fitted to the index's fields.
package dataset

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Options says how to read a file. The zero value works.
type Options struct {
	Name string // of the file; it hints at the format, and names an inferred index

	Index     *schema.Index // that the documents are for; nil infers one
	IndexName string        // for an inferred index, or in place of a definition's own name
	Sample    int           // keeps this many documents, drawn evenly and always the same; zero keeps all

	Dates   string // "dmy" or "mdy", for dates such as 01/02/2024
	Decimal string // "point" or "comma", for numbers such as 1,234

	// Progress, if set, is told of the stages "reading" (in bytes), "inferring", "converting" and
	// "indexing" (in documents). An error from it ends the work.
	Progress func(stage string, done, total int) error
	Size     int // of the file in bytes, as the total of "reading"; zero if unknown

	ctx context.Context // of the request that sent the file, if any
}

// progressEvery is how many documents pass between reports.
const progressEvery = 64

func (o *Options) report(stage string, done, total int) error {
	if o.Progress == nil {
		return nil
	}
	return o.Progress(stage, done, total)
}

// step reports on every so many documents.
func (o *Options) step(stage string, done, total int) error {
	if done%progressEvery != 0 {
		return nil
	}
	return o.report(stage, done, total)
}

// Kind is what a file holds.
type Kind string

// The kinds of file.
const (
	KindIndex     Kind = "index"
	KindDocuments Kind = "documents"
	KindWorkload  Kind = "workload"
)

// A record is one JSON value or one row of a table.
type record struct {
	row     int // as users count: the line, or the position in a JSON array
	line    int
	ordinal int // among the file's records, from 1
	json    []byte
	cells   []string
	problem string // why it cannot be read, though the rest of the file can
}

// Limits on reading.
const (
	headSize  = 1 << 20  // what the format is judged by
	maxRecord = 64 << 20 // one document, line or HAR entry
)

// A file is an open file whose format is known.
type file struct {
	Options
	notes
	style  style
	in     *bufio.Reader
	kind   Kind
	script bool     // it is a .http file, which has no records
	header []string // of a table

	source func() (record, error) // gives io.EOF at the end
	ahead  []record               // read to judge the file, and not yet handed out
	count  int
}

func open(r io.Reader, o Options) (_ *file, err error) {
	f := &file{Options: o}
	if f.style, err = styleOf(o); err != nil {
		return nil, err
	}
	text := transform.NewReader(&meteredReader{r: r, o: &f.Options}, unicode.BOMOverride(transform.Nop))
	head, err := f.begin(text)
	if at := bytes.IndexAny(head, "\r\n"); err == nil && at >= 0 && head[at] == '\r' && !bytes.Contains(head, []byte("\r\n")) {
		head, err = f.begin(macLines{f.in})
	}
	if err != nil {
		return nil, err
	}
	start := bytes.TrimSpace(head)
	switch suffix := strings.ToLower(path.Ext(o.Name)); {
	case len(start) == 0:
		return nil, fault.Invalid("The file is empty.")
	case bytes.IndexByte(head[:min(len(head), 512)], 0) >= 0:
		return nil, fault.Invalid("The file has NUL characters, so it is not UTF-8 text. Unpack an archive, and save a workbook as CSV UTF-8.")
	case suffix == ".http" || suffix == ".rest" || looksLikeScript(start):
		f.kind, f.script = KindWorkload, true
		return f, nil
	case isCommentedJSON(start):
		line := 1 + bytes.Count(head[:bytes.IndexByte(head, '/')], []byte{'\n'})
		return nil, fault.Invalid("Line %d is a comment, which JSON cannot have. Remove it.", line)
	case looksLikeJSON(start, suffix):
		f.openJSON(head, suffix)
	case suffix == ".json" || suffix == ".har" || start[0] == '<':
		return nil, fault.Invalid("The file is neither JSON nor a table: it starts with '%.20s'.", firstLine(start))
	default:
		if err := f.openTable(head); err != nil {
			return nil, err
		}
	}
	return f, f.classify()
}

// begin reads from text, and returns its start without using it up.
func (f *file) begin(text io.Reader) ([]byte, error) {
	f.in = bufio.NewReaderSize(text, headSize)
	head, err := f.in.Peek(headSize)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return head, err
}

// macLines reads text whose lines end in a bare carriage return, as "CSV (Macintosh)" has them.
type macLines struct{ io.Reader }

func (m macLines) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	copy(p, bytes.ReplaceAll(p[:n], []byte{'\r'}, []byte{'\n'}))
	return n, err
}

func firstLine(text []byte) []byte {
	line, _, _ := bytes.Cut(text, []byte{'\n'})
	return bytes.TrimSpace(line)
}

// classify judges the file by its first readable record.
func (f *file) classify() error {
	const patience = 20
	f.kind = KindDocuments
	if f.header != nil {
		if isLogRow(f.row(record{cells: f.header})) {
			f.kind = KindWorkload
		}
		return nil
	}
	for range patience {
		r, err := f.source()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		f.ahead = append(f.ahead, r)
		first, err := new(parser).parse(r.json)
		switch {
		case err != nil && looksLikeDefinition(r.json), isDefinition(first):
			f.kind = KindIndex
		case err != nil:
			continue
		case isRequest(first) || isHAREntry(first) || isLogRow(first):
			f.kind = KindWorkload
		}
		break
	}
	return nil
}

// each calls visit with every remaining record.
func (f *file) each(visit func(record) error) error {
	for {
		var r record
		var err error
		if len(f.ahead) > 0 {
			r, f.ahead = f.ahead[0], f.ahead[1:]
		} else if r, err = f.source(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if !utf8.Valid(r.json) {
			return notUTF8(r.line, r.json)
		}
		f.count++
		r.ordinal = f.count
		if err := visit(r); err != nil {
			return err
		}
	}
}

// notUTF8 refuses text that starts on the given line and has a byte that is not UTF-8.
func notUTF8(line int, text []byte) error {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r == utf8.RuneError && size == 1 {
			break
		} else if r == '\n' {
			line++
		}
		text = text[size:]
	}
	return fault.Invalid("Line %d is not UTF-8 text. Save the file as UTF-8; Excel calls that CSV UTF-8.", line)
}

func tooLong(line int) error {
	return fault.Invalid("What starts on line %d is longer than %d MB, the most for one document or request.", line, maxRecord>>20)
}

// readLine returns the next line with its ending, or io.EOF. The caller owns it.
func (f *file) readLine(number int) (line []byte, err error) {
	for {
		part, err := f.in.ReadSlice('\n')
		line = append(line, part...)
		switch {
		case len(line) > maxRecord:
			return nil, tooLong(number)
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, io.EOF) && len(line) > 0:
			return line, nil
		default:
			return line, err
		}
	}
}

// A meteredReader reports how much of a file has been read.
type meteredReader struct {
	r              io.Reader
	o              *Options
	done, reported int
}

func (m *meteredReader) Read(p []byte) (int, error) {
	const every = 128 << 10
	if m.done-m.reported >= every {
		m.reported = m.done
		if err := m.o.report("reading", m.done, m.o.Size); err != nil {
			return 0, err
		}
	}
	n, err := m.r.Read(p)
	m.done += n
	return n, err
}

func (f *file) wrongKind(want Kind) error {
	nouns := map[Kind]string{KindIndex: "an index definition", KindDocuments: "documents", KindWorkload: "a workload"}
	return fault.Invalid("The file seems to hold %s, not %s.", nouns[f.kind], nouns[want])
}
