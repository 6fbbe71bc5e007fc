package indexer

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"slices"
	"time"

	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/indexer/quota"
	"github.com/cuspsearch/cusp/engine/indexer/schedule"
	"github.com/cuspsearch/cusp/engine/indexer/skill"
	"github.com/cuspsearch/cusp/engine/meter"
	"github.com/cuspsearch/cusp/engine/rest"
)

func (f *Fleet) routes() []rest.Route {
	action := func(method, action, name string, handle func(*rest.Call, *entry) (rest.Response, error), parameters ...string) rest.Route {
		return rest.Route{
			Method: method, Pattern: "/indexers/{name}/" + action + "|search." + action, Name: "Indexers." + name,
			Operation: meter.Admin, Parameters: parameters, Handle: f.withEntry(handle),
		}
	}
	return append(f.containerRoutes(),
		action("GET", "status", "Status", f.getStatus),
		action("POST", "run", "Run", f.runNow),
		action("POST", "reset", "Reset", f.reset),
		action("POST", "resetdocs", "ResetDocs", f.resetDocs, "overwrite"),
		action("POST", "resync", "Resync", func(*rest.Call, *entry) (rest.Response, error) {
			return rest.Response{}, fault.Unsupported("Cusp does not support resync, as it reads no permissions. Use reset.")
		}),
		rest.Route{
			Method: "POST", Pattern: "/skillsets/{name}/resetskills|search.resetskills", Name: "Skillsets.ResetSkills",
			Operation: meter.Admin, Handle: f.resetSkills,
		},
		rest.Route{Method: "POST", Pattern: "/cusp/tick", Name: "Cusp.Tick", Parameters: []string{"steps", "save"}, Handle: f.tick},
		rest.Route{Method: "GET", Pattern: "/cusp/clock", Name: "Cusp.Clock", Handle: f.clock},
		rest.Route{Method: "POST", Pattern: "/cusp/clock", Name: "Cusp.SetClock", Handle: f.setClock},
	)
}

// withEntry calls a handler with the lock held, and stores what it changes.
func (f *Fleet) withEntry(handle func(*rest.Call, *entry) (rest.Response, error)) rest.Handler {
	return func(c *rest.Call) (rest.Response, error) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.settle(false)
		e := f.entries[c.Param("name")]
		if err := f.checkVersion(c.Version); err != nil {
			return rest.Response{}, err
		} else if e == nil {
			return rest.Response{}, missingIndexer(c.Param("name"))
		}
		response, err := handle(c, e)
		if err != nil || c.Request.Method == "GET" {
			return response, err
		}
		f.touch(e)
		return response, f.flush(c.Context)
	}
}

func (f *Fleet) getStatus(c *rest.Call, e *entry) (rest.Response, error) {
	response, err := rest.Marshal(200, f.status(e))
	return api.Typed(c, "IndexerExecutionInfo", response.Body), err
}

func (f *Fleet) runNow(_ *rest.Call, e *entry) (rest.Response, error) {
	if e.run != nil {
		return rest.Response{}, fault.New(409, "", "Another indexer invocation is currently in progress; concurrent invocations are not allowed.")
	}
	f.request(e)
	f.settle(false)
	return rest.Empty(202), nil
}

// reset is no way to stop a run: one in progress goes on, and the next starts over.
func (f *Fleet) reset(_ *rest.Call, e *entry) (rest.Response, error) {
	e.startOver()
	e.CacheFrom, e.SkillFrom, e.ResetKeys, e.ResetIDs = e.Epoch, nil, nil, nil
	if e.run == nil {
		f.scheduler.Finish(e.slot) // a run that was asked for has not begun, and the caller will ask again
		e.Asked = 0
	}
	result := newResult(f.scheduler.Now().UnixMilli())
	result.end(result.Start, Reset, "")
	e.log(result)
	return rest.Empty(204), nil
}

// readBody decodes a body that may be left out.
func readBody(c *rest.Call, into any) error {
	if len(bytes.TrimSpace(c.Request.Body)) == 0 {
		return nil
	}
	return rest.Unmarshal(c.Request.Body, into, json.RejectUnknownMembers(true))
}

func (f *Fleet) resetDocs(c *rest.Call, e *entry) (rest.Response, error) {
	var body struct {
		Keys      []string `json:"documentKeys"`
		IDs       []string `json:"datasourceDocumentIds"`
		Overwrite bool     `json:"overwrite"`
	}
	overwrite, err := c.Flag("overwrite")
	if err == nil {
		err = readBody(c, &body)
	}
	if err != nil {
		return rest.Response{}, err
	}
	if !overwrite && !body.Overwrite {
		body.Keys, body.IDs = append(body.Keys, e.ResetKeys...), append(body.IDs, e.ResetIDs...)
	}
	slices.Sort(body.Keys)
	slices.Sort(body.IDs)
	e.ResetKeys, e.ResetIDs = slices.Compact(body.Keys), slices.Compact(body.IDs)
	return rest.Empty(204), nil
}

