package dataset

import (
	"encoding/json/jsontext"
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"

	"github.com/cuspsearch/cusp/engine/document"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/index"
	"github.com/cuspsearch/cusp/engine/schema"
)

// Documents is a file of documents, ready to be written to an index.
type Documents struct {
	Index   *schema.Index // the one given, or the inferred one
	Actions []document.Action
	Total   int // rows in the whole file, sampled or not
	Loaded  int // good rows, less those that a later row with the same key replaces

	Rejected      []Rejection // in order; at most MaxRejections
	RejectedCount int
	Notes         []string // what was assumed or left out

	rows    []int            // of Actions
	preview []jsontext.Value // the first of Actions
	options Options
}

// Rejection is a row that was not loaded.
type Rejection struct {
	Row     int    `json:"row"` // the line, or the position from 1 in a JSON array
	Message string `json:"message"`
}

// MaxRejections is the most rejected rows that are listed.
const MaxRejections = 1000

const previewRows = 10

// ReadDocuments reads documents from JSON, JSON Lines, CSV or TSV. It holds no more of the file
// than the sample. Bad rows are left out and listed; it is an error if no row is good.
func ReadDocuments(r io.Reader, o Options) (*Documents, error) {
	f, err := open(r, o)
	if err != nil {
		return nil, err
	}
	// Documents may well look like requests or log rows, so the caller's word counts.
	if f.script || f.kind == KindIndex {
		return nil, f.wrongKind(KindDocuments)
	}
	return f.documents()
}

func (f *file) documents() (*Documents, error) {
	rows, err := f.sample()
	if err != nil {
		return nil, err
	}
	rows = f.dropTotals(rows)
	d := &Documents{Total: f.count, options: f.Options}
	if d.Total == 1 && f.Index == nil && f.header == nil {
		f.note("The file is taken as a single document")
	} else if len(rows) < d.Total {
		f.note("This is a sample of %d rows, drawn evenly from %d", len(rows), d.Total)
	}
	rows = slices.DeleteFunc(rows, func(r record) bool {
		if r.problem != "" {
			d.reject(r.row, r.problem)
		}
		return r.problem != ""
	})
	if len(rows) > 0 {
		if err := f.convert(d, rows); err != nil {
			return nil, err
		}
	}
	switch d.sortRejections(); {
	case d.Total == 0:
		return nil, fault.Invalid("The file holds no documents.")
	case len(d.Actions) == 0:
		return nil, fault.Invalid("No row of the file can be loaded. Row %d: %s", d.Rejected[0].Row, d.Rejected[0].Message)
	}
	f.review(d)
	d.Notes = f.sentences("row")
	return d, nil
}

// sample reads the whole file and keeps each record with the same chance, in the file's order.
func (f *file) sample() (rows []record, err error) {
	random := rand.New(rand.NewPCG(1, 2))
	err = f.each(func(r record) error {
		if f.Sample <= 0 || len(rows) < f.Sample {
			rows = append(rows, r)
		} else if at := random.Uint64N(uint64(r.ordinal)); at < uint64(f.Sample) {
			rows[at] = r
		}
		return nil
	})
	if len(rows) < f.count {
		// Package slices would add a copy of its sort to cusp.wasm for each type.
		sort.Slice(rows, func(i, j int) bool { return rows[i].ordinal < rows[j].ordinal })
	}
	return rows, err
}

// A converter turns records into actions.
type converter struct {
	*fitter
	columns *binding // of a table
	parser  parser   // for whole documents, as the fitter's is for their cells
	json    []byte   // of the last document
	scratch []byte
}

func (f *file) newConverter(rows []record) (c *converter, err error) {
	c = new(converter)
	paths := f.header
	if f.Index != nil {
		c.fitter = newFitter(f.Index, f.style, &f.notes)
	} else if c.fitter, paths, err = f.infer(rows); err != nil {
		return nil, err
	}
	if f.header != nil {
		c.columns, err = f.bind(c.fitter, paths, rows)
	}
	return c, err
}

func (f *file) convert(d *Documents, rows []record) error {
	c, err := f.newConverter(rows)
	if err != nil {
		return err
	}
	d.Index, d.Actions = c.def, make([]document.Action, 0, len(rows))
	for i, r := range rows {
		if err := f.step("converting", i, len(rows)); err != nil {
			return err
		}
		rows[i] = record{} // so that the file is not held twice
		action, problem := c.action(r)
		if problem != "" {
			d.reject(r.row, problem)
			continue
		}
		d.Actions, d.rows = append(d.Actions, action), append(d.rows, r.row)
		if len(d.preview) < previewRows {
			d.preview = append(d.preview, slices.Clone(c.json))
		}
	}
	return nil
}

