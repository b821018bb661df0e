package accuracy

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/internal/jsontext"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
)

const (
	readJob = "read"

	actionFiles   = "runs-files"
	actionGive    = "runs-give"    // a value for all files, of the field that Arg names
	actionSet     = "runs-set"     // the same for the file that is open
	actionOpen    = "runs-open"    // the file that Arg names, or none
	actionBorrow  = "runs-borrow"  // the scenario's values for what is missing
	actionDiscard = "runs-discard" // the file that Arg names, or else all
)

// runs are the reader's result files, and what the reader has said of them.
type runs struct {
	files   []resultFile
	answers answers
	open    string // the file whose own settings show
	unread  []unreadFile
	edition int // counts changes to files and answers
	failure string
	stored  storedRuns
}

type unreadFile struct {
	name string
	data []byte
}

type resultFile struct {
	Name string `json:"name"`
	calibrate.File
	Unstated []string `json:"unstated"` // the fields that some run leaves empty
}

// read adds result files, and passes on any calibration that is among them.
func (r *runs) read(p *ui.Page, picked []ui.File, found func(calc.Calibration)) {
	if len(picked) > 1 {
		picked = slices.DeleteFunc(slices.Clone(picked), func(f ui.File) bool { return strings.HasPrefix(path.Base(f.Path), ".") })
	}
	p.Read(picked, calibrate.MaxFileBytes, func(contents [][]byte, err error) {
		if r.failure = ""; err != nil {
			r.failure = ui.Sentence("nothing was read: " + err.Error())
			return
		}
		for i, data := range contents {
			r.unread = append(r.unread, unreadFile{picked[i].Path, data})
		}
		p.Go(readJob, func(yield func(float64) bool) {
			going, all := true, float64(len(r.unread))
			for len(r.unread) > 0 {
				file, calibration := parse(r.unread[0], func(done float64) bool {
					going = going && yield(1-(float64(len(r.unread))-done)/all)
					return going
				})
				if !going {
					return // A later drop has taken over, and reads this file again.
				}
				if r.unread = slices.Delete(r.unread, 0, 1); calibration != nil {
					found(*calibration)
				} else {
					r.add(file)
				}
			}
			r.storeFiles(p)
		})
	})
}

// parse reads a result file, or else an exported calibration.
func parse(f unreadFile, pause func(done float64) bool) (resultFile, *calc.Calibration) {
	file := resultFile{Name: f.name}
	var err error
	if text, ok := calibrationIn(f.data); !ok {
		err = file.ReadPausing(f.name, f.data, pause)
	} else if c, invalid := calc.ParseCalibration(text); invalid != nil {
		err = invalid
	} else {
		return file, &c
	}
	if err != nil {
		file.File = calibrate.File{Skipped: []calibrate.Skipped{{Name: f.name, Reason: strings.TrimPrefix(err.Error(), f.name+": ")}}}
	}
	for _, name := range askable() {
		if pause(1) && slices.ContainsFunc(file.Runs, func(run calibrate.Run) bool { return run.Scenario.Get(name) == "" }) {
			file.Unstated = append(file.Unstated, name)
		}
	}
	return file, nil
}

// add lets a file that has grown or been mended replace itself, but each run's folder may have its own result.json.
func (r *runs) add(file resultFile) {
	for slices.ContainsFunc(r.files, file.isNamesake) {
		file.Name += " (another)"
		file.Runs[0].Name += " (another)"
	}
	r.discard(file.Name)
	r.files = append(r.files, file)
}

// isNamesake reports whether two files of one run each have the same name and other figures.
func (f *resultFile) isNamesake(other resultFile) bool {
	return f.Name == other.Name && len(f.Runs) == 1 && len(other.Runs) == 1 && f.Runs[0].Measured != other.Runs[0].Measured
}

// calibrationIn tells an exported calibration from a result file.
func calibrationIn(data []byte) (text string, ok bool) {
	const longest = 16 << 10
	var object json.RawMessage
	var v jsontext.Value
	if len(data) > longest || jsontext.Unmarshal(data, &object) != nil || json.Unmarshal(object, &v) != nil {
		return "", false
	}
	return string(object), !v.At("completed", "benchmarks").Exists() && v.At("version", "runs").Exists()
}

func (r *runs) discard(name string) {
	r.files = slices.DeleteFunc(r.files, func(f resultFile) bool { return name == "" || f.Name == name })
	r.edition++
}

func (r *runs) handle(p *ui.Page, e ui.Event) {
	switch e.Action {
	case actionOpen:
		r.open = e.Arg
		return
	case actionGive:
		r.give(allFiles, e.Arg, e.Value)
	case actionSet:
		r.give(r.open, e.Arg, e.Value)
	case actionBorrow:
		for _, change := range r.borrowed(p, strings.Fields(e.Arg)) {
			r.give(allFiles, change.Field, change.Value)
		}
	case actionDiscard:
		if r.discard(e.Arg); len(r.files) == 0 {
			r.answers, r.failure = nil, "" // The next files may be of another deployment.
		}
		delete(r.answers, e.Arg)
		r.storeFiles(p)
	}
	r.edition++
	r.storeAnswers(p)
}

// unstated reports whether some run leaves a field empty.
func (r *runs) unstated(field string) bool {
	return slices.ContainsFunc(r.files, func(f resultFile) bool { return slices.Contains(f.Unstated, field) })
}
