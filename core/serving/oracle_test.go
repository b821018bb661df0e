package serving

import (
	"math"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/core/roofline"
	"github.com/ridgepoint/ridgepoint/core/scheduler"
	"github.com/ridgepoint/ridgepoint/core/traffic"
)

// The oracle is a cluster as an engine would write it: lists of requests, and one
// step at a time that visits every request of every rank. It takes no shortcut,
// and shares only the requests and the settings with the code that it checks.

type plainRequest struct {
	traffic.Request
	index, steps int
	from, at     *plainRank
	readyMs      float64
	left, hit    int // tokens of the prompt in hand
	decode       bool
	preemptions  int
	tokenMs      []float64 // when each step gave it tokens
}

type plainRank struct {
	*plainReplica
	waiting, running   []*plainRequest
	inbound, inTransit []*plainRequest
	gpu, host          []plainHistory
	load               int
	frontEndMs, linkMs float64
	served             []*plainRequest
}

type plainHistory struct {
	conversation int
	tokens       float64
	offloaded    bool
}

type plainReplica struct {
	scheduler.Config
	cluster                    *oracle
	ranks                      []*plainRank
	nextRank                   int
	nowMs, plannedAtMs, nextMs float64
	heldSteps                  int
	stepping, idle             bool
}

type plainPool struct {
	*Pool
	replicas []*plainReplica
	next     int
	homes    map[int]*plainRank
}

type oracle struct {
	Cluster
	source          traffic.Source
	decode, prefill plainPool
	all, inFlight   []*plainRequest // the second on the link, until they are ready
	nowMs           float64
}

// runOracle runs a workload that has an end.
func runOracle(c Cluster, w traffic.Workload) *oracle {
	o := &oracle{Cluster: c}
	o.Decode.Replicas = max(c.Decode.Replicas, 1)
	o.decode, o.prefill = o.newPool(&o.Decode), o.newPool(&o.Prefill)
	if w.Trace != nil {
		o.source = traffic.Play(w, 1)
	} else {
		g := new(traffic.Generator)
		g.Reset(w)
		o.source = g
	}
	replicas := slices.Concat(o.decode.replicas, o.prefill.replicas)
	for {
		event, atMs := o.send, o.source.NextMs()
		for _, r := range o.inFlight {
			if r.readyMs < atMs {
				event, atMs = func() { o.deliver(r) }, r.readyMs
			}
		}
		for _, p := range replicas {
			if p.nextMs < atMs {
				event, atMs = p.advance, p.nextMs
			}
		}
		if math.IsInf(atMs, 1) {
			return o
		}
		o.nowMs = atMs
		event()
	}
}

func (o *oracle) newPool(pool *Pool) plainPool {
	p := plainPool{Pool: pool, homes: map[int]*plainRank{}}
	for range pool.Replicas {
		replica := &plainReplica{Config: pool.Filled(), cluster: o, nextMs: math.Inf(1), idle: true}
		for range replica.Ranks {
			replica.ranks = append(replica.ranks, &plainRank{plainReplica: replica, frontEndMs: o.SetupMs})
		}
		p.replicas = append(p.replicas, replica)
	}
	return p
}

// pick takes the next in turn or, by load, the first of the least loaded from there on.
func pick(next *int, loads []int, byLoad bool) int {
	best := *next
	for i := range loads {
		if k := (*next + i) % len(loads); byLoad && loads[k] < loads[best] {
			best = k
		}
	}
	*next = (best + 1) % len(loads)
	return best
}

func (p *plainPool) route(routing Routing, conversation int) *plainRank {
	rank := p.homes[conversation]
	if rank == nil {
		loads := make([]int, len(p.replicas))
		for i, replica := range p.replicas {
			for _, k := range replica.ranks {
				loads[i] += k.load
			}
		}
		replica := p.replicas[pick(&p.next, loads, routing != RoundRobin)]
		loads = make([]int, len(replica.ranks))
		for i, k := range replica.ranks {
			loads[i] = k.load
		}
		rank = replica.ranks[pick(&replica.nextRank, loads, routing == LeastLoaded || routing == Sticky && !p.RanksInTurn)]
	}
	if routing == Sticky && conversation > 0 {
		p.homes[conversation] = rank
	}
	rank.load++
	return rank
}

