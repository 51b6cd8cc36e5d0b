package cluster

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/hashloom/hashloom/cluster/api"
	"github.com/hashloom/hashloom/internal/testenv"
	"github.com/hashloom/hashloom/placement"
)

const testTTL = 6

// A story plays a daemon to an inbox, and a router behind it. A letter is a node.
type story struct {
	t     *testing.T
	inbox inbox
	now   time.Time
	table api.Table
}

func newStory(t *testing.T, nodes string) *story {
	s := &story{t: t, now: time.Unix(0, 0)}
	s.snapshot(api.Stamp{Store: "one", Version: 10}, nodes, false)
	s.expectWait(0)
	return s
}

func setting(nodes string) (edit api.Edit) {
	for name := range strings.SplitSeq(nodes, "") {
		edit.Set = append(edit.Set, placement.Node{Name: name, Weight: 1})
	}
	return edit
}

func (s *story) snapshot(stamp api.Stamp, nodes string, reset bool) {
	s.table = api.Table{Stamp: stamp, TTL: testTTL, Reset: reset}.Apply(setting(nodes))
	testenv.OK(s.t, s.inbox.receive(s.now, api.EventSnapshot, testenv.Must(json.Marshal(s.table))))
}

func (s *story) delta(join, leave, expire string) {
	delta := api.Delta{TTL: testTTL, Edit: setting(join), Expired: strings.Split(expire, "")}
	delta.Remove = strings.Split(leave+expire, "")
	s.table = s.table.Apply(delta.Edit)
	s.table.Version++
	delta.Stamp = s.table.Stamp
	testenv.OK(s.t, s.inbox.receive(s.now, api.EventDelta, testenv.Must(json.Marshal(delta))))
}

func (s *story) pass(n int) { s.now = s.now.Add(seconds(n)) }

func (s *story) expectWait(n int) offer {
	s.t.Helper()
	o := s.inbox.offer(s.now)
	if testenv.Equal(s.t, "wait", max(o.wait, 0), seconds(n)); n == 0 {
		s.inbox.adopted(o)
	}
	return o
}

func TestOnlyMassExpiryIsSatOut(t *testing.T) {
	s := newStory(t, "abcdefgh")
	s.delta("", "", "abcd") // half is not over half
	s.expectWait(0)
	s.pass(3)
	s.delta("", "", "e")
	s.expectWait(0)
	s.pass(3)
	s.delta("", "fg", "") // they meant to go
	s.expectWait(0)

	s = newStory(t, "abc")
	s.delta("", "", "ab")
	s.expectWait(testTTL)
	s.pass(2)
	s.delta("", "", "c") // the wait does not start again
	s.delta("a", "", "")
	s.expectWait(testTTL - 2)
	s.pass(testTTL - 2)
	s.expectWait(0)
}

func TestExpiriesOfOneOutageAddUp(t *testing.T) {
	s := newStory(t, "abcde")
	s.delta("", "", "ab")
	s.expectWait(0)
	s.pass(1)
	s.delta("", "", "c")
	s.expectWait(testTTL)
}

func TestTheWaitEndsWhenAllAreBack(t *testing.T) {
	s := newStory(t, "abc")
	s.snapshot(api.Stamp{Store: "one", Version: 20}, "c", false)
	s.expectWait(testTTL)
	s.delta("ab", "", "")
	s.expectWait(0)
	s.delta("d", "", "")
	s.expectWait(0)
}

func TestThoseAlreadyBackCountAsExpired(t *testing.T) {
	s := newStory(t, "abc")
	s.delta("ac", "", "abc")
	s.expectWait(testTTL)
	s.delta("b", "", "")
	s.expectWait(0)
}

func TestSnapshotFromTheMiddleOfASweepIsNotAdopted(t *testing.T) {
	s := newStory(t, "abc")
	s.snapshot(api.Stamp{Store: "one", Version: 11}, "ac", false)
	testenv.Equal(t, "wait", s.inbox.offer(s.now).wait, sweepInterval)
	s.delta("", "", "ac")
	s.expectWait(testTTL)

	s = newStory(t, "abc")
	s.snapshot(api.Stamp{Store: "one", Version: 11}, "ac", false)
	s.pass(1) // no more follow
	s.expectWait(0)
}

func TestResetIsSatOut(t *testing.T) {
	for store, flagged := range map[string]bool{"one": true, "two": false} {
		s := newStory(t, "abc")
		s.snapshot(api.Stamp{Store: store, Version: 2}, "", flagged)
		s.delta("abc", "", "")
		s.expectWait(testTTL)
		s.pass(testTTL)
		testenv.Equal(t, "reset", s.expectWait(0).reset, true)
		s.delta("d", "", "")
		testenv.Equal(t, "reset", s.expectWait(0).reset, false)
	}
}

func TestFaultyEventsChangeNothing(t *testing.T) {
	s := newStory(t, "abc")
	old := s.table
	old.Version--
	testenv.ErrorHas(t, s.inbox.receive(s.now, api.EventSnapshot, testenv.Must(json.Marshal(old))), "version 9 after 10")
	testenv.ErrorHas(t, s.inbox.receive(s.now, api.EventDelta, []byte(`{"version": 11, "digest": "01", "remove": ["a"]}`)), "digest")
	testenv.Equal(t, "table", s.inbox.latest, s.table)
}

func FuzzEvents(f *testing.F) {
	table := api.Table{Stamp: api.Stamp{Store: "s"}}.Apply(setting("ab"))
	snapshot := "event: snapshot\r\ndata: " + string(testenv.Must(json.Marshal(table))) + "\r\n\r\n"
	f.Add(snapshot + ": comment\n\nevent: heartbeat\ndata: {}\n\nevent: delta\ndata: {\"remove\":[\"a\"]}\n\n")
	f.Add(snapshot[:40])
	f.Fuzz(func(t *testing.T, stream string) {
		var b inbox
		_ = readEvents(strings.NewReader(stream), func(event string, data []byte) error { return b.receive(time.Time{}, event, data) })
		_, err := b.latest.Verified()
		testenv.OK(t, err)
	})
}
