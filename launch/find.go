package launch

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/internal/names"
)

// An invocation is an engine or a router that a text starts.
type invocation struct {
	program program
	args    []string
	whole   string // the command, by which a repeated one is known
	offline bool
	context
}

// A context is what surrounds a command.
type context struct {
	image  string
	copies int    // a manifest's replicas
	gpu    string // that it selects
	depth  int
}

// A finder looks for invocations in text of any form.
type finder struct {
	scope
	found []invocation
	// stored are the commands in variables, which count only if none is run in the open.
	stored []string
}

func (f *finder) inText(text string, c context) {
	before := len(f.found)
	if isManifest(text) {
		root := parseYAML(text)
		f.inNode(&root, c)
	}
	if len(f.found) == before {
		f.inScript(text, c)
	}
}

// isManifest reports whether the text has a container's keys, outside any here-document.
func isManifest(text string) bool {
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		return true
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, _, isKey := cutKey(strings.TrimPrefix(line, "- "))
		if isKey && slices.Contains([]string{"command", "args", "entrypoint", "image", "run"}, key) {
			return true
		}
		if !isKey && strings.Contains(line, "<<") {
			break
		}
	}
	return false
}

func (f *finder) inNode(n *node, c context) {
	if copies, err := strconv.Atoi(n.child("replicas").text); err == nil {
		c.copies = copies
	} else if copies, err := strconv.Atoi(n.child("deploy").child("replicas").text); err == nil {
		c.copies = copies
	}
	for _, label := range n.child("nodeSelector").kids {
		if chip, err := gpu.Lookup(label.text); err == nil && (strings.Contains(label.key, "gpu") || strings.Contains(label.key, "accelerator")) {
			c.gpu = chip.ID
		}
	}
	f.takeEnvironment(n)
	before := len(f.found)
	c.image = cmp.Or(f.interpolate(n.child("image").text), c.image)
	if words := slices.Concat(f.wordsOf(n.child("entrypoint")), f.wordsOf(n.child("command")), f.wordsOf(n.child("cmd")), f.wordsOf(n.child("args"))); words != nil {
		if f.inWords(words, c); len(f.found) == before {
			f.inImage(words, c.image+strings.Join(words, " "), c)
		}
	}
	if len(f.found) > before {
		return
	}
	for i := range n.kids {
		if kid := &n.kids[i]; kid.key == "run" || strings.HasSuffix(kid.key, ".sh") {
			f.inScript(kid.text, c)
		} else if strings.HasSuffix(kid.key, ".yaml") || strings.HasSuffix(kid.key, ".yml") { // of a ConfigMap
			f.files[kid.key] = []string{kid.text}
		} else {
			f.inNode(kid, c)
		}
	}
}

// takeEnvironment reads variables as Kubernetes and Compose list them.
func (f *finder) takeEnvironment(n *node) {
	for _, key := range [...]string{"env", "envs", "environment"} {
		for _, entry := range n.child(key).kids {
			word := entry.text
			if entry.key != "" {
				word = entry.key + "=" + entry.text
			} else if value := entry.child("value"); value.key != "" {
				word = entry.child("name").text + "=" + value.text
			}
			f.assign(f.interpolate(word))
		}
	}
}

// wordsOf reads a list as it stands, and splits a text as Compose does.
func (f *finder) wordsOf(n *node) (words []string) {
	if n.text != "" {
		if strings.Contains(n.text, "\n") && !strings.HasPrefix(n.text, "-") {
			return []string{strings.ReplaceAll(n.text, "$$", "$")} // a script
		}
		for _, command := range f.split(strings.ReplaceAll(n.text, "$$", "$")) {
			words = append(append(words, command...), endOfCommand)
		}
		return words[:max(len(words)-1, 0)]
	}
	for _, word := range n.texts() {
		if flagAndValue := strings.HasPrefix(word, "--") && !strings.Contains(word, "="); flagAndValue || strings.HasPrefix(word, "-tp ") {
			words = append(words, slices.Concat(f.split(word)...)...)
		} else if isScript(word) {
			words = append(words, strings.ReplaceAll(word, "$$", "$"))
		} else {
			words = append(words, f.interpolate(word))
		}
	}
	return words
}