func (o *oracle) send() {
	r := &plainRequest{index: len(o.all)}
	o.source.Next(&r.Request)
	o.all = append(o.all, r)
	r.steps = decodeSteps(&o.decode.replicas[0].Config, r.OutputTokens, r.index)
	if o.disaggregated() {
		r.from = o.prefill.route(o.Routing, r.Conversation)
	} else {
		r.from = o.decode.route(o.Routing, r.Conversation)
		r.at = r.from
	}
	r.from.frontEndMs = max(r.from.frontEndMs, r.SentMs) + (o.FrontEnd.RequestMs + o.FrontEnd.TokenMs*float64(r.InputTokens))
	readyMs := r.from.frontEndMs + o.FrontEnd.TransitMs + o.FrontEnd.StreamMs*float64(len(r.from.decoding()))
	if o.disaggregated() && o.Link.ReservesFirst {
		o.askDecoder(r, readyMs)
	} else {
		r.from.enqueue(&r.from.waiting, r, readyMs)
	}
}

func (o *oracle) askDecoder(r *plainRequest, readyMs float64) {
	r.at = o.decode.route(o.Routing, 0)
	r.at.enqueue(&r.at.inbound, r, readyMs)
}

func (o *oracle) transfer(r *plainRequest) {
	tokens := float64(r.InputTokens)
	book := func(k *plainRank, s scheduler.Size) float64 {
		ms, hidden := s.SequenceBytes+s.TokenBytes*tokens, 0.0
		if o.Link.Streams {
			hidden = ms * (1 - min(float64(o.Prefill.MaxBatchTokens)/tokens, 1))
		}
		k.linkMs = max(k.linkMs, o.nowMs-hidden) + ms
		return k.linkMs
	}
	r.readyMs = max(book(r.from, o.Link.Send), book(r.at, o.Link.Receive)) + o.Link.LatencyMs
	o.inFlight = append(o.inFlight, r)
}

func (o *oracle) deliver(r *plainRequest) {
	o.inFlight, r.from.inTransit = without(o.inFlight, r), without(r.from.inTransit, r)
	r.from.retain(r)
	if len(r.from.waiting) > 0 {
		r.from.wake(o.nowMs)
	}
	r.at.enqueue(&r.at.waiting, r, o.nowMs)
}

func without(list []*plainRequest, r *plainRequest) []*plainRequest {
	return slices.DeleteFunc(list, func(other *plainRequest) bool { return other == r })
}

func (k *plainRank) enqueue(queue *[]*plainRequest, r *plainRequest, readyMs float64) {
	r.readyMs, *queue = readyMs, append(*queue, r)
	k.wake((*queue)[0].readyMs)
}

func (p *plainReplica) wake(atMs float64) {
	if !p.stepping {
		p.nextMs = min(p.nextMs, max(atMs, p.cluster.nowMs))
	}
}

func (p *plainReplica) advance() {
	startMs := p.nowMs
	p.nowMs = p.nextMs
	if !p.stepping {
		p.plan()
		return
	}
	if p.stepping, p.idle, p.plannedAtMs = false, false, p.nowMs; p.Async {
		p.plannedAtMs = startMs
	}
	for _, k := range p.ranks {
		k.endStep()
	}
}

