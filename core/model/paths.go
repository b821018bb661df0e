package model

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// Checkpoints say which modules they quantise, and how, by name, glob or regular
// expression. This file spells out the path of each matrix as the families
// write it, and matches whole paths, as engines do.

// maxPathBytes is far beyond any module's path.
const maxPathBytes = 512

// A slot is a matrix of a layer that a checkpoint may store in its own way.
// Matrices that engines fuse are one slot.
type slot uint8

const (
	plainSlot slot = iota // routers, gates and the like, which stay in 16 bits
	attentionIn
	attentionCompress
	attentionExpand
	attentionIndex
	attentionOut
	recurrentIn
	recurrentOut
	mlpUp
	mlpDown
	sharedUp
	sharedDown
	expertsUp
	expertsDown
	// The rest are quantised only by an entry that names nothing else.
	expertSpace
	headSlot
	slotCount
)

// slots is a set of them.
type slots uint16

const usualSlots slots = 1<<expertSpace - 1<<attentionIn

func (set slots) has(s slot) bool { return set&(1<<s) != 0 }

// A spelling gives a slot's paths below its layer: any block, then any leaf.
// The first of each is the one that [Model.Config] writes.
type spelling struct{ blocks, leaves []string }

// spellings lists the paths of every slot, leaving out those that in this model
// would name something else.
func (r *reader) spellings(hasTower bool) [slotCount]spelling {
	attention, recurrent := "self_attn attention self_attention", "linear_attn mamba"
	feedForward := "mlp feed_forward block_sparse_moe moe ffn"
	mlp, up, down := "dense_mlp mlp feed_forward ffn shared_mlp", "up_proj w3 w13 input_linear", "down_proj w2 output_linear"
	if !hasTower || r.given["compress_ratios"] != nil { // vision towers use these
		attention, up, down = attention+" attn", up+" fc1", down+" fc2"
	}
	if r.flag("one_block_per_layer", r.given["hybrid_override_pattern"] != nil) {
		attention, recurrent, feedForward, mlp = attention+" mixer", recurrent+" mixer", feedForward+" mixer", mlp+" mixer"
	}
	shared, experts := "shared_experts shared_mlp share_expert", "experts experts.0 moe block_sparse_moe"
	if r.flag("mlp_beside_experts", false) { // mlp is the dense one alone
		feedForward, shared = "moe", shared+" mlp"
	}
	within := func(blocks string) string { // each feed-forward block has them
		var paths strings.Builder
		for outer := range strings.FieldsSeq(feedForward) {
			paths.WriteString(strings.ReplaceAll(blocks, "%", outer))
		}
		return paths.String()
	}
	shared += within(" %.shared_experts %.shared_expert %.shared_mlp")
	experts += within(" %.experts %.experts.0")
	spell := func(blocks, leaves string) spelling { return spelling{strings.Fields(blocks), strings.Fields(leaves)} }
	return [slotCount]spelling{
		attentionIn:       spell(attention, "q_proj qkv_proj q_b_proj wq wq_b wqkv query_key_value"),
		attentionCompress: spell(attention, "kv_a_proj_with_mqa q_a_proj fused_qkv_a_proj wq_a wkv"),
		attentionExpand:   spell(attention, "kv_b_proj"),
		attentionIndex:    spell(attention, "indexer.wq_b index_q_proj"),
		attentionOut:      spell(attention, "o_proj wo wo_a wo_b"),
		recurrentIn:       spell(recurrent, "in_proj in_proj_qkv in_proj_qkvz"),
		recurrentOut:      spell(recurrent, "out_proj"),
		mlpUp:             spell(mlp, up),
		mlpDown:           spell(mlp, down),
		sharedUp:          spell(shared, up),
		sharedDown:        spell(shared, down),
		expertsUp:         spell(experts, up),
		expertsDown:       spell(experts, down),
		expertSpace:       spell("expert_space "+feedForward, "fc1_latent_proj fc2_latent_proj"),
	}
}

// A matcher finds what the entries of a list name.
type matcher struct {
	paths  [slotCount][]string // as in layer 0, with a dot at each end
	joined string              // all paths, to rule a glob out quickly
	layers int                 // the prediction layer, if there is one, is number layers
	named  map[string]slots    // by a glob over layer 0
}

func newMatcher(spellings [slotCount]spelling, layers int) *matcher {
	m := &matcher{layers: layers, named: map[string]slots{}}
	for s, spelt := range spellings {
		for _, block := range spelt.blocks {
			for _, leaf := range spelt.leaves {
				m.paths[s] = append(m.paths[s], ".model.layers.0."+block+"."+leaf+".")
			}
		}
	}
	m.paths[headSlot] = []string{".model.lm_head.", ".model.head.", ".model.output_layer."}
	m.joined = strings.Join(slices.Concat(m.paths[:]...), "")
	return m
}

