package form

import (
	"slices"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/stable"
	"github.com/ridgepoint/ridgepoint/plan"
)

const trafficSection calc.Section = "Traffic details"

// trafficDetails go into one closed section, whatever their own.
var trafficDetails = []string{
	"input_p99", "output_p99", "turns", "turn_tokens", "think_s", "cached_tokens", "length_spread", "arrivals", "burstiness", "requests",
}

// closedOrder is that of the sections that start closed, after all the others.
var closedOrder = []calc.Section{trafficSection, calc.EngineSection, calc.SpeculationSection, calc.DisaggregationSection, calc.WhatIfSection}

// hints say what a closed section holds, until something in it is set.
var hints = map[calc.Section]string{
	trafficSection:             "Tails, turns, prefix",
	calc.EngineSection:         "",
	calc.SpeculationSection:    "Off",
	calc.DisaggregationSection: "Off",
	calc.WhatIfSection:         "Low rank, other kernels",
}

type section struct {
	name   calc.Section
	fields []calc.Field
}

// allSections sorts the fields once, for every form.
var allSections = func() (list []section) {
	for _, field := range fields {
		name := field.Section
		if slices.Contains(trafficDetails, field.Name) {
			name = trafficSection
		}
		i := slices.IndexFunc(list, func(s section) bool { return s.name == name })
		if i < 0 {
			i, list = len(list), append(list, section{name: name})
		}
		list[i].fields = append(list[i].fields, field)
	}
	stable.Sort(list, func(a, b section) int { return slices.Index(closedOrder, a.name) - slices.Index(closedOrder, b.name) })
	return list
}()

// sections lists those that have inputs to offer.
func (b *builder) sections() (list []section) {
	for _, s := range allSections {
		if s.fields = slices.DeleteFunc(slices.Clone(s.fields), func(f calc.Field) bool { return !b.offers(f.Name) }); len(s.fields) > 0 {
			list = append(list, s)
		}
	}
	return list
}

// shows reports whether a field's input is in sight.
func (b *builder) shows(f calc.Field) bool {
	return b.p.Get(f.Name) != "" || b.applies(f.Name) || b.blames(f.Name)
}

// applies reports whether a field could change the answer.
func (b *builder) applies(name string) bool {
	s := &b.resolved
	varied := func(name string) bool { return slices.Contains(b.varied, name) }
	pools, turns := s.PrefillReplicas > 0 || varied("prefill_replicas"), s.Turns > 1 || s.Trace != nil || varied("turns")
	switch name {
	case "concurrency", "rate", "batch":
		return name == b.loadKind()
	case "dp", "ep":
		return b.hasExperts()
	case "prefill_dp", "prefill_ep":
		return pools && b.hasExperts()
	case "prefill_tp", "prefill_pp", "prefill_max_batch_tokens", "prefill_max_seqs":
		return pools
	case "routing":
		return max(s.Replicas, s.DP, s.PrefillReplicas) > 1 || varied("replicas") || varied("dp")
	case "draft_tokens", "accepted_tokens":
		return s.Speculation != "" || varied("speculation")
	case "draft_model":
		return s.Speculation == engine.DraftModel || varied("speculation")
	case "turn_tokens", "offload_gib":
		return turns
	case "stream_interval":
		e, err := engine.Lookup(s.Engine, "")
		return err == nil && e.StreamInterval > 0 && !s.Offline
	}
	return b.appliesToLoad(name, turns)
}

func (b *builder) appliesToLoad(name string, turns bool) bool {
	s := &b.resolved
	rate := s.Rate > 0 || slices.Contains(b.varied, "rate")
	switch name {
	case "think_s":
		return turns || (!rate && s.Batch == 0)
	case "arrivals":
		return rate
	case "burstiness":
		return rate && s.Arrivals != calc.EvenArrivals
	case "length_spread":
		return s.InputP99 == 0 || s.OutputP99 == 0
	case "trace_speed":
		return s.Trace != nil
	}
	return true
}

// summary says what is set in a closed section, by the reader or by their workload.
func (b *builder) summary(s section) string {
	var names []string
	for i := range s.fields {
		f := &s.fields[i]
		filled := s.name == trafficSection && b.p.Get("workload") != "" && slices.Contains([]string{"turns", "think_s"}, f.Name)
		if text := b.resolved.Get(f.Name); f.Name == "engine" || b.p.Get(f.Name) != "" || (filled && text != "" && text != f.Default) {
			names = append(names, f.Name)
		}
	}
	if s.name == trafficSection && len(names) == 0 && b.resolved.InputP99+b.resolved.OutputP99 > 0 {
		return "Long tails"
	}
	return plan.Describe(b.p.Calculator(), b.resolved, names...)
}

// reveals reports whether a closed section holds something that the reader must see.
func (b *builder) reveals(s section) bool {
	return slices.ContainsFunc(s.fields, func(f calc.Field) bool {
		return b.blames(f.Name) || (s.name == calc.WhatIfSection && b.p.Get(f.Name) != "")
	})
}
