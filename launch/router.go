package launch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
)

// mostListed replicas are spelt out; seq counts out more.
const mostListed = 4

// port is where the deployment takes requests.
func (w *writer) port() int {
	if w.routed() && w.PrefillReplicas == 0 {
		return 8080 // The replicas keep 8000.
	}
	return 8000
}

// route adds the step that starts the router.
func (w *writer) route() {
	example := roleNames[engine.Aggregated]
	if w.PrefillReplicas > 0 {
		example = roleNames[engine.Prefill]
	}
	w.notef("The router finds replicas by names such as %s-1: put their addresses in place. Replicas on one host each need their own port and CUDA_VISIBLE_DEVICES.", example)
	w.notef("The replicas accept requests from any address, without a key: keep them on a private network.")
	w.Steps = append(w.Steps, Step{Title: "Start the router", Text: dialectOf(w.Engine).route(w)})
}

// addresses lists a pool's replicas, each in a format whose %s is its host and port.
func addresses(role engine.Role, count int, format string) []any {
	pattern := fmt.Sprintf(format, fmt.Sprintf("%s-%%g:%d", roleNames[role], ports[role]))
	if count > mostListed {
		return []any{code(fmt.Sprintf("$(seq -f '%s' %d)", pattern, count))}
	}
	list := make([]any, count)
	for i := range list {
		list[i] = code(fmt.Sprintf(pattern, float64(i+1)))
	}
	return list
}

// keepsRanks reports whether a turn must find the attention rank that has its history.
func (w *writer) keepsRanks() bool { return w.DP > 1 && w.Routing == calc.StickyRouting && w.Turns > 1 }

func (w *writer) vllmRouter() string {
	c := newCommand(router, "vllm-router")
	c.setIf(w.keepsRanks(), "vllm_ranks", w.DP)
	return w.httpRouter(c, "vllm_pools")
}

func (w *writer) sglangRouter() string {
	c := newCommand(router, "python", "-m", "sglang_router.launch_router")
	c.turnOn(w.keepsRanks(), "sglang_ranks")
	return w.httpRouter(c, "sglang_pools")
}

// httpRouter adds what those two have in common. pools is the setting for separate prefill.
func (w *writer) httpRouter(c *command, pools string) string {
	c.set("port", w.port())
	c.set("routing", w.Routing)
	list := func(words []any) {
		for _, word := range words {
			c.add(word)
		}
	}
	if w.PrefillReplicas == 0 {
		c.add(router.flag("replicas").name())
		list(addresses(engine.Aggregated, w.Replicas, "http://%s"))
		return c.String()
	}
	c.turnOn(true, pools)
	list(addresses(engine.Prefill, w.PrefillReplicas, router.flag("prefill_replicas").name()+" http://%s"))
	list(addresses(engine.Decode, w.Replicas, router.flag("decode_replicas").name()+" http://%s"))
	return c.String()
}

// trtllmRouter is only for separate prefill. vLLM's serves any replicas with OpenAI's API.
func (w *writer) trtllmRouter() string {
	if w.PrefillReplicas == 0 {
		return w.httpRouter(newCommand(router, "vllm-router"), "")
	}
	urls := func(role engine.Role, count int) code {
		var list strings.Builder
		for _, line := range addresses(role, count, "    - %s") {
			list.WriteString("\n" + text(line))
		}
		return code(list.String())
	}
	c := newCommand(trtllmRouter, "trtllm-serve", "disaggregated")
	c.set("address", "localhost")
	c.set("port", w.port())
	c.set("backend", "pytorch")
	c.set("prefill_count", w.PrefillReplicas)
	c.set("routing", w.Routing)
	c.set("prefill_replicas", urls(engine.Prefill, w.PrefillReplicas))
	c.set("decode_count", w.Replicas)
	c.set("decode_routing", w.Routing)
	c.set("decode_replicas", urls(engine.Decode, w.Replicas))
	return strings.ReplaceAll(c.withFile("router.yml", true), ": \n", ":\n")
}

// routing is what a router's command says. Its lists are indexed by role.
type routing struct {
	policy string
	counts [3]int
	ports  [3][]string
}

func readRouter(v *invocation, files func(string) (node, bool)) (r routing) {
	s := newSettings(v.program)
	s.takeArguments(v.args, files)
	r.policy = s.choice("routing")
	lists := [...]string{engine.Aggregated: "replicas", engine.Prefill: "prefill_replicas", engine.Decode: "decode_replicas"}
	if v.program == trtllmRouter {
		for role, setting := range lists {
			for address := range strings.FieldsSeq(s.values[setting]) {
				r.list(role, address)
			}
		}
		return r
	}
	role := -1 // whose addresses follow
	for _, word := range v.args {
		if name, value, _ := strings.Cut(word, "="); isFlag(name) {
			role, word = -1, value
			if f := s.lookUp(name); f != nil {
				role = slices.Index(lists[:], f.Setting)
			}
		}
		if role >= 0 && strings.Contains(word, "://") {
			r.list(role, word)
		}
	}
	return r
}

func (r *routing) list(role int, address string) {
	r.counts[role]++
	if port := address[strings.LastIndex(address, ":")+1:]; len(r.ports[role]) < mostInvocations && !slices.Contains(r.ports[role], port) {
		r.ports[role] = append(r.ports[role], port)
	}
}

// roleOf is that of the only pool that has a server on the port.
func (r *routing) roleOf(port string) engine.Role {
	switch prefills, decodes := slices.Contains(r.ports[engine.Prefill], port), slices.Contains(r.ports[engine.Decode], port); {
	case prefills == decodes:
		return engine.Aggregated
	case prefills:
		return engine.Prefill
	default:
		return engine.Decode
	}
}

// apply believes the router's count of replicas, since one command may be run on many hosts.
func (r *routing) apply(to *Reading) {
	const from = "the router"
	to.add("routing", r.policy, from)
	if count := max(r.counts[engine.Aggregated], r.counts[engine.Decode]); count > to.replicas() {
		to.add("replicas", strconv.Itoa(count), from)
	}
	if to.Get("prefill_replicas") != "" {
		to.add("prefill_replicas", strconv.Itoa(r.counts[engine.Prefill]), from)
	}
}
