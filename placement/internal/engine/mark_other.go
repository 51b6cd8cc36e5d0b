//go:build !amd64 || purego

package engine

func (sh shape) mark(marks []byte, blocks []seatBlock, foldedSlot uint32, reach float32) {
	sh.markGo(marks, blocks, foldedSlot, reach)
}
