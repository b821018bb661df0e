package launch_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ridgepoint/ridgepoint/calc"
	embeddata "github.com/ridgepoint/ridgepoint/embed_data"
	"github.com/ridgepoint/ridgepoint/launch"
)

// A real shell runs the steps, with stand-ins for the programs that print their
// arguments. Each flag must then be one that the table has for that program.
func TestAShellGivesEachProgramFlagsThatItHas(t *testing.T) {
	shell, err := exec.LookPath("sh")
	if err != nil {
		t.Skip("no POSIX shell")
	}
	folder := t.TempDir()
	for _, name := range []string{"vllm", "vllm-router", "python", "trtllm-serve", "trtllm-bench", "aiperf", "mpirun"} {
		script := "#!" + shell + "\necho " + name + ` "$@"` + "\n"
		if name == "mpirun" {
			script = "#!" + shell + "\nshift 5\nexec \"$@\"\n"
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(script), 0o700); err != nil { //nolint:gosec // It must run.
			t.Fatal(err)
		}
	}
	var script strings.Builder
	rng, c := rand.New(rand.NewPCG(3, 4)), new(calc.Calculator)
	for written := 0; written < 40; {
		s := randomDeployment(rng)
		if s.Turns = pick(rng, 1, 3); written == 0 {
			s = calc.Scenario{Engine: "trtllm", Offline: true, TP: 2} // which is rare by chance
		}
		if commands, err := launch.Write(c, s); err == nil {
			written++
			for _, step := range commands.Steps {
				script.WriteString(step.Text + "\n")
			}
		}
	}
	run := exec.CommandContext(t.Context(), shell, "-e")
	run.Dir, run.Env, run.Stdin = folder, []string{"PATH=" + folder + ":/usr/bin:/bin"}, strings.NewReader(script.String())
	out, err := run.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	seen := map[string]bool{}
	for line := range strings.Lines(string(out)) {
		program := programOf(line)
		seen[program] = true
		words := strings.Fields(strings.Replace(line, "python -m", "", 1))
		for i, word := range words {
			if strings.HasPrefix(word, "-") && !tableHas(program, word, words[min(i+1, len(words)-1)]) {
				t.Errorf("%s has no %s in: %s", program, word, line)
			}
		}
	}
	if len(seen) != 8 {
		t.Errorf("only %v ran", seen)
	}
}

func programOf(line string) string {
	for _, start := range [][2]string{
		{"vllm bench serve", "bench"}, {"vllm-router", "router"}, {"vllm", "vllm"}, {"python -m sglang_router", "router"}, {"python", "sglang"},
		{"trtllm-serve disaggregated", "trtllm-router"}, {"trtllm-serve", "trtllm"}, {"trtllm-bench", "trtllm-bench"}, {"aiperf", "aiperf"},
	} {
		if strings.HasPrefix(line, start[0]) {
			return start[1]
		}
	}
	return ""
}

type flagRow struct {
	Programs string `csv:"programs"`
	Names    string `csv:"names"`
	Values   string `csv:"values"`
	Source   string `csv:"source"`
}

var flagRows = embeddata.Rows[flagRow]("flags.csv")

func tableHas(program, flag, value string) bool {
	return slices.ContainsFunc(flagRows, func(row flagRow) bool {
		named := slices.Contains(strings.Fields(row.Names), flag) || strings.HasPrefix(row.Names, flag+".")
		choices := strings.FieldsFunc(row.Values, func(r rune) bool { return r == ' ' || r == '|' || r == '=' })
		takesValue := !strings.Contains(row.Values, "=") || strings.HasPrefix(value, "{") || slices.Contains(choices, value)
		return slices.Contains(strings.Fields(row.Programs), program) && named && takesValue && row.Source != ""
	})
}
