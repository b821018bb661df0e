package estimate

import (
	"strconv"
	"strings"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/wasm/ui/chart"
	"github.com/ridgepoint/ridgepoint/wasm/ui/format"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

// A stage is one part of the deployment, on a request's way through it.
type stage struct {
	part         calc.Part
	title, about string
	help         string
	busy         float64
	picture      g.Node
}

// deploymentCard draws a deployment that has parts: who sends, and how busy each part is.
func deploymentCard(x *calc.Explanation) g.Node {
	s := &x.Scenario
	if s.Replicas <= 1 && s.DP <= 1 && s.PrefillReplicas == 0 && x.Bottleneck != calc.FrontEndPart {
		return nil
	}
	items := g.Group{h.Li(h.Class("stage senders"), h.H3(g.Text(senders(s))), widget.Note(format.Number(x.RequestRate)+" requests/s"))}
	for _, st := range stages(x) {
		limiting := st.part == x.Bottleneck || (x.Bottleneck == "" && st.part == calc.DecodePart)
		class := "stage " + string(st.part)
		if limiting {
			class += " limiting"
		}
		items = append(items, h.Li(h.Class(class), h.Data("key", string(st.part)),
			h.H3(widget.Term(st.title, st.help), g.If(limiting, widget.Badge(bottleneckTone(st.busy), "bottleneck"))),
			widget.Note(st.about), st.picture,
			widget.Box("busy", chart.Gauge(st.busy), g.Text(format.Percent(st.busy)+" busy"))))
	}
	return widget.Card("The deployment", widget.Note(format.Int(x.GPUs)+" × "+x.GPU.Name), h.Ol(h.Class("stages"), items))
}

// saturated is the share of its capacity from which a part makes requests wait.
const saturated = 0.9

func bottleneckTone(busy float64) widget.Tone {
	if busy >= saturated {
		return widget.Warning
	}
	return widget.Info
}

func senders(s *calc.Scenario) string {
	switch {
	case s.Trace != nil:
		return "Your trace"
	case s.Concurrency > 0:
		return format.Plural(s.Concurrency, "user")
	case s.Batch > 0:
		return "Batch of " + format.Int(s.Batch)
	}
	return "Arrivals"
}

func stages(x *calc.Explanation) []stage {
	s := &x.Scenario
	front := stage{calc.FrontEndPart, "Front end", "", "It tokenises prompts and streams answers, on the hosts' processors.", x.FrontEndBusy, nil}
	if s.Replicas > 1 || s.DP > 1 || s.PrefillReplicas > 0 {
		front.title, front.about = "Router", strings.ReplaceAll(s.Routing, "_", " ")
		front.help = "It chooses a replica and a rank. The load shown is that of the front ends, which tokenise prompts and stream answers."
	}
	if s.PrefillReplicas == 0 {
		return []stage{front, pool(calc.DecodePart, "Prefill and decode", "The replicas, each of which does both.", x.Busy, s)}
	}
	prefill := s.PrefillPool()
	return []stage{
		front,
		pool(calc.PrefillPart, "Prefill", "Replicas that compute prompts.", x.PrefillBusy, &prefill),
		{calc.LinkPart, "Link", format.Millis(x.TransferMs).String() + " a request", "It carries each request's KV cache from prefill to decode.", x.LinkBusy, nil},
		pool(calc.DecodePart, "Decode", "Replicas that write answers. They step all the time, so their capacity is their cache or their running limit.", x.Busy, s),
	}
}

func pool(part calc.Part, title, help string, busy float64, s *calc.Scenario) stage {
	about := format.Plural(s.Replicas, "replica") + " of " + format.Plural(s.Parallel().GPUs(), "GPU")
	var degrees []string
	for i, degree := range []int{s.TP, s.DP, s.PP, s.EP} {
		if degree > 1 {
			degrees = append(degrees, []string{"TP", "DP", "PP", "EP"}[i]+"\u00a0"+strconv.Itoa(degree))
		}
	}
	if len(degrees) > 0 {
		about += ": " + strings.Join(degrees, ", ")
	}
	return stage{part, title, about, help, busy, replicaPicture(s.Replicas, s.Parallel().GPUs())}
}

// replicaPicture has a square for each GPU and a frame around each replica, as far as a glance can count.
func replicaPicture(replicas, gpus int) g.Node {
	const mostReplicas, mostGPUs = 12, 72
	if gpus > mostGPUs {
		return nil
	}
	drawn := min(replicas, mostReplicas, mostGPUs/gpus)
	replica := `<span class="replica">` + strings.Repeat("<i></i>", gpus) + "</span>"
	return widget.Box("replicas", h.Aria("hidden", "true"), g.Raw(strings.Repeat(replica, drawn)),
		g.If(drawn < replicas, widget.Span("note", "+"+format.Int(replicas-drawn))))
}
