package server

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/cmd/hashloomd/internal/store"
)

const requestTimeout = 15 * time.Second

// A call is a request with what its path names.
type call struct {
	*http.Request
	ctx         context.Context // ends with the request, its time or the session
	session     *store.Session
	table, name string
}

// A handler writes nothing if it returns an error.
type handler func(http.ResponseWriter, call) error

// reply makes a handler that answers in JSON.
func reply[Out any](answer func(call) (Out, error)) handler {
	return func(w http.ResponseWriter, c call) error {
		out, err := answer(c)
		if err == nil {
			err = context.Cause(c.session.Context())
		}
		if err == nil {
			writeJSON(w, http.StatusOK, out)
		}
		return err
	}
}

// accept is reply for a request with a JSON body, whatever type it claims: curl
// calls it a form. An empty body counts as {}.
func accept[In, Out any](answer func(call, In) (Out, error)) handler {
	return func(w http.ResponseWriter, c call) error {
		var in In
		decoder := json.NewDecoder(http.MaxBytesReader(w, c.Body, api.MaxBodyBytes))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&in)
		if err == nil {
			if _, err = decoder.Token(); err == nil {
				err = errors.New("there is more after the first value")
			}
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return api.Errorf(http.StatusRequestEntityTooLarge, "the body is above the limit of %d bytes", api.MaxBodyBytes)
		}
		if !errors.Is(err, io.EOF) {
			return api.Errorf(http.StatusBadRequest, "reading the body as JSON: %.200s", strings.TrimPrefix(err.Error(), "json: "))
		}
		return reply(func(c call) (Out, error) { return answer(c, in) })(w, c)
	}
}

func writeJSON[T any](w http.ResponseWriter, status int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // the client has gone
}

// writeError takes any error that is not a refusal for a failure of the store.
func writeError(w http.ResponseWriter, err error) (status int) {
	failure, ok := errors.AsType[*api.Error](err)
	if !ok {
		failure = &api.Error{Status: http.StatusServiceUnavailable, Message: "the store did not answer: " + err.Error()}
	}
	writeJSON(w, failure.Status, failure)
	return failure.Status
}

// catchUp reaches the position that the query gives, and reports whether the store
// was reset since.
func (c call) catchUp() (reset bool, err error) {
	query := c.URL.Query()
	seen := store.Position{Store: query.Get("store")}
	if text := query.Get("version"); text != "" {
		if seen.Version, err = strconv.ParseUint(text, 10, 63); err != nil {
			return false, api.Errorf(http.StatusBadRequest, "the version %.40q is not a whole number", text)
		}
	}
	if text := query.Get("digest"); text != "" {
		seen.Digest = new(api.Digest)
		if err := seen.Digest.UnmarshalText([]byte(text)); err != nil {
			return false, api.Invalid(err)
		}
	}
	return c.session.CatchUp(c.ctx, c.table, seen)
}
