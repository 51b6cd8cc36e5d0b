package similarbench

import (
	"cmp"
	"slices"

	"golang.org/x/text/unicode/norm"
)

type pair struct{ earlier, later int }

// numberShingles returns each text's set, in which the rarer shingles have the lower numbers.
func numberShingles(texts []string) [][]int32 {
	var t tokenizer
	var counts []int32
	numbers, sets := map[string]int32{}, make([][]int32, len(texts))
	for i, text := range texts {
		for shingle := range t.shingles(norm.NFKC.String(text)) {
			number, known := numbers[string(shingle)]
			if !known {
				number, counts = int32(len(counts)), append(counts, 0)
				numbers[string(shingle)] = number
			}
			sets[i] = append(sets[i], number)
			counts[number]++
		}
	}
	byRarity, ranks := make([]int32, len(counts)), make([]int32, len(counts))
	for i := range byRarity {
		byRarity[i] = int32(i)
	}
	slices.SortFunc(byRarity, func(a, b int32) int { return cmp.Compare(counts[a], counts[b]) })
	for rank, number := range byRarity {
		ranks[number] = int32(rank)
	}
	for i, set := range sets {
		for j, number := range set {
			set[j] = ranks[number]
		}
		slices.Sort(set)
		sets[i] = slices.Compact(set)
	}
	return sets
}

// truePairs uses no sketch. Two sets that reach the threshold share one of the first fifth of each.
func truePairs(sets [][]int32) map[pair]bool {
	pairs, holders := map[pair]bool{}, map[int32][]int{}
	for later, set := range sets {
		var candidates []int
		for _, number := range set[:min(len(set), len(set)/5+1)] {
			candidates, holders[number] = append(candidates, holders[number]...), append(holders[number], later)
		}
		slices.Sort(candidates)
		for _, earlier := range slices.Compact(candidates) {
			if alike(sets[earlier], set) {
				pairs[pair{earlier, later}] = true
			}
		}
	}
	return pairs
}

func alike(a, b []int32) bool {
	total, shared := len(a)+len(b), 0
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return shared > 0 && 5*shared >= 4*(total-shared)
}
