package describe

import (
	"errors"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/launch"
)

// commandFindings reads the scripts of all sources as one, since a deployment's
// servers, its router and their config files may each have a file.
func commandFindings(sources []*Source) []finding {
	f := finding{kind: command, wholeServer: true}
	var files, scripts strings.Builder
	var names []string
	for _, s := range sources {
		if strings.TrimSpace(s.script) != "" && !s.startsServer {
			name := s.name[strings.LastIndexAny(s.name, `/\`)+1:]
			if slices.ContainsFunc(sources, func(other *Source) bool { return other.startsServer && strings.Contains(other.script, name) }) {
				files.WriteString("cat > '" + name + "' <<'END_OF_FILE'\n" + s.script + "\nEND_OF_FILE\n")
				f.from = append(f.from, s)
			}
		} else if s.startsServer {
			scripts.WriteString(s.script + "\n")
			f.from, names = append(f.from, s), append(names, s.name)
		}
	}
	if names == nil {
		return nil
	}
	f.source = strings.Join(names, ", ") + " (command)"
	reading, err := launch.Read(files.String() + scripts.String())
	if err != nil {
		f.from[0].fail(err)
		return nil
	}
	f.take(reading)
	return []finding{f}
}

// findCommand notes whether the source's script starts a server, or the router of others.
func (s *Source) findCommand() {
	_, err := launch.Read(s.script)
	isRouter := strings.Contains(s.script, "launch_router") || strings.Contains(s.script, "vllm-router") || strings.Contains(s.script, "serve disaggregated")
	if s.startsServer = err == nil || isRouter; err != nil && !errors.Is(err, launch.ErrNoCommand) {
		s.fail(err)
	}
}

func (f *finding) take(r launch.Reading) {
	f.changes, f.ignored = append(f.changes, r.Changes()...), append(f.ignored, r.Ignored...)
	if f.kind == command { // A server's own words leave nothing open.
		f.remarks = append(f.remarks, r.Missing...)
	}
}

// takeSettings reads settings as an engine prints them, and returns the server's role.
func (f *finding) takeSettings(id engine.ID, settings map[string]string) engine.Role {
	// vLLM prints some under other names than their flags'.
	for printed, flag := range map[string]string{"max_seq_len": "max_model_len", "model_tag": "model"} {
		if settings[flag] == "" && settings[printed] != "" {
			settings[flag] = settings[printed]
		}
	}
	for _, name := range []string{"enable_prefix_caching", "enable_chunked_prefill"} {
		if settings[name] == "false" {
			settings["no_"+name] = "true"
		}
	}
	if dtype, printed := strings.CutPrefix(settings["dtype"], "torch."); printed {
		settings["dtype"] = dtype
	}
	if config := settings["speculative_config"]; config != "" {
		settings["speculative_config"] = strings.Replace(config, "num_spec_tokens", "num_speculative_tokens", 1)
	}
	r := launch.ReadSettings(id, settings)
	f.take(r)
	return r.Role
}

// ofPrefillPool turns a prefill server's own fields into the pool's, so that they do not overrule decode's.
func (f *finding) ofPrefillPool() {
	f.changes = slices.DeleteFunc(f.changes, func(c calc.Change) bool { return c.Field == "memory_utilization" || c.Field == "replicas" })
	for i, change := range f.changes {
		if _, err := calc.LookupField("prefill_" + change.Field); err == nil {
			f.changes[i].Field = "prefill_" + change.Field
		}
	}
	f.observed, f.wholeServer = nil, false
	f.remark("This server only prefills. Its memory is not compared.")
}
