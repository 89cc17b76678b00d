package simd

// FewGroups is how many groups the kernels for few groups tell apart.
const FewGroups = 8

// CountByGroup returns how many rows each of the first so many groups has.
func CountByGroup(groups []int32, count int) (rows [FewGroups]int64) {
	done := 0
	if accelerated && len(groups) >= 8 {
		done = len(groups) &^ 7
		for first := 0; first < count; first += 4 {
			var lanes [4][8]int32
			countFourAVX2(&groups[0], done, uint64(first), &lanes)
			for g := range lanes {
				for _, n := range &lanes[g] {
					rows[first+g] += int64(n)
				}
			}
		}
	}
	countByGroupPlain(&rows, groups[done:])
	return rows
}

func countByGroupPlain(rows *[FewGroups]int64, groups []int32) {
	for _, g := range groups {
		rows[g]++
	}
}

// SumByGroup returns the sum of the words of each of the first so many groups. It wraps around.
func SumByGroup(groups []int32, count int, words []int64) (sums [FewGroups]int64) {
	done, words := 0, words[:len(groups)]
	if accelerated && len(groups) >= 4 {
		done = len(groups) &^ 3
		for first := 0; first < count; first += 4 {
			var lanes [4][4]int64
			sumFourAVX2(&groups[0], &words[0], done, uint64(first), &lanes)
			for g, lane := range &lanes {
				sums[first+g] = lane[0] + lane[1] + lane[2] + lane[3]
			}
		}
	}
	sumByGroupPlain(&sums, groups[done:], words[done:])
	return sums
}

func sumByGroupPlain(sums *[FewGroups]int64, groups []int32, words []int64) {
	for i, g := range groups {
		sums[g] += words[i]
	}
}

// AppendDigit sets each number to number*radix + word - origin. It wraps around.
func AppendDigit(numbers []int32, words []int64, radix, origin int32) {
	done := 0
	if accelerated && len(numbers) >= 8 {
		done = len(numbers) &^ 7
		appendDigitAVX2(&numbers[0], &words[:done][0], done, uint64(uint32(radix)), uint64(uint32(origin)))
	}
	appendDigitPlain(numbers[done:], words[done:], radix, origin)
}

func appendDigitPlain(numbers []int32, words []int64, radix, origin int32) {
	for i, word := range words[:len(numbers)] {
		numbers[i] = numbers[i]*radix + int32(word) - origin
	}
}
