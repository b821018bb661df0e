package robust

import "math"

// solveSymmetric overwrites b with the x of Ax = b, by Cholesky's method. It reads
// the upper triangle of a, row by row, and leaves the factor there. It reports
// false unless A is positive definite.
//
// gonum's own would link LAPACK into the page, for 3% of its download.
func solveSymmetric(a, b []float64) bool {
	n := len(b)
	for i := range n {
		row := a[i*n:][:n]
		for k := range i {
			above := a[k*n:][:n]
			for j := i; j < n; j++ {
				row[j] -= above[i] * above[j]
			}
			b[i] -= above[i] * b[k]
		}
		pivot := math.Sqrt(row[i])
		if pivot == 0 || math.IsNaN(pivot) || math.IsInf(pivot, 0) {
			return false
		}
		for j := i; j < n; j++ {
			row[j] /= pivot
		}
		b[i] /= pivot
	}
	for i := n - 1; i >= 0; i-- {
		for j := i + 1; j < n; j++ {
			b[i] -= a[i*n+j] * b[j]
		}
		b[i] /= a[i*n+i]
	}
	return true
}
