package testenv

import (
	"reflect"
	"strings"
)

// T is what *testing.T and *rapid.T have in common.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// OK ends the test on an error.
func OK(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("unexpected error: %v", err)
	}
}

// Must returns value, or panics on an error. It is for setting a test up.
func Must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// Equal ends the test unless got and want are deeply equal.
func Equal[V any](t T, what string, got, want V) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// ErrorHas ends the test unless there is an error that says all of these things.
func ErrorHas(t T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Fatalf("got error %v, want one that says %q", err, text)
		}
	}
}