// endOfCommand ends a program's arguments in a list of words.
const endOfCommand = ";"

// isScript reports whether a word is itself a command line that may start an engine.
func isScript(word string) bool {
	return strings.ContainsAny(word, " \n") && (strings.Contains(word, "llm") || strings.Contains(word, "sglang") || strings.HasPrefix(word, "$"))
}

func (f *finder) inScript(script string, c context) {
	if c.depth++; c.depth > maxDepth {
		return
	}
	var dockerfile []string
	for _, words := range f.split(script) {
		if len(words) > 1 && slices.Contains([]string{"then", "else", "do", "{", "sudo", "$"}, words[0]) {
			words = words[1:]
		}
		switch path.Base(words[0]) {
		case "echo", "printf", "pkill", "pgrep", "grep", "pip", "pip3", "RUN":
		case "FROM":
			dockerfile = []string{"docker", "run", words[min(1, len(words)-1)]}
		case "ENTRYPOINT", "CMD":
			dockerfile = append(dockerfile, words[1:]...)
		default:
			if f.inWords(words, c); isFlag(words[0]) && len(f.found) == 0 { // flags alone
				f.inImage(words, "", c)
			}
		}
	}
	f.inWords(dockerfile, c)
	unread := f.unread
	f.unread = nil
	for _, text := range unread {
		f.inText(text, c)
	}
}

// inWords looks at one command, through whatever wraps the program.
func (f *finder) inWords(words []string, c context) {
	whole, afterImage := strings.Join(words, " "), -1
	if at := imageIn(words); at >= 0 {
		c.image, afterImage = words[at], at
		words = slices.Delete(slices.Clone(words), at, at+1) // An --entrypoint now meets its arguments.
	}
	before := len(f.found)
	for i := range words {
		if v, ok := invoked(words[i:]); ok {
			if end := slices.Index(v.args, endOfCommand); end >= 0 {
				v.args = v.args[:end]
			}
			v.whole, v.context = whole, c
			f.found = append(f.found, v)
			return
		}
		// After its program, a word that starts like an assignment is a script with a variable of its own.
		if _, value, assigns := assignment(words[i]); assigns && isScript(value) && (i == 0 || words[0] == "export" || words[0] == "local") {
			f.stored = append(f.stored, value)
		} else if isScript(words[i]) {
			f.inScript(strings.TrimPrefix(words[i], "--wrap="), c)
		}
	}
	if len(f.found) == before && afterImage >= 0 {
		f.inImage(words[afterImage:], whole, c)
	} else if at := slices.IndexFunc(words, isModelFlag); len(f.found) == before && at > 0 && slices.Contains(words[:at], "run") {
		f.inImage(words[at:], whole, c) // of the user's own making
	}
}

func isModelFlag(word string) bool { return strings.HasPrefix(word, "--model") }

// inImage takes the arguments of an image that starts its server by itself, as vLLM's do.
func (f *finder) inImage(args []string, whole string, c context) {
	if len(args) > 0 && args[0] == "serve" {
		args = args[1:]
	}
	if len(args) == 1 && strings.Contains(args[0], "\n") {
		args = slices.Concat(f.split(args[0])...)
	}
	if len(args) == 0 || !isFlag(args[0]) && args[0] != unknown && (!strings.Contains(args[0], "/") || strings.HasSuffix(args[0], "sh")) {
		return
	}
	if p := owner(args, c.image); p != "" {
		f.found = append(f.found, invocation{program: p, args: args, whole: whole, context: c})
	}
}