func (p *plainReplica) plan() {
	if !slices.ContainsFunc(p.ranks, func(k *plainRank) bool { return len(k.running) > 0 }) {
		p.plannedAtMs = p.nowMs
	}
	all := func(is func(*plainRank) bool) bool {
		return !slices.ContainsFunc(p.ranks, func(k *plainRank) bool { return !is(k) })
	}
	if p.heldSteps++; p.heldSteps >= p.BalanceSteps || !all(func(k *plainRank) bool { return len(k.decoding()) > 0 }) ||
		all(func(k *plainRank) bool { return len(k.running) > len(k.decoding()) || k.hasTurn() }) {
		p.heldSteps = 0
	}
	s := roofline.Step{Cold: p.idle}
	var rows, prefills, reloadMs float64
	rowsEach := float64(p.DraftTokens + 1)
	for _, k := range p.ranks {
		own, ms := k.plan()
		s.Decodes, s.Prefills, s.PrefillTokens = max(s.Decodes, own.Decodes), max(s.Prefills, own.Prefills), max(s.PrefillTokens, own.PrefillTokens)
		s.ContextTokens, s.WindowedTokens = max(s.ContextTokens, own.ContextTokens), max(s.WindowedTokens, own.WindowedTokens)
		s.AttendedTokens = max(s.AttendedTokens, own.AttendedTokens*own.PrefillTokens)
		rows, prefills, reloadMs = rows+own.Decodes*rowsEach+own.PrefillTokens, prefills+own.Prefills, max(reloadMs, ms)
	}
	if rows > 0 {
		s.ContextTokens, s.WindowedTokens = s.ContextTokens/max(s.Decodes, 1), s.WindowedTokens/max(s.Decodes, 1)
		s.AttendedTokens /= max(s.PrefillTokens, 1)
		s.PeerTokens, s.PeerPrefills = rows-s.Decodes*rowsEach-s.PrefillTokens, prefills-s.Prefills
		p.stepping, p.nextMs = true, p.nowMs+(p.StepMs(s)+reloadMs)
		return
	}
	p.nextMs = math.Inf(1)
	for _, k := range p.ranks {
		if len(k.waiting) > 0 && len(k.waiting[0].tokenMs) > 0 && p.Role == engine.Decode {
			p.nextMs = p.nowMs // One that was preempted has room again.
			return
		}
		for _, queue := range [][]*plainRequest{k.waiting, k.inbound} {
			if len(queue) > 0 && queue[0].readyMs > p.nowMs {
				p.nextMs = min(p.nextMs, queue[0].readyMs)
			}
		}
	}
	p.idle = true
}

// plan returns the rank's step, with sums for its mean lengths.
func (k *plainRank) plan() (s roofline.Step, reloadMs float64) {
	k.served = nil
	if k.Role == engine.Decode {
		k.join()
	} else if k.PrefillFirst {
		reloadMs = k.prefill(&s)
	}
	if s.Prefills > 0 {
		return s, reloadMs
	}
	preempted := k.preempt()
	k.served = k.decoding()
	for _, r := range k.served {
		s.Decodes++
		s.ContextTokens += k.tokens(r)
		s.WindowedTokens += min(k.tokens(r), k.Cache.WindowTokens)
	}
	switch {
	case preempted:
	case k.Role == engine.Decode:
		k.grant(&s)
	case !k.PrefillFirst:
		reloadMs = k.prefill(&s)
	}
	return s, reloadMs
}

func (k *plainRank) decoding() []*plainRequest {
	return slices.DeleteFunc(slices.Clone(k.running), func(r *plainRequest) bool { return !r.decode })
}

func (k *plainRank) tokensAfter(r *plainRequest, steps int) float64 {
	return float64(r.InputTokens+1) + k.AcceptedTokens*float64(steps)
}

func (k *plainRank) tokens(r *plainRequest) float64 {
	if len(r.tokenMs) == 0 || k.Role == engine.Prefill {
		return float64(r.InputTokens)
	}
	return k.tokensAfter(r, len(r.tokenMs)-1)
}

func (k *plainRank) bytes(s scheduler.Size, tokens float64) float64 {
	return s.SequenceBytes + s.TokenBytes*(tokens-float64(k.Cache.SharedTokens)) + s.WindowTokenBytes*min(tokens, k.Cache.WindowTokens)
}

// held is the cache of the admitted requests, now and at their last tokens, and what a step adds to it.
func (k *plainRank) held(more ...*plainRequest) (now, final, growth float64) {
	s := k.Cache.Running
	for _, list := range [][]*plainRequest{k.running, k.inTransit, more} {
		for _, r := range list {
			steps := r.steps
			if k.Role == engine.Prefill {
				steps = 0
			}
			now, final = now+k.bytes(s, k.tokens(r)), final+k.bytes(s, k.tokensAfter(r, steps))
			if r.decode && k.tokens(r) < k.Cache.WindowTokens {
				growth += k.AcceptedTokens * s.WindowTokenBytes
			}
			if r.decode {
				growth += k.AcceptedTokens * s.TokenBytes
			}
		}
	}
	return now, final, growth
}

