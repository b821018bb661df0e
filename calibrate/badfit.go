package calibrate

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/robust"
)

// These are ratios between a calibrated figure and its measurement, the larger to the smaller.
const (
	// Two laboratories differ by up to so much on one set-up.
	laboratoryRatio, laboratoryTTFTRatio = 1.33, 3.6
	// A run beyond wildRatio is a mishap only if the fit brings the others within closeRatio.
	wildRatio, closeRatio = 2, 1.15
	// A run beyond oddRatio is named.
	oddRatio = 1.5
)

func (c *Comparison) ratio(figure int) float64 {
	return math.Exp(math.Abs(c.LogErrors(c.After)[figure]))
}

// worstRatio leaves out the first token, which varies too much between repeats.
func (c *Comparison) worstRatio() float64 {
	return max(c.ratio(TPOT), c.ratio(E2E), c.ratio(Throughput))
}

// checkFit refuses a calibration that does not explain its runs.
func (t *fitter) checkFit() error {
	miss := t.typicalMiss()
	if miss == "" {
		miss = t.wildMiss()
	}
	if miss == "" {
		t.noteOddRuns()
		return nil
	}
	t.Notes = nil
	return fmt.Errorf("%w: even calibrated, predictions %s. Check the model, GPU, precision and parallel degrees, "+
		"and whether there were several replicas, separate prefill or speculation", ErrBadFit, miss)
}

// typicalMiss words the figures that most runs miss, if any.
func (t *fitter) typicalMiss() string {
	var misses []string
	for figure, limit := range [...]float64{TTFT: laboratoryTTFTRatio, TPOT: laboratoryRatio, E2E: laboratoryRatio, Throughput: laboratoryRatio} {
		var ratios []float64
		for i := range t.Runs {
			if t.Runs[i].Measured.List()[figure] > 0 {
				ratios = append(ratios, t.Runs[i].ratio(figure))
			}
		}
		if len(ratios) > 0 && robust.Median(ratios) > limit {
			misses = append(misses, fmt.Sprintf("%s by %.1f times", FigureNames()[figure], robust.Median(ratios)))
		}
	}
	if len(misses) == 0 {
		return ""
	}
	return "typically miss " + strings.Join(misses, ", ")
}

// wildMiss catches a fit that has split the difference between runs that no one cluster would give.
func (t *fitter) wildMiss() string {
	ratios := make([]float64, len(t.Runs))
	for i := range t.Runs {
		ratios[i] = t.Runs[i].worstRatio()
	}
	worst := slices.Max(ratios)
	if worst <= wildRatio || robust.Median(ratios) <= closeRatio {
		return ""
	}
	return fmt.Sprintf("miss %s by %.1f times, and are not close for the others", t.Runs[slices.Index(ratios, worst)].Name, worst)
}

func (t *fitter) noteOddRuns() {
	const mostNamed = 3
	var names []string
	for i := range t.Runs {
		if run := &t.Runs[i]; run.ratio(run.LeadingFigure()) > oddRatio {
			names = append(names, run.Name)
		}
	}
	if len(names) > mostNamed {
		names = append(names[:mostNamed], fmt.Sprintf("%d more", len(names)-mostNamed))
	}
	if len(names) > 0 {
		t.note("Some runs stay over %g times off, and hardly count: %s. Check how they are described.", oddRatio, strings.Join(names, ", "))
	}
}
