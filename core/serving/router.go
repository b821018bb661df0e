package serving

import "github.com/ridgepoint/ridgepoint/core/scheduler"

// A place is one attention rank of one replica.
type place struct{ replica, rank int32 }

// A port is what the cluster knows of a rank.
type port struct {
	load                       int
	frontEndFreeMs, linkFreeMs float64
}

// A router deals requests to the ranks of one pool.
type router struct {
	*Pool
	routing  Routing
	engines  []scheduler.Replica
	jobs     scheduler.Jobs
	replicas []destination
	ports    []port
	next     int     // the replica whose turn it is, which also wins a tie
	homes    []place // of each conversation, by its number
}

type destination struct{ load, nextRank int }

func (r *router) reset(pool *Pool, routing Routing, engines []scheduler.Replica) {
	*r = router{
		Pool: pool, routing: routing, engines: engines, jobs: extended(r.jobs[:0]), homes: r.homes[:0],
		replicas: append(r.replicas[:0], make([]destination, pool.Replicas)...),
		ports:    append(r.ports[:0], make([]port, pool.ranks())...),
	}
	for i := range engines {
		engines[i].Reset(pool.Config, &r.jobs)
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
	return r.routeAmongMany(conversation)
}

func (r *router) routeAmongMany(conversation int) (at place) {
	sticky := r.routing == Sticky && conversation > 0
	if sticky && conversation <= len(r.homes) {
		at = r.homes[conversation-1]
	} else if at = r.choose(); sticky { // Conversations come in the order of their numbers.
		r.homes = append(r.homes, at)
	}
	r.count(at, +1)
	return at
}

func (r *router) choose() place {
	replica := r.next
	if r.routing != RoundRobin {
		for i, k := 1, r.next; i < r.Replicas; i++ {
			if k = following(k, r.Replicas); r.replicas[k].load < r.replicas[replica].load {
				replica = k
			}
		}
	}
	r.next = following(replica, r.Replicas)

	d, ports := &r.replicas[replica], r.ports[replica*r.Ranks:]
	rank := d.nextRank
	if r.routing == LeastLoaded || (r.routing == Sticky && !r.RanksInTurn) {
		for i, k := 1, rank; i < r.Ranks; i++ {
			if k = following(k, r.Ranks); ports[k].load < ports[rank].load {
				rank = k
			}
		}
	}
	d.nextRank = following(rank, r.Ranks)
	return place{int32(replica), int32(rank)}
}

func following(i, count int) int {
	if i+1 == count {
		return 0
	}
	return i + 1
}

func (r *router) count(at place, requests int) {
	r.replicas[at.replica].load += requests
	r.port(at).load += requests
}