func (k *plainRank) hasRoom(r *plainRequest, s *roofline.Step) bool {
	now, final, growth := k.held(r)
	return len(k.running)+len(k.inTransit) == 0 || now+max(k.ReservedOutput*(final-now), min(s.Decodes, 1)*growth) <= k.Cache.Bytes
}

func (k *plainRank) hasTurn() bool {
	return len(k.waiting) > 0 && k.waiting[0].readyMs <= k.plannedAtMs && len(k.running) < k.MaxSeqs
}

func (k *plainRank) prefill(s *roofline.Step) (reloadMs float64) {
	budget := k.MaxBatchTokens - int(s.Decodes)*(k.DraftTokens+1)
	for i := 0; budget > 0 && k.heldSteps == 0; i++ {
		if i == len(k.running) {
			if !k.hasTurn() || !k.hasRoom(k.waiting[0], s) {
				break
			}
			k.running, k.waiting = append(k.running, k.waiting[0]), k.waiting[1:]
			reloadMs += k.lookUp(k.running[i])
		}
		if r := k.running[i]; !r.decode {
			chunk := min(budget, r.left)
			s.AddChunk(k.tokens(r)-float64(r.left), float64(chunk))
			budget -= chunk
			if r.left -= chunk; r.left == 0 {
				k.served = append(k.served, r)
			}
		}
	}
	return reloadMs
}

func (k *plainRank) preempt() (preempted bool) {
	for len(k.running) > 1 && k.ReservedOutput < 1 {
		if now, _, growth := k.held(); growth == 0 || now+growth <= k.Cache.Bytes {
			break
		}
		r := k.running[len(k.running)-1]
		k.running, preempted = k.running[:len(k.running)-1], true
		if r.preemptions++; r.decode {
			k.retain(r)
		}
		if r.decode = false; k.Role == engine.Decode {
			k.inbound = slices.Insert(k.inbound, 0, r)
		} else {
			k.waiting = slices.Insert(k.waiting, 0, r)
		}
	}
	return preempted
}

func (k *plainRank) grant(s *roofline.Step) {
	for len(k.inbound) > 0 && k.inbound[0].readyMs <= k.plannedAtMs && k.hasRoom(k.inbound[0], s) {
		r := k.inbound[0]
		k.inbound, k.inTransit = k.inbound[1:], append(k.inTransit, r)
		switch {
		case len(r.tokenMs) > 0:
			k.waiting = slices.Insert(k.waiting, 0, r)
		case k.cluster.Link.ReservesFirst:
			r.from.enqueue(&r.from.waiting, r, k.nowMs)
		default:
			k.cluster.transfer(r)
		}
	}
}

func (k *plainRank) join() {
	for k.hasTurn() {
		r := k.waiting[0]
		k.waiting, k.inTransit, k.running = k.waiting[1:], without(k.inTransit, r), append(k.running, r)
		if r.decode = true; len(r.tokenMs) == 0 {
			r.tokenMs = []float64{k.nowMs}
			k.endIfDone(r)
		}
	}
}

func (k *plainRank) endStep() {
	for _, r := range k.served {
		if r.decode {
			r.tokenMs = append(r.tokenMs, k.nowMs)
		}
	}
	k.evict()
	for _, r := range k.served {
		if k.Role == engine.Prefill {
			k.running, k.inTransit = without(k.running, r), append(k.inTransit, r)
			if k.load--; k.cluster.Link.ReservesFirst {
				k.cluster.transfer(r)
			} else {
				k.cluster.askDecoder(r, k.nowMs)
			}
			continue
		}
		if !r.decode {
			r.decode, r.tokenMs = true, append(r.tokenMs, k.nowMs)
		}
		k.endIfDone(r)
	}
}

func (k *plainRank) endIfDone(r *plainRequest) {
	if len(r.tokenMs) > r.steps {
		k.running = without(k.running, r)
		k.load--
		k.retain(r)
		k.cluster.source.Done(&r.Request, k.nowMs)
	}
}

// take removes a conversation's history from a list, and returns its length.
func take(list *[]plainHistory, conversation int) (tokens float64) {
	if i := slices.IndexFunc(*list, func(h plainHistory) bool { return h.conversation == conversation }); i >= 0 {
		tokens = (*list)[i].tokens
		*list = slices.Delete(*list, i, i+1)
	}
	return tokens
}

