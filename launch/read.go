package launch

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
)

// MaxTextBytes is the longest text that [Read] takes.
const MaxTextBytes = 1 << 20

// The errors of [Read].
var (
	ErrNoCommand = errors.New("no command in the text starts vLLM, SGLang or TensorRT-LLM")
	ErrTooLong   = errors.New("the text, with its variables filled in, is too long for a launch command; paste only the part that starts the server")
)

// A Reading is what a text says about a deployment. Of the text's values it holds
// only numbers and the names of models, so no key or token.
type Reading struct {
	Engine engine.ID
	// Role is that of a single server. Its fields never have the prefix of a pool.
	Role  engine.Role
	Taken []Taken
	// Ignored says what affects speed but cannot be stated, and Missing what the text leaves open.
	Ignored, Missing []string
}

// Taken is a field, and the flag that gave it. A model is named as in the text,
// whether or not it is a preset.
type Taken struct {
	calc.Change
	From string `json:"from"`
}

// Changes lists the fields that were taken.
func (r *Reading) Changes() []calc.Change {
	changes := make([]calc.Change, len(r.Taken))
	for i := range r.Taken {
		changes[i] = r.Taken[i].Change
	}
	return changes
}

// Get is the value of a field, or empty.
func (r *Reading) Get(field string) string {
	for i := range r.Taken {
		if r.Taken[i].Field == field {
			return r.Taken[i].Value
		}
	}
	return ""
}

// pasted mends what documents and chats do to a command.
var pasted = strings.NewReplacer(
	"\ufeff", "", unknown, "", "\u00a0", " ", " `\n", " \\\n", " ^\n", " \\\n", // the last two are Windows' ways to go on
	"“", `"`, "”", `"`, "‘", "'", "’", "'", " —", " --", " –", " --",
)

// Read finds the servers and the router that a text starts: in a command, a shell
// script, a Dockerfile, a unit file, or a manifest of Compose or Kubernetes. It runs nothing.
func Read(text string) (Reading, error) {
	if len(text) > MaxTextBytes {
		return Reading{}, ErrTooLong
	}
	text = pasted.Replace(strings.ReplaceAll(text, "\r\n", "\n"))
	const mostGrowth = 16
	f := finder{scope: scope{variables: map[string][]string{}, files: map[string][]string{}, budget: mostGrowth * MaxTextBytes}}
	f.inText(text, context{})
	if stored := f.stored; len(f.found) == 0 && len(stored) > 0 {
		f.inScript(stored[len(stored)-1], context{})
	}
	if f.budget < 0 {
		return Reading{}, ErrTooLong
	}
	var whole *node // A config file may be pasted beside its command.
	files := func(name string) (node, bool) {
		if pieces, ok := f.files[name]; ok {
			return parseYAML(strings.Join(pieces, "\n")), true
		}
		if whole == nil {
			root := parseYAML(text)
			whole = &root
		}
		return *whole, false
	}
	return readAll(f.found, files)
}

// mostInvocations are read. A text with more has replicas by the hundred, which are alike.
const mostInvocations = 1024

func readAll(found []invocation, files func(string) (node, bool)) (Reading, error) {
	if len(found) > mostInvocations {
		return Reading{}, ErrTooLong
	}
	var front routing
	for i := range found {
		if v := &found[i]; v.program == router || v.program == trtllmRouter {
			front = readRouter(v, files)
		}
	}
	var leaders, followers []Reading
	seen := map[string]bool{}
	for i := range found {
		v := &found[i]
		if v.program == router || v.program == trtllmRouter || seen[v.whole+strings.Join(v.args, " ")] {
			continue
		}
		seen[v.whole+strings.Join(v.args, " ")] = true
		if r, follows := readServer(v, files, &front); follows {
			followers = append(followers, r)
		} else {
			leaders = append(leaders, r)
		}
	}
	if len(leaders) == 0 && len(followers) == 0 {
		return Reading{}, ErrNoCommand
	}
	if len(leaders) == 0 {
		leaders = followers[:1]
	}
	r := Merge(leaders...)
	front.apply(&r)
	return r, nil
}

