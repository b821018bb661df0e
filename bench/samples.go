package bench

import (
	"cmp"

	"github.com/ridgepoint/ridgepoint/core/mfu"
)

const (
	// maxEagerFloorUs is about what Python takes to launch one attention kernel.
	maxEagerFloorUs = 25
	// hostBoundRatio is how close to the floor a row must be to have met it.
	hostBoundRatio = 1.5
)

// AppendSamples turns rows into what a serving step would pay.
//
// An eager call takes as long as the slower of the host and the GPU. Rows near
// the smallest eager time therefore timed Python, and only bound the kernel's
// time from above; longer ones timed the kernel. An op's two kernels are added up.
func AppendSamples(samples []mfu.Sample, rows []Row) []mfu.Sample {
	picks, _ := appendPicks(nil, 0, rows, nil) // Only progress can fail.
	for _, p := range picks {
		samples = append(samples, p.sample(rows))
	}
	return samples
}

// A pick is a row that gives a sample. It is a tenth of that one's size, and has
// no pointer for a browser's garbage collection to follow.
type pick struct {
	report, row int32
	timeUs      float64
	atMost      bool
}

func (p pick) sample(rows []Row) mfu.Sample {
	s := rows[p.row].Sample()
	s.TimeUs, s.AtMost = p.timeUs, p.atMost
	return s
}

func appendPicks(picks []pick, report int, rows []Row, progress Progress) ([]pick, error) {
	const rowsPerProgress = 10_000
	floors := eagerFloors(rows)
	waiting := map[mfu.Call]*Row{}
	for i := range rows {
		if i%rowsPerProgress == 0 {
			if err := progress.tell(0); err != nil {
				return nil, err
			}
		}
		row := &rows[i]
		if row.Unused != "" {
			continue
		}
		p := pick{int32(report), int32(i), row.TimeUs, row.AtMost || row.eager && row.TimeUs < hostBoundRatio*floors[row.Op]}
		if row.part != "" {
			other, ok := waiting[row.Call()]
			if !ok || other.part == row.part {
				waiting[row.Call()] = row
				continue
			}
			delete(waiting, row.Call())
			p.timeUs += other.TimeUs
		}
		picks = append(picks, p)
	}
	return picks, nil
}

// eagerFloors finds the smallest eager time of each shape.
func eagerFloors(rows []Row) map[mfu.Op]float64 {
	floors := map[mfu.Op]float64{}
	for i := range rows {
		if row := &rows[i]; row.eager {
			floors[row.Op] = min(row.TimeUs, cmp.Or(floors[row.Op], maxEagerFloorUs))
		}
	}
	return floors
}
