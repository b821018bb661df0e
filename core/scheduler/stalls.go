package scheduler

// stalls holds the decoders that a step has left out, from the oldest on. The
// others had their latest token as the last step ended.
type stalls struct {
	cohorts []cohort
	count   float64
}

// A cohort is the decoders whose latest token came at one moment.
type cohort struct{ lastTokenMs, count float64 }

// extend takes in the decoders up to so many, whose latest token came at lastTokenMs.
func (s *stalls) extend(count, lastTokenMs float64) {
	if count > s.count {
		s.cohorts = append(s.cohorts, cohort{lastTokenMs, count - s.count})
		s.count = count
	}
}

// dropNewest takes out the last of them, and says when its latest token came.
func (s *stalls) dropNewest() (lastTokenMs float64) {
	s.count--
	newest := &s.cohorts[len(s.cohorts)-1]
	if newest.count--; newest.count == 0 {
		s.cohorts = s.cohorts[:len(s.cohorts)-1]
	}
	return newest.lastTokenMs
}

func (s *stalls) clear() {
	s.cohorts = s.cohorts[:0]
	s.count = 0
}
