package delta

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/hashloom/hashloom/internal/testenv"
)

func TestTheMarkSurvivesHugeCopies(t *testing.T) {
	const far = 5 << 30
	var out bytes.Buffer
	e := newEncoder(&out)
	for i := range uint64(10) {
		e.copy(far+i<<30, 1<<30)
	}
	testenv.OK(t, e.end([16]byte{}))

	p := patcher{delta: bufio.NewReader(bytes.NewReader(out.Bytes()[magicSize:]))}
	first, second := testenv.Must(p.readCommand()), testenv.Must(p.readCommand())
	testenv.Equal(t, "commands", []command{first, second}, []command{{0x54, far, 3 << 30}, {0x54, far + 3<<30, 7 << 30}})
	testenv.Equal(t, "marked", first.widerThanNeeded(), true)
	testenv.Equal(t, "what rdiff could write is marked", second.widerThanNeeded(), false)
}
