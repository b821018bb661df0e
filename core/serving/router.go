package serving

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/core/scheduler"
)

// A place is one attention rank of one replica.
type place struct{ replica, rank int32 }

// A port is what the cluster knows of a rank.
type port struct{ frontEndFreeMs, linkFreeMs float64 }

// A router deals requests to the ranks of one pool.
type router struct {
	*Pool
	routing  Routing
	engines  []scheduler.Replica
	jobs     scheduler.Jobs
	ports    []port
	replicas dealer
	ranks    []dealer // of each replica
	homes    []place  // of each conversation, by its number
}

func (r *router) reset(pool *Pool, routing Routing, engines []scheduler.Replica) {
	r.Pool, r.routing, r.engines, r.jobs, r.homes = pool, routing, engines, extended(r.jobs[:0]), r.homes[:0]
	r.ports = append(r.ports[:0], make([]port, pool.ranks())...)
	r.replicas.reset(pool.Replicas)
	r.ranks = slices.Grow(r.ranks[:0], pool.Replicas)[:pool.Replicas]
	for i := range engines {
		engines[i].Reset(pool.Config, &r.jobs)
		r.ranks[i].reset(pool.Ranks)
	}
}

func (r *router) replica(at place) *scheduler.Replica { return &r.engines[at.replica] }

func (r *router) portIndex(at place) int { return int(at.replica)*r.Ranks + int(at.rank) }

func (r *router) port(at place) *port { return &r.ports[r.portIndex(at)] }

// route picks a request's place. A conversation of 0 has no home.
func (r *router) route(conversation int) place {
	if len(r.ports) == 1 {
		return place{}
	}
	return r.choose(conversation)
}

func (r *router) choose(conversation int) (at place) {
	sticky := r.routing == Sticky && conversation > 0
	if sticky && conversation <= len(r.homes) {
		at = r.homes[conversation-1]
	} else {
		replica := r.replicas.deal(r.routing != RoundRobin)
		rank := r.ranks[replica].deal(r.routing == LeastLoaded || (r.routing == Sticky && !r.RanksInTurn))
		if at = (place{int32(replica), int32(rank)}); sticky { // Conversations come in the order of their numbers.
			r.homes = append(r.homes, at)
		}
	}
	r.replicas.loads[at.replica]++
	r.ranks[at.replica].loads[at.rank]++
	return at
}

// release notes that a request has left its place.
func (r *router) release(at place) {
	if len(r.ports) > 1 {
		r.replicas.lighten(at.replica)
		r.ranks[at.replica].lighten(at.rank)
	}
}

// A dealer picks among some replicas, or the ranks of one.
type dealer struct {
	loads []int
	next  int // whose turn it is, which also wins a tie
	floor int // no load is lower, so a search can end at one that is as low
}

func (d *dealer) reset(count int) { *d = dealer{loads: append(d.loads[:0], make([]int, count)...)} }

// deal picks the next in turn or, by load, the first of the least loaded from there on.
func (d *dealer) deal(byLoad bool) (best int) {
	loads, best := d.loads, d.next
	if byLoad {
		least := loads[best]
		for k := following(best, len(loads)); k != d.next && least > d.floor; k = following(k, len(loads)) {
			if loads[k] < least {
				best, least = k, loads[k]
			}
		}
		d.floor = least
	}
	d.next = following(best, len(loads))
	return best
}

func (d *dealer) lighten(i int32) {
	d.loads[i]--
	d.floor = min(d.floor, d.loads[i])
}

func following(i, count int) int {
	if i+1 == count {
		return 0
	}
	return i + 1
}
