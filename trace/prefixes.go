package trace

import "github.com/ridgepoint/ridgepoint/core/traffic"

// Mooncake's hash_ids give each block of a prompt an id, so that prompts with a
// common start can be told without their text.
const (
	mooncakeBlockTokens = 512
	// listedChildren of a branch are in a list, which is quicker than a map. Where
	// as many again part at one place, what comes before it is a prefix that stays
	// cached, and no one conversation's history.
	listedChildren = 4
)

// appendHashes appends a hash of each id in a list such as [46, 47].
func appendHashes(hashes []uint32, list string) []uint32 {
	const basis, prime = 2166136261, 16777619 // of FNV-1a
	hash, inID := uint32(basis), false
	for i := range len(list) + 1 {
		if i < len(list) && list[i] > ',' && list[i] != '[' && list[i] != ']' && list[i] != ';' {
			hash, inID = (hash^uint32(list[i]))*prime, true
		} else if inID {
			hashes, hash, inID = append(hashes, hash), basis, false
		}
	}
	return hashes
}

// A prefixTree is a radix tree of prompts. Each adds at most one branch: the
// blocks that no prompt before it in the file had.
type prefixTree struct {
	blocks   []uint32
	branches []branch       // the first is the root, which has no blocks
	children map[fork]int32 // those beyond the lists
	forks    map[place]int  // how many of those there are
	ends     []place        // of each request's prompt; the root if it has no ids

	scope                 uint32 // prompts of different scopes share nothing
	ids, usualIDs, tokens int    // in all prompts; usualIDs is as many as blocks of the usual size would take
}

// A place is after so many blocks of a prompt, the last of them in a branch.
type place struct{ branch, depth int32 }

type fork struct {
	place
	next uint32
}

type branch struct {
	from           place
	first, count   int32 // in blocks
	child, sibling int32 // the lists of children, which end in 0
	// As the prompts are taken in order of time: how deep one has come, and whose it is.
	reached, conversation int32
}

func (t *prefixTree) add(request int, hashes []uint32, tokens int) {
	if len(hashes) == 0 {
		return
	}
	if t.children == nil {
		t.children, t.forks, t.branches = map[fork]int32{}, map[place]int{}, []branch{{}}
	}
	t.ids, t.usualIDs, t.tokens = t.ids+len(hashes), t.usualIDs+(tokens+mooncakeBlockTokens-1)/mooncakeBlockTokens, t.tokens+tokens
	hashes[0] += t.scope * 0x9e3779b9
	var at place
	for i, hash := range hashes {
		b := &t.branches[at.branch]
		if along := at.depth - b.from.depth; along < b.count && t.blocks[b.first+along] == hash {
			at.depth++
		} else if child := t.child(fork{at, hash}); int(child) < len(t.branches) {
			at = place{child, at.depth + 1}
		} else {
			t.branches = append(t.branches, branch{from: at, first: int32(len(t.blocks)), count: int32(len(hashes) - i)})
			t.blocks = append(t.blocks, hashes[i:]...)
			at = place{child, int32(len(hashes))}
			break
		}
	}
	t.ends = append(append(t.ends, make([]place, request-len(t.ends))...), at)
}

// child returns the branch at a fork. If there is none, it links and returns the next to be added.
func (t *prefixTree) child(f fork) int32 {
	next, link := int32(len(t.branches)), &t.branches[f.branch].child
	for range listedChildren {
		if *link == 0 {
			*link = next
			return next
		}
		b := &t.branches[*link]
		if b.from.depth == f.depth && t.blocks[b.first] == f.next {
			return *link
		}
		link = &b.sibling
	}
	if child, known := t.children[f]; known {
		return child
	}
	t.children[f] = next
	t.forks[f.place]++
	return next
}

// blockTokens is Mooncake's size, unless the prompts have too many ids for that.
// It is then the least power of two with which the ids cover most of the tokens.
func (t *prefixTree) blockTokens() int {
	const slack = 1.25
	if float64(t.ids) <= slack*float64(t.usualIDs) {
		return mooncakeBlockTokens
	}
	tokens := 1
	for slack*float64(tokens*t.ids) < float64(t.tokens) {
		tokens *= 2
	}
	return min(tokens, mooncakeBlockTokens)
}

// match sets what each prompt finds of those before it. One without a session
// joins the conversation whose blocks it goes on from, or else starts the next
// after conversations. The requests are in order of time, and so are t.ends.
func (t *prefixTree) match(requests []traffic.Request, conversations int, pause func(int) bool) {
	blockTokens := t.blockTokens()
	for i, end := range t.ends {
		r := &requests[i]
		found := end
		for found.branch > 0 && t.branches[found.branch].reached == 0 {
			found = t.branches[found.branch].from
		}
		found.depth = min(found.depth, t.branches[found.branch].reached)
		if end.branch > 0 {
			r.CachedTokens = min(int(found.depth)*blockTokens, r.InputTokens)
		}
		if r.Conversation == 0 && found.branch > 0 && t.forks[found] < listedChildren {
			r.Conversation = int(t.branches[found.branch].conversation)
		} else if r.Conversation == 0 {
			conversations++
			r.Conversation = conversations
		}
		for at := end; at.branch > 0 && at.depth > t.branches[at.branch].reached; at = t.branches[at.branch].from {
			t.branches[at.branch].reached, t.branches[at.branch].conversation = at.depth, int32(r.Conversation)
		}
		if !pause(1) {
			return
		}
	}
}
