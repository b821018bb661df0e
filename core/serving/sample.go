package serving

import (
	"math"

	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// MaxPoolRatio bounds the replicas of one pool for each of the other's, since a
// sample needs at least one of both.
const MaxPoolRatio = 256

// A sample is a few replicas with their share of the load, which stand for many.
type sample struct {
	cluster  Cluster
	workload traffic.Workload
	share    float64
}

// The more requests a replica has, the less it matters where the router puts
// one, and the more each replica costs to replay.
const (
	mostSampled     = 8
	fewestSampled   = 2
	sampledRequests = 1024
)

// sampleOf takes a sample of a cluster that has about so many requests under way.
func sampleOf(c *Cluster, w *traffic.Workload, underWay float64) *sample {
	count := sampledRequests * float64(c.Decode.Replicas) / max(underWay, 1)
	return sampleWith(c, w, int(min(max(count, fewestSampled), mostSampled)))
}

// sampleWith keeps at least count replicas of the larger pool, and as many more
// as it takes to keep the ratio of the two.
func sampleWith(c *Cluster, w *traffic.Workload, count int) *sample {
	const ratioTolerance = 0.02
	m := &sample{cluster: *c, workload: *w}
	decode, prefill := c.Decode.Replicas, c.Prefill.Replicas
	for kept := min(max(count*decode/max(decode, prefill), 1), decode); ; kept++ {
		m.share = float64(kept) / float64(decode)
		exact := m.share * float64(prefill)
		if rounded := math.Round(exact); math.Abs(rounded-exact) <= ratioTolerance*exact {
			m.cluster.Decode.Replicas, m.cluster.Prefill.Replicas = kept, int(rounded)
			break
		}
	}
	if m.share < 1 {
		s := &m.workload
		s.RatePerS *= m.share
		s.Batch, s.Requests = int(math.Ceil(m.share*float64(w.Batch))), int(math.Ceil(m.share*float64(w.Requests)))
		if w.Users > 0 {
			s.Users = max(int(math.Round(m.share*float64(w.Users))), 1)
			s.Requests = int(math.Ceil(float64(s.Users) * float64(w.Requests) / float64(w.Users)))
		}
	}
	return m
}

// copies is how many caches a turn can miss its history in, for each in the sample.
func (m *sample) copies() int {
	if m.cluster.Routing == Sticky {
		return 1
	}
	return int(math.Round(1 / m.share))
}
