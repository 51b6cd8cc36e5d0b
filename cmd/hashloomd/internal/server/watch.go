package server

import (
	"net/http"
	"time"
)

// eventTimeout is how long a watcher has to take one event.
const eventTimeout = 30 * time.Second

func (s *server) watch(w http.ResponseWriter, c call) error {
	reset, err := c.catchUp()
	if err != nil {
		return err
	}
	watcher, err := s.hub.Watch(c.session, c.table, reset)
	if err != nil {
		return err
	}
	defer watcher.Close()

	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no") // or nginx holds the events back
	control := http.NewResponseController(w)
	send := func(event []byte) bool {
		if control.SetWriteDeadline(time.Now().Add(eventTimeout)) != nil {
			return false
		}
		_, err := w.Write(event)
		return err == nil && control.Flush() == nil
	}
	gone, ended := c.Context().Done(), c.session.Context().Done()
	for open := true; open; {
		select {
		case event, kept := <-watcher.Events:
			open = kept && send(event)
		case <-gone:
			open = false
		case <-ended:
			open = false
		case <-s.stopping:
			open = false
		}
	}
	return nil
}
