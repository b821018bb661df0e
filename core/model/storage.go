package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
)

// A storage says how a checkpoint holds a slot. From firstScheme up it counts
// the model's schemes.
type storage uint8

const (
	asUsual     storage = iota // a usual slot in the first scheme, any other in 16 bits
	in16Bits                   // whatever precision the model is served in
	firstScheme                // the one that holds the most weights
)

// stored sets the precision and size of x when the model is served in weights.
// That replaces the checkpoint's main precision; a matrix that the checkpoint
// keeps wider is never made narrower.
func (m *Model) stored(x Matrix, weights gpu.Precision, how storage) Matrix {
	plain := unquantisedPrecision(weights)
	held := m.schemes[max(how, firstScheme)-firstScheme]
	switch {
	case how == in16Bits, how == asUsual && !usualSlots.has(x.slot),
		(weights == gpu.NVFP4 || weights == gpu.MXFP4) && weights != m.Weights && m.widerThanFP4.has(x.slot):
		x.Precision = plain
	case how > firstScheme && (weights == m.Weights || held.weights.ValueBytes() > weights.ValueBytes()):
		x.Precision = held.weights
	default:
		x.Precision = weights
	}
	perWeight := x.Precision.StoredBytes()
	if x.Precision == held.weights {
		perWeight = held.storedBytes()
	}
	x.Bytes = float64(x.In*x.Out)*perWeight + float64(x.biases)*plain.ValueBytes()
	return x
}

// readFP4Habit reads which modules the published FP4 checkpoints of a family's
// mixtures leave in 16 bits. It stands in where the checkpoint at hand is not one.
func (r *reader) readFP4Habit(m *Model) {
	if entries := texts(r.list("fp4_ignore")); entries != nil && m.Experts() != nil {
		covered, _ := newMatcher(r.spellings(true), 0).cover(entries)
		m.widerThanFP4 = covered[0]
	}
}

func unquantisedPrecision(weights gpu.Precision) gpu.Precision {
	if weights == gpu.FP32 {
		return gpu.FP32
	}
	return gpu.BF16
}

// A holding is the scheme of one slot in one layer.
type holding struct {
	layer  int
	slot   slot
	scheme scheme
	params int
}

// store applies the rules to every matrix, and returns a short
// quantization_config of the same meaning.
func (r *reader) store(m *Model, layers []Group, count int, rules []rule) object {
	spellings := r.spellings(m.VisionParams > 0)
	holdings := r.holdings(m, layers, newMatcher(spellings, count), rules)
	m.schemes = schemesByWeight(holdings, rules[0].scheme)
	m.Weights, m.Activations = m.schemes[0].weights, m.schemes[0].activations
	if m.schemes[0] == unquantised {
		return nil
	}
	for _, h := range holdings {
		how := firstScheme + storage(slices.Index(m.schemes, h.scheme))
		if h.scheme == unquantised {
			how = in16Bits
		}
		if usual := usualSlots.has(h.slot); usual && how == firstScheme || !usual && how == in16Bits {
			how = asUsual
		}
		if h.slot == headSlot {
			m.headStorage = how
		} else {
			layers[h.layer].storage[h.slot] = how
		}
	}
	return m.quantisationConfig(holdings, spellings)
}

// holdings lists the slots of every layer, and the output projection, with the
// scheme of the last rule that names each.
func (r *reader) holdings(m *Model, layers []Group, match *matcher, rules []rule) []holding {
	holdings := []holding{{0, headSlot, unquantised, m.Hidden * m.Vocab}}
	for i, layer := range layers {
		var params [slotCount]int
		for _, x := range layer.matrices(m.Hidden) {
			params[x.slot] += x.Params()
		}
		for s := attentionIn; s < slotCount; s++ {
			if params[s] > 0 {
				holdings = append(holdings, holding{i, s, unquantised, params[s]})
			}
		}
	}
	for _, rule := range rules {
		covered, unread := match.cover(rule.entries)
		if unread != "" && r.unreadModule == "" {
			r.notef("The module %q in quantization_config is not understood, and is passed over.", unread)
			r.unreadModule = unread
		}
		for i, h := range holdings {
			if covered[h.layer].has(h.slot) {
				holdings[i].scheme = rule.scheme
			}
		}
	}
	return holdings
}

// schemesByWeight lists the quantised schemes in use, the one with the most
// weights first, or else otherwise alone.
func schemesByWeight(holdings []holding, otherwise scheme) (schemes []scheme) {
	params := map[scheme]float64{}
	for _, h := range holdings {
		if h.scheme != unquantised && params[h.scheme] == 0 {
			schemes = append(schemes, h.scheme)
		}
		params[h.scheme] += float64(h.params)
	}
	if schemes == nil {
		return []scheme{otherwise}
	}
	for i, s := range schemes {
		if params[s] > params[schemes[0]] {
			schemes[0], schemes[i] = s, schemes[0]
		}
	}
	return schemes
}

func (m *Model) quantisationConfig(holdings []holding, spellings [slotCount]spelling) object {
	config := m.schemes[0].config()
	groups := object{}
	for i, s := range m.schemes {
		group := s.config()
		group["targets"] = entriesFor(holdings, spellings, func(h holding) bool {
			return h.scheme == s && (i > 0 || !usualSlots.has(h.slot))
		})
		groups[strconv.Itoa(i)] = group
	}
	if main := child(groups, "0"); len(groups) > 1 || !isOff(main["targets"]) {
		main["targets"] = append(items(main, "targets"), everyModule)
		config = object{"config_groups": groups}
	}
	ignored := entriesFor(holdings, spellings, func(h holding) bool { return h.scheme == unquantised && usualSlots.has(h.slot) })
	if len(ignored) > 0 {
		config["ignore"] = ignored
	}
	return config
}

// entriesFor returns a short list of entries that name just the chosen holdings:
// by block where a block's slots go together, and without numbers where all layers do.
func entriesFor(holdings []holding, spellings [slotCount]spelling, chosen func(holding) bool) (entries []any) {
	var numbers [slotCount][]string
	var present [slotCount]int
	for _, h := range holdings {
		if present[h.slot]++; chosen(h) {
			numbers[h.slot] = append(numbers[h.slot], strconv.Itoa(h.layer))
		}
	}
	if numbers[headSlot] != nil {
		entries = append(entries, "lm_head")
	}
	selector := func(s slot) string {
		if len(numbers[s]) == present[s] {
			return ""
		}
		return "layers.(" + strings.Join(numbers[s], "|") + ")."
	}
	for s := attentionIn; s < headSlot; s++ {
		block := spellings[s].blocks[0]
		entry := selector(s) + block
		for other := attentionIn; other < headSlot; other++ {
			if present[other] > 0 && spellings[other].blocks[0] == block && selector(other) != selector(s) {
				entry = selector(s) + block + "." + spellings[s].leaves[0]
			}
		}
		if numbers[s] != nil && !slices.Contains(entries, any(entry)) {
			entries = append(entries, entry)
		}
	}
	return entries
}
