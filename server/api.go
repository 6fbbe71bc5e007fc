package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/cuspsearch/cusp/engine/fault"
	"github.com/cuspsearch/cusp/engine/rest"
	"github.com/cuspsearch/cusp/server/memory"
	"github.com/cuspsearch/cusp/server/outbound"
)

// maxDrain is how much of a body that is too large is read and thrown away. Most clients see an
// answer only after they have sent everything, and SDKs rely on the 413 to split a batch.
const maxDrain = 256 << 20

func (h *Handler) serveAPI(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), workTimeout)
	defer cancel()
	identify(w.Header(), r.Header)
	req := engineRequest(r)
	share := h.Memory.Share()
	defer share.Release()
	err := h.admit(ctx, w, r, req)
	if err == nil && r.ContentLength != 0 {
		req.Body, err = h.readBody(ctx, r, req, share)
	}
	if err == nil {
		err = share.Turn(ctx)
	}
	if err != nil {
		write(w, rest.Failure(err))
		return
	}
	if r.URL.Path == "/metrics" && r.Method == http.MethodGet {
		h.serveMetrics(w, r)
		return
	}
	// Left in place, the deadline for reading the body would cancel a long request when it passed.
	_ = http.NewResponseController(w).SetReadDeadline(time.Time{})
	began := time.Now()
	response := h.Engine.Do(ctx, req)
	w.Header().Set("Elapsed-Time", strconv.FormatInt(time.Since(began).Milliseconds(), 10))
	write(w, response)
}

// identify sets the headers by which Azure's clients trace a request. They differ each time, so the engine has none.
func identify(answer, asked http.Header) {
	var id [16]byte
	_, _ = rand.Read(id[:]) // it never fails
	digits := hex.EncodeToString(id[:])
	answer.Set("Request-Id", digits[:8]+"-"+digits[8:12]+"-"+digits[12:16]+"-"+digits[16:20]+"-"+digits[20:])
	answer.Set("Odata-Version", "4.0")
	if own := cmp.Or(asked.Get("Client-Request-Id"), asked.Get("X-Ms-Client-Request-Id")); own != "" {
		answer.Set("Client-Request-Id", own)
		answer.Set("X-Ms-Client-Request-Id", own)
	}
}

// engineRequest leaves the key out, so that nothing the engine records can hold it.
func engineRequest(r *http.Request) rest.Request {
	header := outbound.Header(r.Header)
	delete(header, "api-key")
	delete(header, "authorization")
	header["host"], header["x-forwarded-proto"] = r.Host, scheme(r)
	path := r.RequestURI
	if !strings.HasPrefix(path, "/") {
		path = r.URL.RequestURI()
	}
	path, _ = cutKey(path)
	return rest.Request{Method: r.Method, Path: path, Header: header}
}

// admit checks the origin and the key, before any of the body is read.
func (h *Handler) admit(ctx context.Context, w http.ResponseWriter, r *http.Request, req rest.Request) error {
	if foreignOrigin(r) {
		if rules, err := h.access(ctx, req); err != nil || !rules.Origin {
			return originRefusal()
		}
		if r.Method == http.MethodOptions && r.ContentLength == 0 {
			return nil // browsers send no key with a preflight
		}
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin")) // so that the page can read a refusal too
	}
	who, err := h.authenticate(r)
	if who != reader {
		return err
	}
	return h.admitReader(ctx, req)
}

// target is a request's method and whole path, which alone decide whether a query key may make it.
type target struct{ method, path string }

func (h *Handler) admitReader(ctx context.Context, req rest.Request) error {
	asked := target{req.Method, req.Path}
	if last := h.lastQuery.Load(); last != nil && *last == asked {
		return nil // asking the engine costs as much as a small search
	}
	rules, err := h.access(ctx, req)
	if err != nil {
		return err
	}
	if !rules.QueryKey {
		return fault.New(http.StatusForbidden, "", "A query key can only query an index's documents. This request needs the admin key.")
	}
	h.lastQuery.Store(new(asked))
	return nil
}

// access is the engine's rules for a request.
type access struct {
	QueryKey  bool `json:"queryKey"`
	BodyLimit int  `json:"bodyLimit"`
	Origin    bool `json:"origin"` // an index's corsOptions open the route to the request's origin
}

// access asks through a route, so that it works with either engine.
func (h *Handler) access(ctx context.Context, req rest.Request) (access, error) {
	question, err := rest.Marshal(0, map[string]any{"method": req.Method, "path": req.Path, "header": req.Header})
	if err != nil {
		return access{}, err
	}
	answer := h.Engine.Do(ctx, rest.Request{Method: http.MethodPost, Path: "/cusp/access", Body: question.Body})
	if answer.Status != http.StatusOK {
		return access{}, errors.New(string(answer.Body))
	}
	var rules access
	err = json.Unmarshal(answer.Body, &rules)
	return rules, err
}

func (h *Handler) readBody(ctx context.Context, r *http.Request, req rest.Request, share *memory.Share) ([]byte, error) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, fault.New(http.StatusUnsupportedMediaType, "", "The Content-Encoding '%s' is not supported: send the body as it is.", encoding)
	}
	limit := rest.MaxBody
	if r.ContentLength < 0 || r.ContentLength > rest.MaxBody {
		rules, err := h.access(ctx, req)
		if err != nil {
			return nil, err
		}
		limit = rules.BodyLimit
	}
	var refusal error
	if r.ContentLength <= int64(limit) {
		var body []byte
		if body, refusal = share.Read(ctx, r.Body, r.ContentLength, limit); refusal == nil && len(body) <= limit {
			return body, nil
		}
	}
	// A client that waits for "100 Continue" has sent nothing yet.
	if r.ContentLength <= maxDrain && r.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, r.Body, maxDrain)
	}
	if refusal != nil {
		return nil, refusal
	}
	return nil, rest.TooLarge(limit)
}