func (c *converter) action(r record) (_ document.Action, problem string) {
	c.row, c.problem = r.row, ""
	if c.columns != nil {
		c.scratch = c.columns.object(c.scratch[:0], nil, r.cells)
	} else {
		// Most documents are already as Azure takes them.
		if action, err := document.Parse(c.def, r.json, nil); err == nil {
			c.json = r.json
			return action, reason(action, nil)
		}
		n, err := c.parser.parse(r.json)
		if err != nil {
			return document.Action{}, fmt.Sprintf("%v See line %d.", err, lineOf(err, r.line, r.json))
		} else if n.kind != object {
			return document.Action{}, "A document must be a JSON object."
		}
		c.scratch = c.object(c.scratch[:0], nil, n)
	}
	if c.problem != "" {
		return document.Action{}, c.problem
	}
	c.addKey(r)
	c.json = c.scratch
	action, err := document.Parse(c.def, c.json, nil)
	return action, reason(action, err)
}

// addKey makes a key for an index that needs one made. The hash keeps a second file from
// replacing the documents of the first.
func (c *converter) addKey(r record) {
	if c.def.Key.Name != madeKey || strings.Contains(string(c.scratch), `"`+madeKey+`":`) {
		return
	}
	hash := fnv.New32a()
	_, _ = hash.Write(c.scratch) // it never fails
	c.scratch = fmt.Appendf(appendName(c.scratch[:len(c.scratch)-1], madeKey), `"%d-%08x"}`, r.ordinal, hash.Sum32())
}

// reason words why a document was refused, without what is only true of a request; "" if it was not.
func reason(action document.Action, err error) string {
	if err == nil && action.Err == nil {
		return ""
	} else if err == nil {
		err = action.Err
	}
	message := err.Error()
	for _, prefix := range [...]string{"The request is invalid. Details: ", "parameters : ", "actions : 0: "} {
		message = strings.TrimPrefix(message, prefix)
	}
	return message
}

// review notes repeated keys, and fields that no document fills.
func (f *file) review(d *Documents) {
	d.Loaded = len(d.Actions)
	firstRow := make(map[string]int, len(d.Actions))
	empty := slices.Clone(d.Index.Fields)
	var repeat string
	for i, action := range d.Actions {
		if first, seen := firstRow[action.Key]; !seen {
			firstRow[action.Key] = d.rows[i]
		} else if action.Kind != document.Delete {
			d.Loaded--
			if repeat == "" {
				repeat = fmt.Sprintf("Some keys are repeated, such as '%.100s' of row %d. As in Azure, the later row wins", action.Key, first)
			}
			f.noteRow(d.rows[i], repeat)
		}
		empty = slices.DeleteFunc(empty, func(field *schema.Field) bool { return action.Doc.Row.Get(field) != nil })
	}
	var names []string
	for _, field := range empty {
		if field.Vector == nil {
			names = append(names, field.Name)
		} else {
			f.note("No document has the vector '%s', so searches of it find nothing. An export leaves out fields that are not retrievable", field.Name)
		}
	}
	if len(names) > 0 {
		f.note("No document has a value for %s", quoteNames(names))
	}
}

func (d *Documents) reject(row int, message string) {
	d.RejectedCount++
	if d.Rejected = append(d.Rejected, Rejection{row, message}); len(d.Rejected) > 2*MaxRejections {
		d.sortRejections()
	}
}

func (d *Documents) sortRejections() {
	sort.Slice(d.Rejected, func(i, j int) bool { return d.Rejected[i].Row < d.Rejected[j].Row })
	d.Rejected = d.Rejected[:min(len(d.Rejected), MaxRejections)]
}

// Fill writes the documents to ix, which must have been made from d.Index, and adds the rows that
// it refuses to Rejected. After an error, ix holds only some of them.
func (d *Documents) Fill(ix *index.Index) error {
	// Small batches, because one cannot be canceled once it has begun.
	const batch = 256
	for done := 0; done < len(d.Actions); done += batch {
		err := d.options.report("indexing", done, len(d.Actions))
		if err != nil {
			return err
		}
		actions := d.Actions[done:min(done+batch, len(d.Actions))]
		outcomes, err := ix.Write(index.Batch{Context: d.options.ctx, Actions: actions, Progress: d.progress(done)}, nil)
		if err != nil {
			return err
		}
		d.record(done, outcomes)
	}
	return d.options.report("indexing", len(d.Actions), len(d.Actions))
}

// progress reports from inside a batch that starts at an action, when it is too late to stop.
func (d *Documents) progress(start int) func(done, total int) {
	return func(done, _ int) { _ = d.options.report("indexing", start+done, len(d.Actions)) }
}

// record takes in the outcomes of a batch that starts at an action.
func (d *Documents) record(start int, outcomes []index.Outcome) {
	for i, outcome := range outcomes {
		if outcome.Err != nil {
			d.Loaded = max(0, d.Loaded-1)
			d.reject(d.rows[start+i], outcome.Err.Message)
		}
	}
	d.sortRejections()
}
