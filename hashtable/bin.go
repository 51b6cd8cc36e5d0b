package hashtable

import (
	"cmp"
	"slices"
)

// A chain becomes a tree above longestChain entries, and turns back at
// smallestTree. The gap keeps a bin from changing form at every operation.
const (
	longestChain = 8
	smallestTree = 6
)

// The sides of a node.
const (
	left  = 0
	right = 1
)

// A bin holds entries in order of hash, then key: as an AVL tree, or as a chain
// of right children. A chain is a search tree too, so one search serves both.
type bin[K, V any] struct {
	root *node[K, V]
	size uint32
	tree bool
}

type node[K, V any] struct {
	hash   uint64
	child  [2]*node[K, V]
	key    K
	value  V
	height int8 // only in a tree
}

// A target is a place in the order of entries.
type target[K any] struct {
	hash    uint64
	key     K
	compare func(a, b K) int
}

// side returns which way the target lies from n, unless it is here.
func (n *node[K, V]) side(t target[K]) (side int, here bool) {
	order := cmp.Compare(t.hash, n.hash)
	if order == 0 {
		order = t.compare(t.key, n.key)
	}
	if order < 0 {
		return left, false
	}
	return right, order == 0
}

func (b *bin[K, V]) find(t target[K]) *node[K, V] {
	for n := b.root; n != nil; {
		side, here := n.side(t)
		if here {
			return n
		}
		n = n.child[side]
	}
	return nil
}

// after returns the first entry past the target, or nil.
func (b *bin[K, V]) after(t target[K]) (next *node[K, V]) {
	for n := b.root; n != nil; {
		side, _ := n.side(t)
		if side == left {
			next = n
		}
		n = n.child[side]
	}
	return next
}

// linkTo returns the link of a chain that leads to the target, or to what follows it.
func (b *bin[K, V]) linkTo(t target[K]) **node[K, V] {
	link := &b.root
	for ; *link != nil; link = &(*link).child[right] {
		if side, here := (*link).side(t); here || side == left {
			break
		}
	}
	return link
}

// insert adds an entry that the bin lacks.
func (b *bin[K, V]) insert(t target[K], added *node[K, V]) {
	if b.size++; b.tree {
		b.root = b.root.with(t, added)
		return
	}
	link := b.linkTo(t)
	added.child[right], *link = *link, added
	if b.size > longestChain {
		b.link(b.root.appendTo(nil))
	}
}

// remove drops an entry that the bin has.
func (b *bin[K, V]) remove(t target[K]) {
	if b.size--; !b.tree {
		link := b.linkTo(t)
		*link = (*link).child[right]
	} else if b.root = b.root.without(t); b.size <= smallestTree {
		b.link(b.root.appendTo(nil))
	}
}

// link makes the bin anew from nodes in order.
func (b *bin[K, V]) link(nodes []*node[K, V]) {
	*b = bin[K, V]{size: uint32(len(nodes)), tree: len(nodes) > longestChain}
	if b.tree {
		b.root = treeOf(nodes)
		return
	}
	for _, n := range slices.Backward(nodes) {
		n.child = [2]*node[K, V]{right: b.root}
		b.root = n
	}
}

func treeOf[K, V any](nodes []*node[K, V]) *node[K, V] {
	if len(nodes) == 0 {
		return nil
	}
	middle := len(nodes) / 2
	nodes[middle].child = [2]*node[K, V]{treeOf(nodes[:middle]), treeOf(nodes[middle+1:])}
	return nodes[middle].measured()
}

func (n *node[K, V]) appendTo(nodes []*node[K, V]) []*node[K, V] {
	for ; n != nil; n = n.child[right] {
		nodes = append(n.child[left].appendTo(nodes), n)
	}
	return nodes
}

func (n *node[K, V]) least() *node[K, V] {
	for n.child[left] != nil {
		n = n.child[left]
	}
	return n
}

func (n *node[K, V]) with(t target[K], added *node[K, V]) *node[K, V] {
	if n == nil {
		return added
	}
	side, _ := n.side(t)
	n.child[side] = n.child[side].with(t, added)
	return n.balanced()
}

func (n *node[K, V]) without(t target[K]) *node[K, V] {
	side, here := n.side(t)
	switch {
	case !here:
		n.child[side] = n.child[side].without(t)
		return n.balanced()
	case n.child[right] == nil:
		return n.child[left]
	}
	heir := n.child[right].least()
	heir.child = [2]*node[K, V]{n.child[left], n.child[right].without(target[K]{heir.hash, heir.key, t.compare})}
	return heir.balanced()
}

func (n *node[K, V]) heightOf(side int) int8 {
	if n.child[side] == nil {
		return 0
	}
	return n.child[side].height
}

func (n *node[K, V]) measured() *node[K, V] {
	n.height = 1 + max(n.heightOf(left), n.heightOf(right))
	return n
}

// balanced repairs a node whose subtrees differ in height by at most two.
func (n *node[K, V]) balanced() *node[K, V] {
	for tall, child := range n.child {
		if short := 1 - tall; n.heightOf(tall) > n.heightOf(short)+1 {
			if child.heightOf(short) > child.heightOf(tall) {
				n.child[tall] = child.raise(short)
			}
			return n.raise(tall)
		}
	}
	return n.measured()
}

// raise rotates the child on one side into n's place.
func (n *node[K, V]) raise(side int) *node[K, V] {
	child := n.child[side]
	n.child[side] = child.child[1-side]
	child.child[1-side] = n.measured()
	return child.measured()
}
