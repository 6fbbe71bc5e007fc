//go:build unix

package worker

import (
	"errors"
	"slices"
	"sync"
	"time"
)

type load struct {
	Clients int     `json:"clients"`
	Time    float64 `json:"time"`
	Write   bool    `json:"write"`
}

// crowd has each client send its next request as soon as it has an answer. Client c takes every
// query or document whose place is c, counting in rounds of all the clients.
func (w *worker) crowd(l load) (any, error) {
	hits := make([][]Doc, len(w.queries))
	count, due := len(w.queries), len(w.queries) // every query is answered, however short the time
	request := func(i int) (err error) {
		hits[i], err = w.engine.Search(w.queries[i])
		return err
	}
	if l.Write {
		count, due = len(w.docs), 0
		request = func(i int) error { return w.engine.Build(w.docs[i : i+1]) }
	}
	waits, errs := make([][]time.Duration, l.Clients), make([]error, l.Clients)
	var clients sync.WaitGroup
	started := time.Now()
	for c := range min(l.Clients, count) {
		clients.Go(func() {
			for i := c; errs[c] == nil; i += l.Clients {
				if milliseconds(time.Since(started)) >= l.Time && len(waits[c])*l.Clients >= due {
					return
				}
				if i >= count {
					i = c
				}
				sent := time.Now()
				errs[c] = request(i)
				waits[c] = append(waits[c], time.Since(sent))
			}
		})
	}
	clients.Wait()
	elapsed := time.Since(started)
	all := slices.Concat(waits...)
	slices.Sort(all)
	return map[string]any{
		"perSecond": float64(len(all)) / elapsed.Seconds(),
		"p99":       milliseconds(all[len(all)*99/100]),
		"answers":   answers(hits),
	}, errors.Join(errs...)
}
