package robust

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestSolveSymmetricAgreesWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	normals := func(n int) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = random.NormFloat64()
		}
		return values
	}
	for _, n := range []int{1, 2, 5, 70} {
		var a mat.SymDense
		var want mat.VecDense
		a.SymOuterK(1, mat.NewDense(n, 2*n, normals(2*n*n)))
		b := normals(n)
		if err := want.SolveVec(&a, mat.NewVecDense(n, slices.Clone(b))); err != nil {
			t.Fatal(err)
		}
		if !solveSymmetric(a.RawSymmetric().Data, b) || !floats.EqualApprox(b, want.RawVector().Data, 1e-9) {
			t.Errorf("got %v, want %v", b, want.RawVector().Data)
		}
	}
	if solveSymmetric([]float64{1, 2, 0, 1}, []float64{1, 1}) {
		t.Error("it solved an indefinite matrix")
	}
}
