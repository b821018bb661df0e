package kernelfit

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

// limits are the highest median and p90 errors allowed, in per cent.
type limits struct{ median, p90 float64 }

func (l limits) check(t *testing.T, what string, scores []Score, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	all := Pool(scores, nil)
	if median, p90 := all.Percent(0.5), all.Percent(0.9); median > l.median || p90 > l.p90 {
		t.Errorf("%s: median %.1f%% and p90 %.1f%%, want at most %g and %g", what, median, p90, l.median, l.p90)
	}
}

func TestAccuracyAndEmbeddedTables(t *testing.T) {
	dir := refdata.Path(t, "measurements")
	for _, g := range gpu.All() {
		if !g.Measured() {
			continue
		}
		t.Run(g.ID, func(t *testing.T) {
			t.Parallel()
			data, err := Load(dir, g)
			if err != nil {
				t.Fatal(err)
			}
			heldOut, borrowed, folds := limits{5, 18}, limits{25, 70}, Folds
			switch g.ID {
			case "h100-sxm":
				heldOut = limits{4, 15}
			case "h20":
				heldOut = limits{10, 26} // eight head layouts are too few to predict one another
			case "b300", "gb300":
				folds = 1 // the same sweeps as the B200's, which runs all four
			case "mi300x":
				borrowed = limits{45, 70} // only the other AMD generation is there to borrow from
			case "mi355x":
				heldOut, borrowed = limits{9, 22}, limits{45, 80} // a tuner's picks follow no one formula
			}
			scores, err := HeldOut(data, folds)
			heldOut.check(t, "shapes left out", scores, err)
			_, scores, err = FromDatasheet(data)
			borrowed.check(t, "from the datasheet", scores, err)
			if runtime.GOARCH == "amd64" { // others fuse multiplications, and round a few values the other way
				checkEmbedded(t, data)
			}
		})
	}
}

// checkEmbedded refits a GPU and expects the bytes that embed_data holds.
func checkEmbedded(t *testing.T, data Data) {
	t.Helper()
	dense, err := FitDense(data.GPU, data.Dense...)
	if err != nil {
		t.Fatal(err)
	}
	few, err := FitFew(data.GPU, slices.Concat(dense, without(data.GPU)), data.Few...)
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range slices.Concat(dense, few) {
		files, err := Files([]*mfu.Table{table})
		if err != nil {
			t.Fatal(err)
		}
		for name, text := range files {
			embedded, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "embed_data", name))
			if _, rows, _ := bytes.Cut(text, []byte("\n")); err != nil || !bytes.Contains(embedded, rows) {
				t.Errorf("%s is not what the fit gives for %s; run go run ./cmd/fit kernels (%v)", name, data.GPU.ID, err)
			}
		}
	}
}
