// Package stable sorts short lists with one copy of the algorithm.
package stable

import "sort"

// Sort is [slices.SortStableFunc], which would add a kilobyte of download for each type of element.
func Sort[T any](list []T, compare func(a, b T) int) {
	sort.SliceStable(list, func(i, j int) bool { return compare(list[i], list[j]) < 0 })
}
