package mfu

import (
	"fmt"
	"math"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// Sample is a timed call.
type Sample struct {
	Call
	TimeUs float64
	// Weight is the sample's importance in a fit, 1 if zero.
	Weight float64
	// AtMost marks a time that only bounds the kernel's from above.
	AtMost bool
	// Source names the collection that the sample is from.
	Source string
}

// digest sums up the times of samples, in any order. Stored calibrations hold
// it, so it must not change. Single precision hides how processors round.
func digest(samples []Sample) string {
	var sum uint32
	for i := range samples {
		sum += math.Float32bits(float32(samples[i].TimeUs))
	}
	return fmt.Sprintf("%d-%08x", len(samples), sum)
}

// Group holds the samples that belong to one table.
type Group struct {
	TableID
	Samples []Sample
}

// GroupSamples checks samples and sorts them by their table on a GPU.
func GroupSamples(g gpu.GPU, samples []Sample) ([]Group, error) {
	return groupSamples(g, samples, len(samples), nil)
}

// groupSamples thins each group to at most so many samples. Progress is as for [Tables.Correct].
func groupSamples(g gpu.GPU, samples []Sample, most int, progress func(float64) error) ([]Group, error) {
	const samplesPerProgress = 10_000
	var ids []TableID
	members := map[TableID][]int{}
	for start, end, told := 0, 0, 0; start < len(samples); start = end {
		op, err := samples[start].Op.normalize(g)
		if err == nil && progress != nil && start-told > samplesPerProgress {
			told, err = start, progress(0)
		}
		if err != nil {
			return nil, err
		}
		id := TableID{g.ID, op.Family, op.variant()}
		indices, ok := members[id]
		if !ok {
			ids = append(ids, id)
		}
		for ; end < len(samples) && samples[end].Op == samples[start].Op; end++ {
			if s := &samples[end]; !(s.TimeUs > 0 && s.Size > 0) || math.IsInf(s.TimeUs+s.Size+s.Length, 0) {
				return nil, fmt.Errorf("%s: a sample needs a positive size and time, not %g and %g us", op.Family, s.Size, s.TimeUs)
			}
			indices = append(indices, end)
		}
		members[id] = indices
	}
	groups := make([]Group, len(ids))
	for i, id := range ids {
		kept := Thin(members[id], most)
		groups[i] = Group{id, make([]Sample, len(kept))}
		for j, index := range kept {
			groups[i].Samples[j] = samples[index]
		}
	}
	return groups, nil
}

// Thin keeps at most n items, spread through the list by the golden ratio so
// that no regular sweep is hit at one place only.
func Thin[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		_, jitter := math.Modf(float64(i) * math.Phi)
		kept[i] = items[int((float64(i)+jitter)*float64(len(items))/float64(n))]
	}
	return kept
}
