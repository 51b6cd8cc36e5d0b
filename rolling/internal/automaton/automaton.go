// Package automaton is Aho and Corasick's matcher, whose time is linear whatever
// the patterns and the text. It takes 17 bytes for each distinct prefix of a pattern.
package automaton

import (
	"bytes"
	"slices"
	"strings"
)

const (
	root = 0
	none = -1
)

// An Automaton is an immutable trie of patterns. Nodes are numbered level by
// level, so each one's children lie together.
type Automaton struct {
	nodes    []node
	labels   []byte // the byte that leads to each node
	fromRoot [256]int32
}

type node struct {
	children int32 // the first; the next node's is the end
	fallback int32 // the longest proper suffix that is a node
	match    int32 // the longest suffix that is a pattern, or the root
	pattern  int32 // that ends here, or none
}

// New builds the automaton of those patterns that members lists. They must be
// distinct and not empty.
func New(patterns []string, members []int32) *Automaton {
	sorted := slices.SortedFunc(slices.Values(members), func(a, b int32) int { return strings.Compare(patterns[a], patterns[b]) })
	a := &Automaton{nodes: []node{{pattern: none}}, labels: []byte{0}}
	// For each node of a level, the patterns that go on from it.
	level, parent := [][]int32{sorted}, int32(root)
	var next [][]int32
	for depth := 0; len(level) > 0; depth++ {
		for _, rest := range level {
			a.nodes[parent].children = int32(len(a.nodes))
			for len(rest) > 0 {
				label, n := patterns[rest[0]][depth], 1
				for n < len(rest) && patterns[rest[n]][depth] == label {
					n++
				}
				below, pattern := rest[:n], int32(none)
				if len(patterns[below[0]]) == depth+1 {
					below, pattern = below[1:], below[0]
				}
				a.addChild(parent, label, pattern)
				next, rest = append(next, below), rest[n:]
			}
			parent++
		}
		level, next = next, level[:0]
	}
	a.nodes = append(a.nodes, node{children: int32(len(a.nodes))})
	return a
}

func (a *Automaton) addChild(parent int32, label byte, pattern int32) {
	id, child := int32(len(a.nodes)), node{pattern: pattern}
	if parent == root {
		a.fromRoot[label] = id
	} else {
		child.fallback = a.step(a.nodes[parent].fallback, label)
	}
	if child.match = id; pattern == none {
		child.match = a.nodes[child.fallback].match
	}
	a.nodes, a.labels = append(a.nodes, child), append(a.labels, label)
}

func (a *Automaton) step(state int32, b byte) int32 {
	for ; state != root; state = a.nodes[state].fallback {
		first, end := a.nodes[state].children, a.nodes[state+1].children
		if end-first == 1 {
			if a.labels[first] == b {
				return first
			}
		} else if i := bytes.IndexByte(a.labels[first:end], b); i >= 0 {
			return first + int32(i)
		}
	}
	return a.fromRoot[b]
}

// Scan calls found with the occurrences in text, in order of their ends and the
// longest first, until it returns false. It reports whether it reached the end.
func (a *Automaton) Scan(text []byte, found func(end, pattern int) bool) bool {
	state := int32(root)
	for i, b := range text {
		state = a.step(state, b)
		for match := a.nodes[state].match; match != root; match = a.nodes[a.nodes[match].fallback].match {
			if !found(i+1, int(a.nodes[match].pattern)) {
				return false
			}
		}
	}
	return true
}
