// Package fast has what hot loops need and the standard library makes slow in
// WebAssembly.
package fast

// Max is the larger of two numbers. The built-in takes care over NaN and signed
// zeros, which costs a call.
func Max(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

// Min is the smaller of two numbers.
func Min(a, b float64) float64 {
	if a < b {
		return a
	}
	return b
}

// Ratio is sum/count, and 0 where nothing was counted.
func Ratio(sum, count float64) float64 {
	if count == 0 {
		return 0
	}
	return sum / count
}
