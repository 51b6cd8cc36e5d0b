package stream_test

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"

	"github.com/hashloom/hashloom/internal/stream"
	"github.com/hashloom/hashloom/internal/testenv"
)

func TestFill(t *testing.T) {
	data := testenv.RandomBytes(1, 200_000)
	r := iotest.HalfReader(bytes.NewReader(data))
	got, ended, err := stream.Fill(r, nil, 150_000)
	testenv.OK(t, err)
	testenv.Equal(t, "a full buffer", bytes.Equal(got, data[:150_000]) && !ended, true)

	got, ended, err = stream.Fill(r, got, 1<<30)
	testenv.OK(t, err)
	testenv.Equal(t, "the rest, in a buffer that suits it", bytes.Equal(got, data) && ended && cap(got) < 4<<20, true)

	_, _, err = stream.Fill(iotest.ErrReader(io.ErrUnexpectedEOF), nil, 1)
	testenv.Equal(t, "a cut stream", err, io.ErrUnexpectedEOF)
}
