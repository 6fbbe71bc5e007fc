//go:build wasip1

package main

import (
	"context"
	"encoding/json/v2"
	"errors"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine"
	"github.com/cuspsearch/cusp/engine/api"
	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/wasm/abi"
)

// timeSlice is how long a request runs before its next progress report lets others in.
const timeSlice = 10 * time.Millisecond

var (
	service *engine.Service
	tasks   = map[uint32]*task{}
	idle    []*task

	// resumed is when the host last let any request go on, so that a run of short ones also lets others in.
	resumed time.Time
)

// A task is a goroutine that answers one request after another. Keeping it spares each request
// the cost of growing a stack and of making a context.
type task struct {
	frames chan abi.Frame
	resume chan struct{}
	id     uint32
	ctx    context.Context
	cancel context.CancelCauseFunc

	method     string
	unwatched  bool
	stage      string
	heapBefore int64 // at the request's first progress report
}

func begin(frame abi.Frame) {
	if len(idle) == 0 {
		t := &task{frames: make(chan abi.Frame, 1), resume: make(chan struct{}, 1)}
		idle = append(idle, t)
		go t.serve()
	}
	t := idle[len(idle)-1]
	idle = idle[:len(idle)-1]
	t.frames <- frame
}

func (t *task) serve() {
	for {
		t.run(<-t.frames)
		idle = append(idle, t)
	}
}

func (t *task) run(frame abi.Frame) {
	if t.ctx == nil || t.ctx.Err() != nil {
		t.ctx, t.cancel = context.WithCancelCause(background)
	}
	t.id, t.stage, t.heapBefore = frame.ID, "", 0
	tasks[t.id] = t
	response := t.answer(t.ctx, frame)
	if response.Status >= 400 && errors.Is(context.Cause(t.ctx), errQuota) {
		response = abi.OutOfMemory()
	}
	delete(tasks, t.id)
	send(abi.FromResponse(t.id, response))
}

func (t *task) answer(ctx context.Context, frame abi.Frame) (response rest.Response) {
	// A panic that escaped would stop the module, and every index with it.
	defer func() {
		if cause := recover(); cause != nil {
			response = rest.Failure(fault.New(500, "InternalServerError", "cusp.wasm failed on this request: %v", cause))
		}
	}()
	switch frame.Kind {
	case abi.Start:
		return start(ctx, frame.Body)
	case abi.Scenario:
		return runScenario(ctx, frame.Body)
	}
	req := requestOf(&frame)
	if !heap.canRun(req) {
		return abi.OutOfMemory()
	}
	t.method, t.unwatched, req.Progress = req.Method, frame.Number&abi.Unwatched != 0, t.report
	return service.Do(ctx, req)
}

// report parks the request until the host resumes it: once per time slice and, if it is watched,
// at each stage's first and last report.
func (t *task) report(progress rest.Progress) {
	if t.heapBefore == 0 {
		t.heapBefore = read(heap.objects)
	}
	due := time.Since(resumed) >= timeSlice
	if !due && progress.Stage == t.stage && progress.Done != progress.Total {
		return
	}
	t.stage = progress.Stage
	// A full service must still be able to export a snapshot.
	limit := heap.quota
	if t.method == "GET" {
		limit = hardLimit
	}
	if !heap.canGoOn(t.heapBefore, limit) {
		t.cancel(errQuota)
	}
	if t.unwatched && !due {
		return
	}
	send(abi.FromProgress(t.id, progress))
	<-t.resume
	resumed = time.Now()
}

func start(ctx context.Context, body []byte) rest.Response {
	var settings abi.Settings
	if err := json.Unmarshal(body, &settings, json.RejectUnknownMembers(true)); err != nil {
		return rest.Failure(rest.BadJSON(err))
	}
	if err := heap.setQuota(settings.MemoryQuota); err != nil {
		return rest.Failure(err)
	}
	options := engine.Options{
		Clock:   wallClock,
		Shards:  settings.Shards,
		Tier:    settings.Tier,
		Profile: []byte(settings.Profile),
		Models:  settings.Models,
	}
	if settings.Store {
		options.Store, options.VolatileStore = hostStore{}, settings.Volatile
	}
	if settings.Journal {
		options.Store = journaledStore{}
	}
	if settings.Cache && build() != "" {
		options.Images = hostImages{}
	}
	if settings.Images {
		options.Build = build()
	}
	if settings.Outbound {
		options.Outbound = hostSender{}
	} else if settings.Models.URL != "" {
		options.Outbound = hostSender{only: settings.Models.URL + "/"}
	}
	if settings.Sources {
		options.Sources = hostSources{}
	}
	if settings.Cracker {
		options.Cracker = hostSources{}
	}
	if settings.Wait {
		options.Wait = hostWait
	}
	var err error
	if service, err = engine.New(ctx, options); err != nil {
		return rest.Failure(err)
	}
	quick.enabled = options.Store == nil && options.Outbound == nil
	return rest.Empty(204)
}

//go:wasmimport wasi_snapshot_preview1 clock_time_get
//go:noescape
func clockTimeGet(clock uint32, precision uint64, nanoseconds *int64) uint32

// wallClock asks the host once. time.Now would also ask for the monotonic clock, but the wall clock alone decides durations.
func wallClock() time.Time {
	const realtime = 0
	var nanoseconds int64
	clockTimeGet(realtime, 0, &nanoseconds) // it fails only for an unknown clock
	return time.Unix(0, nanoseconds).UTC()
}

func requestOf(frame *abi.Frame) rest.Request {
	req := frame.Request()
	if frame.Number&abi.AddVersion != 0 {
		req.Path = withVersion(req.Path)
	}
	return req
}

func withVersion(path string) string {
	_, query, hasQuery := strings.Cut(path, "?")
	if !hasQuery {
		return path + "?api-version=" + api.NewestVersion
	}
	for pair := range strings.SplitSeq(query, "&") {
		if name, _, _ := strings.Cut(pair, "="); strings.EqualFold(name, "api-version") {
			return path
		}
	}
	return path + "&api-version=" + api.NewestVersion
}
