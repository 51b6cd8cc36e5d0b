// Command bloom generates the kernels that test and set a key's bits in a
// blocked Bloom filter: for a batch of hashes, and for one key of 8 to 80 bytes
// with its hashing.
package main

//go:generate go run . -pkg blocked -out ../../../filter/internal/blocked/kernels_amd64.s -stubs ../../../filter/internal/blocked/kernels_stubs_amd64.go

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Offsets in the recipe that the kernels are given.
const (
	saltsAt  = 0
	shiftsAt = 64
	flipsAt  = 128
	onesAt   = 192
	secretAt = 256
)

// The lengths of key that the kernels hash.
const (
	minStripe = 8
	maxStripe = 80
)

const keysAhead = 24

// A width is what differs between instruction sets.
type width struct {
	suffix string
	// probe sets the zero flag if the block had all the bits of the hash.
	probe func(recipe, block Mem, hash reg.GPVirtual, add bool)
	leave func()
}

func main() {
	ConstraintExpr("!purego")
	for _, w := range []width{{"AVX2", probeAVX2, VZEROUPPER}, {"AVX512", probeAVX512, func() {}}} {
		w.batch("has", false)
		w.batch("add", true)
		w.single("hasKey", false)
		w.single("addKey", true)
	}
	hashStripes()
	Generate()
}

func (w width) batch(name string, add bool) {
	signature := "func(blocks *[][64]byte, recipe *uint32, hashes []uint64, results []bool)"
	if add {
		signature += " (fresh uint64)"
	}
	TEXT(name+w.suffix, NOSPLIT, signature)
	Pragma("noescape")
	blocks, recipe := pointer("blocks"), pointer("recipe")
	hashes, results := Load(Param("hashes").Base(), GP64()), Load(Param("results").Base(), GP64())
	count, i, hash := Load(Param("hashes").Len(), GP64()), GP64(), GP64()
	fresh, isFresh := GP64(), GP64()
	XORQ(i, i)
	if add {
		XORQ(fresh, fresh)
	}
	JMP(LabelRef("check"))
	Label("next")
	MOVQ(Mem{Base: hashes, Index: i, Scale: 8}, hash)
	w.probe(recipe, locate(blocks, hash), hash, add)
	answer(Mem{Base: results, Index: i, Scale: 1}, add)
	if add {
		SETNE(isFresh.As8())
		MOVBQZX(isFresh.As8(), isFresh)
		ADDQ(isFresh, fresh)
	}
	INCQ(i)
	Label("check")
	CMPQ(i, count)
	JB(LabelRef("next"))
	if add {
		Store(fresh, ReturnIndex(0))
	}
	w.leave()
	RET()
}

func (w width) single(name string, add bool) {
	TEXT(name+w.suffix, NOSPLIT, "func(blocks *[][64]byte, recipe *uint32, key string) bool")
	Pragma("noescape")
	blocks, recipe := pointer("blocks"), pointer("recipe")
	hash := sum(recipe.Offset(secretAt), Load(Param("key").Base(), GP64()), Load(Param("key").Len(), GP64()))
	w.probe(recipe, locate(blocks, hash), hash, add)
	result, err := ReturnIndex(0).Resolve()
	if err != nil {
		panic(err)
	}
	answer(result.Addr, add)
	w.leave()
	RET()
}

func hashStripes() {
	TEXT("hashStripes", NOSPLIT, "func(blocks *[][64]byte, recipe *uint32, keys []string, hashes []uint64) (done int)")
	Doc("hashStripes hashes keys and prefetches their blocks, up to the first key that is not one stripe.")
	Pragma("noescape")
	blocks, recipe := pointer("blocks"), pointer("recipe")
	key, hashes := Load(Param("keys").Base(), GP64()), Load(Param("hashes").Base(), GP64())
	count, err := Param("keys").Len().Resolve()
	if err != nil {
		panic(err)
	}
	i, front, length, beyond := GP64(), GP64(), GP64(), GP64()
	XORQ(i, i)
	Label("next")
	// The bytes of a later key are asked for now, or those of this one near the end.
	LEAQ(Mem{Base: i, Disp: keysAhead}, beyond)
	CMPQ(beyond, count.Addr)
	LEAQ(Mem{Base: key, Disp: 16 * keysAhead}, beyond)
	CMOVQCC(key, beyond)
	MOVQ(Mem{Base: beyond}, beyond)
	PREFETCHT0(Mem{Base: beyond, Disp: 32})
	MOVQ(Mem{Base: key}, front)
	MOVQ(Mem{Base: key, Disp: 8}, length)
	LEAQ(Mem{Base: length, Disp: -minStripe}, beyond)
	CMPQ(beyond, U8(maxStripe-minStripe))
	JA(LabelRef("done"))
	hash := sum(recipe.Offset(secretAt), front, length)
	MOVQ(hash, Mem{Base: hashes, Index: i, Scale: 8})
	PREFETCHT0(locate(blocks, hash))
	ADDQ(U8(16), key)
	INCQ(i)
	CMPQ(i, count.Addr)
	JB(LabelRef("next"))
	Label("done")
	Store(i, ReturnIndex(0))
	RET()
}