// owner is the engine of an image or, if that does not say, the only one to which some of the flags belong.
func owner(args []string, image string) program {
	if strings.Contains(image, "vllm") && !strings.Contains(image, "router") {
		return vllm
	}
	for _, word := range args {
		name, _, _ := strings.Cut(word, "=")
		switch name = names.Canonical(name); {
		case !strings.HasPrefix(word, "--"):
		case slices.Contains([]string{"max_model_len", "max_num_seqs", "gpu_memory_utilization", "max_num_batched_tokens"}, name):
			return vllm
		case slices.Contains([]string{"mem_fraction_static", "max_running_requests", "chunked_prefill_size"}, name):
			return sglang
		}
	}
	return ""
}

// imageIn finds an engine's image among the words of a container's command, or gives -1.
func imageIn(words []string) int {
	inContainer := false
	for i, word := range words {
		named := strings.Contains(word, "vllm") || strings.Contains(word, "sglang") || strings.Contains(word, "tensorrt")
		if inContainer && named && word[0] != '-' && word[0] != '/' && word[0] != '.' && strings.ContainsAny(word, "/:") && madeOf(word, "_-./:@"+unknown) &&
			!slices.Contains([]string{"-v", "--volume", "--name", "--env-file", "--model", "--model-path", "serve"}, words[i-1]) {
			return i
		}
		inContainer = inContainer || word == "run" || word == "create" || word == "exec"
	}
	return -1
}

// starts are the words with which each program begins.
var starts = [...]struct {
	words   string
	program program
	offline bool
}{
	{"vllm serve", vllm, false},
	{"vllm bench throughput", vllm, true},
	{"vllm.entrypoints.openai.api_server", vllm, false},
	{"vllm.entrypoints.api_server", vllm, false},
	{"vllm.entrypoints.cli.main serve", vllm, false},
	{"api_server.py", vllm, false},
	{"dynamo.vllm", vllm, false},
	{"sglang.launch_server", sglang, false},
	{"sglang serve", sglang, false},
	{"sglang.bench_offline_throughput", sglang, true},
	{"sglang_router.launch_server", sglang, false},
	{"dynamo.sglang", sglang, false},
	{"trtllm-serve disaggregated", trtllmRouter, false},
	{"trtllm-serve serve", trtllm, false},
	{"trtllm-serve", trtllm, false},
	{"tensorrt_llm.commands.serve", trtllm, false},
	{"dynamo.trtllm", trtllm, false},
	{"trtllm-bench", trtllmBench, true},
	{"vllm-router", router, false},
	{"sglang_router.launch_router", router, false},
}

// invoked recognises a program by the first words, after any path, prompt or key of a unit file.
func invoked(words []string) (invocation, bool) {
	name := words[0][strings.LastIndexAny(words[0], "/=!@")+1:]
	for _, start := range starts {
		first, verbs, _ := strings.Cut(start.words, " ")
		if first != name {
			continue
		}
		wanted := strings.Fields(verbs)
		if args := words[1:]; len(args) > len(wanted) && slices.Equal(args[:len(wanted)], wanted) {
			runs := start.program != trtllmBench || slices.Contains(args, "throughput") || slices.Contains(args, "latency")
			return invocation{program: start.program, args: args[len(wanted):], offline: start.offline}, runs
		}
	}
	return invocation{}, false
}

// release is the version in the tag of an engine's own image, or empty.
func release(image string) string {
	name, tag, _ := strings.Cut(image[strings.LastIndex(image, "/")+1:], ":")
	tag = strings.TrimPrefix(tag, "v")
	number := strings.TrimRight(tag[:len(tag)-len(strings.TrimLeft(tag, "0123456789."))], ".")
	own := strings.HasPrefix(name, "vllm-openai") || strings.HasSuffix(image[:strings.LastIndex(image, "/")+1]+name, "lmsysorg/sglang") ||
		strings.Contains(image, "tensorrt-llm/release:")
	if !own || !strings.Contains(number, ".") {
		return ""
	}
	return number
}