// resetSkills makes the indexers that have a cache run the named skills again, or all of them.
func (f *Fleet) resetSkills(c *rest.Call) (rest.Response, error) {
	var body struct {
		Names []string `json:"skillNames"`
	}
	r := f.service.Catalog().Get(Skillsets, c.Param("name"))
	if r == nil {
		return rest.Response{}, missingSkillset(c.Param("name"))
	} else if err := readBody(c, &body); err != nil {
		return rest.Response{}, err
	}
	for _, name := range body.Names {
		if !slices.ContainsFunc(r.Definition.(*Skillset).Skills, func(s *skill.Skill) bool { return s.Name == name }) {
			return rest.Response{}, fault.Invalid("The skillset '%s' has no skill named '%.100s'.", r.Name, name)
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.settle(false)
	for _, e := range f.entries {
		if e.def.Skillset == r.Name {
			e.resetSkills(body.Names)
			f.touch(e)
		}
	}
	return rest.Empty(204), f.flush(c.Context)
}

// tick does up to so many steps. With save, it does none and stores the state instead.
func (f *Fleet) tick(c *rest.Call) (rest.Response, error) {
	limit, err := c.Count("steps", 1)
	save, flagErr := c.Flag("save")
	if err = cmp.Or(err, flagErr); err == nil && save {
		err = f.Save(c.Context)
	}
	busy, steps := !save, 0
	for err == nil && busy && steps < limit {
		if busy, err = f.Tick(c.Context, c.Request.Progress); busy {
			steps++
		}
	}
	if err != nil {
		return rest.Response{}, err
	}
	return rest.Marshal(200, map[string]any{"busy": busy, "steps": steps})
}

func (f *Fleet) clock(*rest.Call) (rest.Response, error) {
	runtime := f.Runtime()
	return rest.Marshal(200, map[string]any{"now": quota.Format(f.Now().UnixMilli()), "simulated": f.simulated.Load(), "indexersRuntime": runtime})
}

// A clockChange is the body of POST /cusp/clock.
type clockChange struct {
	AdvanceSeconds float64 `json:"advanceSeconds"`

	Simulate bool      `json:"simulate"`
	Running  bool      `json:"running"`
	Now      time.Time `json:"now"`
	Quota    bool      `json:"quota"`
	Slowdown int       `json:"slowdown"`
}

const (
	longestAdvance = 366 * 24 * 60 * 60 // in seconds
	maxSlowdown    = 10000
)

func (f *Fleet) setClock(c *rest.Call) (rest.Response, error) {
	var change clockChange
	err := readBody(c, &change)
	switch {
	case err != nil:
	case change.AdvanceSeconds < 0 || change.AdvanceSeconds > longestAdvance:
		err = fault.Invalid("'advanceSeconds' must be from 0 to %d, which is a year.", longestAdvance)
	case change.Slowdown < 0 || change.Slowdown > maxSlowdown:
		err = fault.Invalid("'slowdown' must be from 1 to %d.", maxSlowdown)
	case !change.Now.IsZero() && (change.Now.Year() < 2000 || change.Now.Year() > 2200):
		err = fault.Invalid("'now' must be in the years 2000 to 2200.")
	case change.Simulate:
		err = f.simulate(change)
	case change != clockChange{AdvanceSeconds: change.AdvanceSeconds}:
		err = fault.Invalid("'running', 'now', 'quota' and 'slowdown' go with \"simulate\": true.")
	}
	if err == nil {
		err = f.Advance(c.Context, time.Duration(change.AdvanceSeconds*float64(time.Second)).Round(time.Millisecond), c.Request.Progress)
	}
	if err != nil {
		return rest.Response{}, err
	}
	return f.clock(c)
}

// simulate puts a new service on a simulated clock. One that has data must never be given a false time.
func (f *Fleet) simulate(change clockChange) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	catalog := f.service.Catalog()
	if f.options.Store != nil && !f.options.Volatile || f.advancing || len(catalog.List(api.Indexes))+len(catalog.List(Indexers)) > 0 {
		return fault.New(400, "OperationNotAllowed", "Only a service that is kept in memory only, and has no index or indexer yet, can be put on a simulated clock.")
	}
	f.follow()
	if change.Now.IsZero() {
		change.Now = f.Now()
	}
	f.instant.Store(change.Now.UnixMilli())
	f.simulated.Store(true)
	f.running = change.Running
	if f.slowdown = max(1, change.Slowdown); change.Quota && f.quotaOf != tierS3HD {
		f.quotaOf = tierServerless
	}
	f.scheduler = schedule.New(f.limits(), f.Now(), quota.Meter{})
	f.books.Clear()
	return nil
}