// readServer also reports whether the command is for a further host of a replica.
func readServer(v *invocation, files func(string) (node, bool), front *routing) (r Reading, follows bool) {
	s := newSettings(v.program)
	s.takeArguments(v.args, files)
	r = s.understand()
	r.add("engine_version", release(v.image), "the image's tag")
	r.add("gpu", v.gpu, "the node selector")
	if v.offline {
		r.add("offline", "true", "the command")
	}
	if v.copies > 1 && s.number("hosts") <= 1 {
		r.add("replicas", strconv.Itoa(v.copies*r.replicas()), "the manifest")
	}
	if role := front.roleOf(s.values["port"]); s.has("connector") && role != engine.Aggregated {
		r.Role = role
	} else if strings.Contains(s.values["connector"], "Nixl") && r.Role == engine.Aggregated {
		r.missf("The server sends its cache to another, but the text does not say whether it prefills or decodes.")
	}
	isLater := func(setting string) bool { rank, _ := strconv.Atoi(s.values[setting]); return rank > 0 }
	return r, s.has("headless") || isLater("host_rank") || isLater("first_rank") || isLater("own_rank")
}

// ReadSettings reads the settings that an engine has printed or saved. Their names
// are its flags, with or without hyphens, and an object is JSON or a Python dict.
// Unknown names are passed over.
func ReadSettings(id engine.ID, given map[string]string) Reading {
	s := newSettings(program(id))
	s.logged = true
	keys := make([]string, 0, len(given))
	for name := range given {
		keys = append(keys, name)
	}
	slices.Sort(keys)
	for _, name := range keys {
		s.take(strings.TrimLeft(name, "-"), strings.ReplaceAll(given[name], unknown, ""))
	}
	return s.understand()
}

func (r *Reading) replicas() int {
	count, _ := strconv.Atoi(r.Get("replicas"))
	return max(count, 1)
}

// alike reports whether two servers could be replicas of one pool.
func (r *Reading) alike(other *Reading) bool {
	return len(r.Taken) == len(other.Taken) && !slices.ContainsFunc(r.Taken, func(t Taken) bool { return other.Get(t.Field) != t.Value })
}

// Merge makes one deployment of at least one server. Like servers are replicas,
// and prefill servers beside decode servers give the fields with a prefix.
func Merge(servers ...Reading) Reading {
	var pools [3]*Reading
	var counts [3]int
	var all Reading
	for i := range servers {
		s := &servers[i]
		if pools[s.Role] == nil {
			pools[s.Role] = s
		}
		if !pools[s.Role].alike(s) {
			all.ignoref("The text starts servers with different settings. Only the first is taken.")
			continue
		}
		counts[s.Role] += s.replicas()
		all.takeNotes(s)
	}
	role := servers[0].Role
	if pools[engine.Prefill] != nil && pools[engine.Decode] != nil {
		role = engine.Decode
	} else if pools[engine.Prefill] != nil && pools[engine.Aggregated] != nil {
		role = engine.Aggregated // Some launchers mark only the prefill workers.
	}
	main := pools[role]
	all.Engine, all.Role, all.Taken = main.Engine, role, slices.Clone(main.Taken)
	if counts[role] > main.replicas() {
		all.add("replicas", strconv.Itoa(counts[role]), "the number of servers")
	}
	if prefill := pools[engine.Prefill]; prefill != nil && role != engine.Prefill {
		all.takePrefill(prefill, counts[engine.Prefill])
	} else if role != engine.Aggregated {
		all.missf("This is only the %s side of a deployment with separate prefill, and is predicted as a whole server. Add the other side's command.", roleNames[role])
	}
	return all
}

func (r *Reading) takeNotes(other *Reading) {
	for _, note := range other.Ignored {
		r.Ignored = noted(r.Ignored, note)
	}
	for _, note := range other.Missing {
		r.Missing = noted(r.Missing, note)
	}
}

func (r *Reading) takePrefill(prefill *Reading, count int) {
	r.Role = engine.Aggregated
	r.add("prefill_replicas", strconv.Itoa(count), "the number of servers")
	// A degree that prefill does not state is 1, and not decode's.
	degrees := []string{"tp", "dp", "pp", "ep"}
	for _, field := range degrees {
		if r.Get(field) != "" {
			r.add("prefill_"+field, "1", "the prefill command")
		}
	}
	for _, t := range prefill.Taken {
		if slices.Contains(degrees, t.Field) || t.Field == "max_batch_tokens" || t.Field == "max_seqs" {
			r.add("prefill_"+t.Field, t.Value, t.From)
		} else if own := r.Get(t.Field); t.Field == "offload_gib" && own == "" {
			r.add(t.Field, t.Value, t.From)
		} else if t.Field != "replicas" && t.Value != own {
			r.ignoref("Prefill has another %s than decode, whose value stands for both.", t.Field)
		}
	}
}