func (k *plainRank) retain(r *plainRequest) {
	if r.Conversation == 0 || k.Role == engine.Decode || k.Cache.Retained == (scheduler.Size{}) {
		return
	}
	h := plainHistory{r.Conversation, k.tokens(r), k.Cache.WritesThrough}
	take(&k.gpu, r.Conversation)
	if k.gpu = append(k.gpu, h); h.offloaded {
		k.offload(h)
	}
}

func (k *plainRank) offload(h plainHistory) {
	take(&k.host, h.conversation)
	k.host = append(k.host, h)
	k.shrink(&k.host, k.Cache.HostBytes, func(*plainHistory) {})
}

func (k *plainRank) evict() {
	if len(k.gpu) == 0 {
		return
	}
	now, _, _ := k.held()
	k.shrink(&k.gpu, k.Cache.Bytes-now, func(h *plainHistory) {
		if !h.offloaded {
			h.offloaded = true
			k.offload(*h)
		}
	})
}

// shrink evicts the oldest history token by token, or whole if it has a window or a state.
func (k *plainRank) shrink(list *[]plainHistory, room float64, evicting func(*plainHistory)) {
	s, bytes := k.Cache.Retained, 0.0
	for _, h := range *list {
		bytes += k.bytes(s, h.tokens)
	}
	for bytes > room && len(*list) > 0 {
		h := &(*list)[0]
		evicting(h)
		if own := k.bytes(s, h.tokens); s.SequenceBytes+s.WindowTokenBytes > 0 || own <= bytes-room {
			bytes, *list = bytes-own, (*list)[1:]
		} else {
			bytes, h.tokens = bytes-s.TokenBytes, h.tokens-1
		}
	}
}

func (k *plainRank) lookUp(r *plainRequest) (reloadMs float64) {
	hit := float64(r.CachedTokens)
	if c := &k.Cache; r.Conversation > 0 {
		wanted, shared := hit, float64(c.SharedTokens)
		if len(r.tokenMs) > 0 {
			wanted = k.tokens(r)
		}
		hit = min(max(take(&k.gpu, r.Conversation), shared), wanted)
		if !r.Returns && r.preemptions == 0 && c.Retained != (scheduler.Size{}) {
			hit = wanted
		}
		if onHost := take(&k.host, r.Conversation); onHost > 0 {
			k.host = append(k.host, plainHistory{conversation: r.Conversation, tokens: onHost})
			if onHost = min(onHost, wanted); onHost > hit {
				hit, reloadMs = onHost, c.ReloadMsPerByte*(k.bytes(c.Retained, onHost)-c.Retained.TokenBytes*(hit-shared))
			}
		}
		k.evict()
	}
	if r.left = max(int(k.tokens(r))-int(hit), 1); len(r.tokenMs) == 0 {
		r.hit = int(k.tokens(r)) - r.left
	}
	return reloadMs
}

// plainFigures is what the oracle saw of some requests.
type plainFigures struct {
	ttft, tpot, e2e, itl []float64
	preemptions          int
	hitRate, ratePerS    float64
}

// figures covers the requests that were sent from one share of the run to another.
func (o *oracle) figures(from, to float64) (f plainFigures) {
	list := o.all[int(from*float64(len(o.all))):int(to*float64(len(o.all)))]
	var hit, input int
	for _, r := range list {
		firstMs, lastMs := r.tokenMs[0], r.tokenMs[r.steps]
		f.ttft, f.e2e = append(f.ttft, firstMs-r.SentMs), append(f.e2e, lastMs-r.SentMs)
		if r.OutputTokens > 1 {
			f.tpot = append(f.tpot, (lastMs-firstMs)/float64(r.OutputTokens-1))
		}
		for i := range r.steps {
			f.itl = append(f.itl, r.tokenMs[i+1]-r.tokenMs[i])
		}
		hit, input, f.preemptions = hit+r.hit, input+r.InputTokens, f.preemptions+r.preemptions
	}
	f.hitRate = float64(hit) / float64(input)
	f.ratePerS = 1000 * float64(len(list)) / (list[len(list)-1].SentMs - list[0].SentMs)
	return f
}
