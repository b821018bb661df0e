package mfu

import (
	"fmt"
	"math"
	"slices"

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

// A SampleList makes samples as they are asked for, where a slice of them would be large.
type SampleList struct {
	Len int
	At  func(i int) Sample
}

func listOf(samples []Sample) SampleList {
	return SampleList{len(samples), func(i int) Sample { return samples[i] }}
}

// A digest sums up the times of samples, in any order. Stored calibrations hold
// it, so it must not change. Single precision hides how processors round.
type digest struct {
	count int
	sum   uint32
}

func (d *digest) add(timeUs float64) {
	d.count++
	d.sum += math.Float32bits(float32(timeUs))
}

func (d *digest) String() string { return fmt.Sprintf("%d-%08x", d.count, d.sum) }

// Group holds the samples that belong to one table.
type Group struct {
	TableID
	Samples []Sample
}

// GroupSamples checks samples and sorts them by their table on a GPU.
func GroupSamples(g gpu.GPU, samples []Sample) ([]Group, error) {
	return groupSamples(g, listOf(samples), len(samples), new(digest), nil)
}

// groupSamples thins each group to at most so many samples, and adds every one to all.
// Progress is as for [Tables.Correct].
func groupSamples(g gpu.GPU, samples SampleList, most int, all *digest, progress func(float64) error) ([]Group, error) {
	const samplesPerProgress = 10_000
	var groups []Group
	var members [][]int // of each group
	var last Op
	group := 0
	for i := range samples.Len {
		if progress != nil && i%samplesPerProgress == samplesPerProgress-1 {
			if err := progress(0); err != nil {
				return nil, err
			}
		}
		s := samples.At(i)
		if i == 0 || s.Op != last {
			op, err := s.Op.normalize(g)
			if err != nil {
				return nil, err
			}
			id := TableID{g.ID, op.Family, op.variant()}
			if group = slices.IndexFunc(groups, func(other Group) bool { return other.TableID == id }); group < 0 {
				group, groups, members = len(groups), append(groups, Group{TableID: id}), append(members, nil)
			}
			last = s.Op
		}
		if !(s.TimeUs > 0 && s.Size > 0) || math.IsInf(s.TimeUs+s.Size+s.Length, 0) {
			return nil, fmt.Errorf("%s: a sample needs a positive size and time, not %g and %g us", s.Op.Family, s.Size, s.TimeUs)
		}
		all.add(s.TimeUs)
		members[group] = append(members[group], i)
	}
	for i := range groups {
		kept := Thin(members[i], most)
		groups[i].Samples = make([]Sample, len(kept))
		for j, index := range kept {
			groups[i].Samples[j] = samples.At(index)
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
