//go:build unix

// Package worker runs a contender in Go for the benchmark's driver, which sends a call on each line
// of standard input. scripts/bench/src/protocol.ts describes the calls and their types.
package worker

import (
	"encoding/binary"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"syscall"
	"time"
)

type worker struct {
	folder  string
	open    func(Setup) (Engine, error)
	setup   Setup
	engine  Engine
	docs    []Doc
	queries []Query
}

// Main answers calls until its input ends. The program's first argument is the folder of the documents.
func Main(open func(Setup) (Engine, error)) {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("This program is a part of make bench, which starts it.")
	}
	w := worker{folder: os.Args[1], open: open}
	calls, replies := jsontext.NewDecoder(os.Stdin), jsontext.NewEncoder(os.Stdout)
	for {
		var call struct {
			Name     string         `json:"name"`
			Argument jsontext.Value `json:"argument"`
		}
		if err := json.UnmarshalDecode(calls, &call); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			log.Fatal(err)
		}
		result, err := w.answer(call.Name, call.Argument)
		if err != nil {
			log.Fatalf("%s: %v", call.Name, err)
		}
		if err := json.MarshalEncode(replies, map[string]any{"result": result, "cpuTime": cpuTime()}); err != nil {
			log.Fatal(err)
		}
	}
}

func (w *worker) answer(name string, argument jsontext.Value) (any, error) {
	switch name {
	case "start":
		return with(argument, w.start)
	case "load":
		return nil, w.load()
	case "pose":
		return nil, json.Unmarshal(argument, &w.queries)
	case "build":
		return w.build()
	case "tune":
		return with(argument, func(s Setup) (any, error) { return nil, w.engine.Tune(s) })
	case "ask":
		return with(argument, w.ask)
	case "crowd":
		return with(argument, w.crowd)
	case "profile":
		return with(argument, profile)
	}
	return nil, errors.New("there is no such call")
}

func with[T any](argument jsontext.Value, call func(T) (any, error)) (any, error) {
	var value T
	if err := json.Unmarshal(argument, &value); err != nil {
		return nil, err
	}
	return call(value)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func cpuTime() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return milliseconds(time.Duration(usage.Utime.Nano() + usage.Stime.Nano()))
}

func (w *worker) start(setup Setup) (_ any, err error) {
	if w.setup = setup; setup.OneThread {
		runtime.GOMAXPROCS(1)
	}
	started := time.Now()
	w.engine, err = w.open(setup)
	return milliseconds(time.Since(started)), err
}

func (w *worker) load() error {
	text, err := os.ReadFile(filepath.Join(w.folder, "docs.json"))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &w.docs); err != nil || w.setup.Dimensions == 0 {
		return err
	}
	data, err := os.ReadFile(filepath.Join(w.folder, "vectors.f32"))
	if err != nil {
		return err
	}
	for i := range w.docs {
		w.docs[i].Vector = make([]float32, w.setup.Dimensions)
		n, err := binary.Decode(data, binary.LittleEndian, w.docs[i].Vector)
		if err != nil {
			return fmt.Errorf("vector %d: %w", i, err)
		}
		data = data[n:]
	}
	return nil
}

func (w *worker) build() (any, error) {
	started := time.Now()
	if err := w.engine.Build(w.docs); err != nil {
		return nil, err
	}
	_, err := w.engine.Search(w.queries[0])
	elapsed := time.Since(started)
	if w.setup.Host != "http" { // a server's client uploads them again
		w.docs = nil
	}
	return milliseconds(elapsed), err
}

func (w *worker) ask(atLeast float64) (_ any, err error) {
	hits := make([][]Doc, len(w.queries))
	started, passes := time.Now(), 0
	for ; passes == 0 || milliseconds(time.Since(started)) < atLeast; passes++ {
		for i, query := range w.queries {
			if hits[i], err = w.engine.Search(query); err != nil {
				return nil, err
			}
		}
	}
	elapsed := time.Since(started)
	return map[string]any{"time": milliseconds(elapsed), "passes": passes, "answers": answers(hits)}, nil
}

func profile(file string) (any, error) {
	if file == "" {
		pprof.StopCPUProfile()
		return nil, nil
	}
	f, err := os.Create(file) // stays open until the program ends
	if err != nil {
		return nil, err
	}
	return nil, pprof.StartCPUProfile(f)
}