func pointer(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }

// answer stores whether the key was found or, for an add, new.
func answer(to Mem, add bool) {
	if add {
		SETNE(to)
	} else {
		SETEQ(to)
	}
}

// locate returns the block of a hash, given the header of the slice of blocks.
func locate(blocks Mem, hash reg.Register) Mem {
	block := GP64()
	MOVQ(hash, reg.RDX)
	MULXQ(blocks.Offset(8), block, block)
	SHLQ(U8(6), block)
	ADDQ(blocks, block)
	return Mem{Base: block}
}

// sum is mixhash's Sum for one stripe.
func sum(secret Mem, front, length reg.Register) reg.GPVirtual {
	back, step, minusStep := GP64(), GP64(), GP64()
	LEAQ(Mem{Base: length, Disp: -8}, back)
	IMUL3Q(U8(127), back, step)
	SHRQ(U8(10), step)
	ADDQ(front, back)
	MOVQ(step, minusStep)
	NEGQ(minusStep)
	word := func(base, step reg.Register, i int) Mem {
		switch i {
		case 0:
			return Mem{Base: base}
		case 3: // no such scale
			next := GP64()
			LEAQ(Mem{Base: base, Index: step, Scale: 1}, next)
			return Mem{Base: next, Index: step, Scale: 2}
		}
		return Mem{Base: base, Index: step, Scale: uint8(i)}
	}

	var hi, lo reg.GPVirtual
	for i := range 5 {
		h, l := GP64(), GP64()
		MOVQ(word(front, step, i), reg.RDX)
		XORQ(secret.Offset(16*i), reg.RDX)
		MOVQ(word(back, minusStep, i), l)
		XORQ(secret.Offset(16*i+8), l)
		MULXQ(l, l, h)
		if i == 0 {
			hi, lo = h, l
			XORQ(secret.Offset(80), lo)
			XORQ(secret.Offset(88), length)
			XORQ(length, hi)
		} else {
			XORQ(h, hi)
			XORQ(l, lo)
		}
	}
	MOVQ(hi, reg.RDX)
	MULXQ(lo, lo, hi)
	XORQ(hi, lo)
	return lo
}

// probeAVX512 keeps to registers from Z16 up, which need no VZEROUPPER.
func probeAVX512(recipe, block Mem, hash reg.GPVirtual, add bool) {
	mask, old, missing := reg.Z16, reg.Z17, K()
	VPBROADCASTD(hash.As32(), mask)
	VPMULLD(recipe.Offset(saltsAt), mask, mask)
	VPSRLVD(recipe.Offset(shiftsAt), mask, mask)
	VPXORD(recipe.Offset(flipsAt), mask, mask)
	VMOVDQU32(recipe.Offset(onesAt), old)
	VPSLLVD(mask, old, mask)
	VMOVDQU32(block, old)
	VPORD(old, mask, mask)
	if add {
		VMOVDQU32(mask, block)
	}
	const notEqual = 4
	VPCMPD(U8(notEqual), old, mask, missing)
	KORTESTW(missing, missing)
}

func probeAVX2(recipe, block Mem, hash reg.GPVirtual, add bool) {
	x, ones, missing := YMM(), YMM(), [2]reg.VecVirtual{YMM(), YMM()}
	VMOVD(hash.As32(), x.AsX())
	VPBROADCASTD(x.AsX(), x)
	VMOVDQU(recipe.Offset(onesAt), ones)
	for half, missing := range missing {
		recipe, block, mask, old := recipe.Offset(32*half), block.Offset(32*half), YMM(), YMM()
		VPMULLD(recipe.Offset(saltsAt), x, mask)
		VPSRLVD(recipe.Offset(shiftsAt), mask, mask)
		VPXOR(recipe.Offset(flipsAt), mask, mask)
		VPSLLVD(mask, ones, mask)
		VMOVDQU(block, old)
		VPANDN(mask, old, missing)
		if add {
			VPOR(mask, old, old)
			VMOVDQU(old, block)
		}
	}
	VPOR(missing[0], missing[1], missing[0])
	VPTEST(missing[0], missing[0])
}
