package search

// A heap holds vertices by key, the highest first, and can change a key.
type heap struct {
	entries []entry
	places  []int32 // by vertex, 1 + its index in entries, or 0
}

type entry struct {
	key    int64
	vertex int32
}

func newHeap(vertices int) heap { return heap{places: make([]int32, vertices)} }

func (h *heap) empty() bool { return len(h.entries) == 0 }

func (h *heap) top() entry { return h.entries[0] }

// set adds v, or changes its key.
func (h *heap) set(v int32, key int64) {
	i := int(h.places[v]) - 1
	if i < 0 {
		i, h.entries = len(h.entries), append(h.entries, entry{key, v})
	} else if key < h.entries[i].key {
		h.sink(i, entry{key, v})
		return
	}
	for ; i > 0 && h.entries[(i-1)/2].key < key; i = (i - 1) / 2 {
		h.put(i, h.entries[(i-1)/2])
	}
	h.put(i, entry{key, v})
}

func (h *heap) pop() int32 {
	v, last := h.entries[0].vertex, h.entries[len(h.entries)-1]
	if h.entries = h.entries[:len(h.entries)-1]; !h.empty() {
		h.sink(0, last)
	}
	h.places[v] = 0
	return v
}

func (h *heap) sink(i int, e entry) {
	for child := 2*i + 1; child < len(h.entries); i, child = child, 2*child+1 {
		if child+1 < len(h.entries) && h.entries[child+1].key > h.entries[child].key {
			child++
		}
		if h.entries[child].key <= e.key {
			break
		}
		h.put(i, h.entries[child])
	}
	h.put(i, e)
}

func (h *heap) put(i int, e entry) { h.entries[i], h.places[e.vertex] = e, int32(i+1) }

func (h *heap) clear() {
	for _, e := range h.entries {
		h.places[e.vertex] = 0
	}
	h.entries = h.entries[:0]
}
