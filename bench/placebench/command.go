package placebench

import (
	"strings"

	"github.com/hashloom/hashloom/bench/harness"
)

func locateCommand(s *harness.Suite) {
	const row = "place locate, 10M keys, 100 nodes"
	if !s.Wants(row) {
		return
	}
	keys := s.File("keys", []byte(strings.Join(harness.RandomKeys(s.Size(10_000_000, 100), 17, 31).Strings, "\n")+"\n"))
	args := []string{"place", "locate", "--nodes", s.File("nodes", []byte(strings.Join(hosts(100, 0), "\n"))), "--keys", keys}
	hashloom := s.Hashloom()
	awk := harness.Peer{Name: "awk", Target: 0.5, Loop: func() harness.Loop { return harness.Process("awk", `{print $0 "\tn"}`, keys) }}
	s.Race(row, func() harness.Loop { return harness.Process(hashloom, args...) }, awk)
	s.Race(row+", one thread", func() harness.Loop { return harness.Process(hashloom, append(args, "--threads=1")...) }, awk)
	s.AtMost(row+", memory", harness.MB, harness.PeakMemory(hashloom, args...), 32e6)
}
