package socialfile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashloom/hashloom/internal/input"
	"github.com/hashloom/hashloom/internal/memory"
	"github.com/hashloom/hashloom/socialhash"
)

// A counts is the header of a METIS or hMETIS file.
type counts struct {
	first, second                              int
	hasSizes, hasVertexWeights, hasLinkWeights bool
}

func readCounts(numbers []int32) (*counts, error) {
	if len(numbers) < 2 || len(numbers) > 4 {
		return nil, fmt.Errorf("the header should be two counts and perhaps a format code, not %d numbers", len(numbers))
	}
	padded := append(slices.Clone(numbers), 0, 0)
	code := padded[2]
	switch {
	case !slices.Contains([]int32{0, 1, 10, 11, 100, 101, 110, 111}, code):
		return nil, fmt.Errorf("the header has the unknown format code %d", code)
	case padded[3] > 1:
		return nil, fmt.Errorf("the header asks for %d weights for each vertex, and only one is supported", padded[3])
	}
	return &counts{int(numbers[0]), int(numbers[1]), code >= 100, code/10%10 == 1, code%10 == 1}, nil
}

// eachCounted gives start the header, and visit each line below it.
func eachCounted(ctx context.Context, file *input.File, start func(counts) error, visit func(numbers []int32) error) error {
	var header *counts
	err := file.EachNumberLine(ctx, func(numbers []int32) (err error) {
		switch {
		case header != nil:
			return visit(numbers)
		case len(numbers) > 0:
			if header, err = readCounts(numbers); err == nil {
				return start(*header)
			}
		}
		return err
	})
	if err == nil && header == nil {
		return fmt.Errorf("%s: there are no objects", file.Name)
	}
	return err
}

func notAVertex(v int32, vertices int) error {
	if v == 0 {
		return errors.New("there is no vertex 0: this format numbers them from 1")
	}
	return fmt.Errorf("the header says %d vertices, but the line names vertex %d", vertices, v)
}

func numbered(vertices int, weights []int32) *socialhash.Builder {
	b := socialhash.NewNumbered(vertices)
	for v, w := range weights {
		b.SetWeight(int32(v), int64(w))
	}
	return b
}

// metis has a line for each vertex.
type metis struct {
	counts
	starts, neighbors          []int32
	vertexWeights, edgeWeights []int32
}

func readMETIS(ctx context.Context, file *input.File) (draft, error) {
	m := metis{starts: []int32{0}}
	err := eachCounted(ctx, file, func(header counts) error {
		// The header is believed only as far as the file could bear it out.
		m.counts, m.neighbors = header, memory.Make[int32](min(2*header.second, int(file.Size()/2)))[:0]
		return nil
	}, m.addLine)
	if err != nil {
		return draft{}, err
	} else if len(m.starts)-1 != m.first {
		return draft{}, fmt.Errorf("%s: the header says %d vertices, but the file has lines for %d", file.Name, m.first, len(m.starts)-1)
	}
	b, listed, stated := numbered(m.first, m.vertexWeights), len(m.neighbors), m.second
	b.SetNeighbors(m.starts, m.neighbors, m.edgeWeights)
	return draft{b, func(w *socialhash.Workload) error {
		// A writer that lists repeats, loops or one direction may have counted what it listed.
		if stated == w.Edges() || 2*stated == listed || stated == listed && listed != 2*w.Edges() {
			return nil
		}
		return fmt.Errorf("the header says %d edges, but the file has %d", stated, w.Edges())
	}}, nil
}

func (m *metis) addLine(numbers []int32) error {
	if len(m.starts) > m.first {
		if len(numbers) == 0 {
			return nil
		}
		return fmt.Errorf("the header says %d vertices, but the file has lines for more", m.first)
	}
	if m.hasSizes {
		numbers = numbers[min(1, len(numbers)):]
	}
	if m.hasVertexWeights {
		if len(numbers) == 0 {
			return errors.New("the header says that vertices have weights, but the line has none")
		}
		m.vertexWeights, numbers = append(m.vertexWeights, numbers[0]), numbers[1:]
	}
	if m.hasLinkWeights {
		if len(numbers)%2 != 0 {
			return errors.New("the header says that edges have weights, but the last on the line has none")
		}
		for i := range len(numbers) / 2 {
			numbers[i], m.edgeWeights = numbers[2*i], append(m.edgeWeights, numbers[2*i+1])
		}
		numbers = numbers[:len(numbers)/2]
	}
	if err := fromZero(numbers, m.first); err != nil {
		return err
	}
	if m.neighbors = append(m.neighbors, numbers...); len(m.neighbors) > socialhash.MaxPins {
		return fmt.Errorf("the graph is above the limit of %d edges", socialhash.MaxPins/2)
	}
	m.starts = append(m.starts, int32(len(m.neighbors)))
	return nil
}

// fromZero numbers vertices as the library does.
func fromZero(numbers []int32, vertices int) error {
	for i, v := range numbers {
		if uint32(v-1) >= uint32(vertices) {
			return notAVertex(v, vertices)
		}
		numbers[i] = v - 1
	}
	return nil
}

// hmetis has a line for each net, and then perhaps one for each vertex's weight.
type hmetis struct {
	counts
	builder              *socialhash.Builder
	nets, pins, weighted int
	highest              int32
}

func readHMETIS(ctx context.Context, file *input.File) (draft, error) {
	var h hmetis
	err := eachCounted(ctx, file, func(header counts) error {
		if h.counts, h.builder = header, socialhash.NewNumbered(header.second); header.hasSizes {
			return errors.New("the header has a format code of METIS; give --format metis")
		}
		return nil
	}, h.addLine)
	switch {
	case err != nil:
		return draft{}, err
	case int(h.highest) < h.second && int(h.highest) <= h.first && h.pins == 2*h.second:
		err = fmt.Errorf("the header says %d vertices, but the file names none above %d; it looks like a METIS graph, so give --format metis", h.second, h.highest)
	case h.nets != h.first:
		err = fmt.Errorf("the header says %d hyperedges, but the file has %d", h.first, h.nets)
	case h.hasVertexWeights && h.weighted != h.second:
		err = fmt.Errorf("the header says %d vertices with weights, but the file has %d", h.second, h.weighted)
	default:
		return draft{Builder: h.builder}, nil
	}
	return draft{}, fmt.Errorf("%s: %w", file.Name, err)
}

func (h *hmetis) addLine(numbers []int32) error {
	switch {
	case len(numbers) == 0:
		return nil
	case h.nets < h.first:
		weight := int32(1)
		if h.hasLinkWeights {
			weight, numbers = numbers[0], numbers[1:]
		}
		for _, v := range numbers {
			h.highest = max(h.highest, v)
		}
		if err := fromZero(numbers, h.second); err != nil {
			return err
		}
		h.builder.AddQuery(int64(weight), numbers...)
		h.nets, h.pins = h.nets+1, h.pins+len(numbers)
	case h.hasVertexWeights && h.weighted < h.second && len(numbers) == 1:
		h.builder.SetWeight(int32(h.weighted), int64(numbers[0]))
		h.weighted++
	default:
		return fmt.Errorf("the header says %d hyperedges, but the file has more", h.first)
	}
	return nil
}