// cover returns the slots that entries name in each layer, and the first entry
// that it does not understand. The output projection is in every layer's set.
func (m *matcher) cover(entries []string) (covered []slots, unread string) {
	covered = make([]slots, m.layers+1)
	for _, entry := range entries {
		globs, understood := globsIn(entry)
		for _, glob := range globs {
			understood = m.mark(covered, glob) && understood
		}
		if !understood && unread == "" {
			unread = clip(entry)
		}
	}
	return covered, unread
}

var pathSynonyms = strings.NewReplacer("gate_up_proj", "up_proj", ".h.", ".layers.", ".weight", "")

func globsIn(entry string) (globs []string, ok bool) {
	entry = strings.ToLower(strings.TrimSpace(entry))
	expression, isExpression := strings.CutPrefix(entry, "re:")
	switch {
	case entry == "linear": // compressed-tensors names classes too
		return []string{"*"}, true
	case strings.HasSuffix(entry, "fusedmoe"):
		return []string{"experts"}, true
	case isExpression:
		if globs, ok = globsOf(expression); !ok {
			return nil, false
		}
	case strings.HasPrefix(entry, "layers.("): // as [Model.Config] writes it
		numbers, module, _ := strings.Cut(entry[len("layers.("):], ")")
		for number := range strings.SplitSeq(numbers, "|") {
			globs = append(globs, "layers."+number+module)
		}
	case strings.ContainsAny(entry, `\(|^$+`), strings.HasPrefix(entry, ".*"):
		return globsIn("re:.*(" + entry + ")")
	default:
		globs = []string{entry}
	}
	for i, glob := range globs {
		globs[i] = withoutRoot(pathSynonyms.Replace(glob))
	}
	return globs, len(entry) <= maxPathBytes || !isExpression
}

// withoutRoot drops the names under which wrappers keep the language model. A
// tower's name stays, and so matches nothing.
func withoutRoot(glob string) string {
	for {
		rest := strings.TrimLeft(glob, "*.")
		end := strings.IndexAny(rest, "*.")
		roots := []string{"model", "language_model", "text_model", "backbone", "thinker", "llm", "transformer", "decoder"}
		if end < 0 || !slices.Contains(roots, rest[:end]) {
			return strings.Trim(glob, ".")
		}
		glob = rest[end:]
	}
}

// mark adds what a glob names, and reports whether it is understood: it may
// well name nothing, if it is of a tower or of a small module.
func (m *matcher) mark(covered []slots, glob string) bool {
	before, after, inLayer := strings.Cut(glob, "layers.")
	if strings.Contains(before, "mtp") {
		if _, module, found := strings.Cut(after, "."); found {
			covered[m.layers] |= m.slotsNamed(module) & usualSlots
		} else if inLayer || strings.Trim(before, ".*") == "mtp" {
			covered[m.layers] |= usualSlots
		}
		return true
	}
	number := after[:len(after)-len(strings.TrimLeft(after, "0123456789[]-"))]
	selector, module := "*", after[len(number):]
	if number != "" {
		if selector, glob = number, before+"layers.0"+module; strings.HasPrefix(module, "*") {
			selector += "*"
		}
	}
	named := m.slotsNamed(glob)
	if layer, err := strconv.Atoi(selector); err == nil && layer >= 0 && layer <= m.layers {
		covered[layer] |= named
	} else if err != nil && named != 0 {
		for layer := range covered {
			if selected, _ := path.Match(selector, strconv.Itoa(layer)); selected {
				covered[layer] |= named
			}
		}
	}
	return named != 0 || !inLayer || strings.Trim(before, ".*") != "" || isMinor(module)
}

// isMinor reports whether a path within a layer is of something that has no slot
// of its own: a vector, a gate, or a matrix that goes with the one beside it.
func isMinor(module string) bool {
	return strings.HasSuffix(module, ".d") || containsAny(module, "norm", "embed", "head", "rout", "gate", "conv", "bias",
		"index", "_proj", "experts.", "a_log", "sink", "scal", "compress", "hc_", "per_layer", ".w1", ".wk", ".wv", ".wg")
}

// slotsNamed matches a glob against whole names anywhere in each path. Expert 0
// stands for all, as engines store a layer's experts alike.
func (m *matcher) slotsNamed(glob string) slots {
	for piece := range strings.FieldsFuncSeq(glob, func(c rune) bool { return c == '*' || c == '?' }) {
		if literal, _, _ := strings.Cut(piece, "["); !strings.Contains(m.joined, literal) {
			return 0
		}
	}
	named, known := m.named[glob]
	if known || glob == "" || len(glob) > maxPathBytes {
		return named
	}
	pattern := "*." + glob + ".*"
	for s, paths := range m.paths {
		if slices.ContainsFunc(paths, func(p string) bool { matched, _ := path.Match(pattern, p); return matched }) {
			named |= 1 << s
		}
	}
	if named&usualSlots != 0 {
		named &= usualSlots
	}
	m.named[glob] = named
	return named
}
