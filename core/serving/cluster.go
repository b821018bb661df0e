package serving

import (
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// A Cluster is a deployment: replicas behind a router. It is comparable.
type Cluster struct {
	// Decode also prefills, unless Prefill has replicas.
	Decode, Prefill Pool
	Link            Link
	FrontEnd        FrontEnd
	Routing         Routing
	SetupMs         float64 // work done once, which the first request waits for
}

// A Pool is a number of like replicas.
type Pool struct {
	scheduler.Config
	Replicas int
	// RanksInTurn deals new requests to a replica's ranks in turn, under [Sticky] routing.
	RanksInTurn bool
}

func (p *Pool) ranks() int { return p.Replicas * p.Ranks }

func (c *Cluster) disaggregated() bool { return c.Prefill.Replicas > 0 }

// Entry is the pool that computes prompts.
func (c *Cluster) Entry() *Pool {
	if c.disaggregated() {
		return &c.Prefill
	}
	return &c.Decode
}

// DecodeBusy is [Busy].Decode or, if that is more, the report's requests a second
// over those that the replicas which decode would serve with a full batch.
func (c Cluster) DecodeBusy(w traffic.Workload, r *Report) float64 {
	c.fill()
	fullPerS := r.MaxRatePerS
	if fullPerS == 0 || c.disaggregated() || r.Busy.FrontEnd > 0.9*r.RequestsPerS/fullPerS {
		fullPerS = c.trickledRate(&w)
	}
	return max(r.Busy.Decode, min(r.RequestsPerS/fullPerS, 1))
}

// fill replaces the zeros that stand for ones.
func (c *Cluster) fill() {
	c.Decode.Config, c.Prefill.Config = c.Decode.Filled(), c.Prefill.Filled()
	c.Decode.Replicas = max(c.Decode.Replicas, 1)
}

// Routing is how a request finds its replica and its attention rank.
type Routing uint8

// The kinds of routing. A load is a count of unfinished requests.
const (
	Sticky Routing = iota // a conversation stays where it began, and a new one goes to the least loaded
	LeastLoaded
	RoundRobin
)

// FrontEnd is the process that stands between the clients and each attention rank.
type FrontEnd struct {
	RequestMs float64 // work for each request, done one request at a time
	TokenMs   float64 // and for each token of its prompt
	TransitMs float64 // the delay that requests do not queue for
	StreamMs  float64 // and the delay for each answer that is being streamed
}

// Link carries caches from prefill to decode. Each rank sends or receives one at a time.
type Link struct {
	LatencyMs     float64
	Send, Receive scheduler.Size // for one GPU, in milliseconds where it says bytes
	// ReservesFirst holds a prompt back until a decoder has room for it.
	// Otherwise prefill holds the finished cache until then.
	ReservesFirst bool
	Streams       bool // each chunk is sent while the next is computed
}
