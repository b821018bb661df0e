package kernels

import (
	"bytes"
	"errors"
	"slices"
	"strconv"

	"github.com/ridgepoint/ridgepoint/bench"
	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
	"github.com/ridgepoint/ridgepoint/wasm/ui"
	"github.com/ridgepoint/ridgepoint/wasm/ui/widget"
)

const (
	importJob = "import"

	actionFiles  = "import-files"
	actionGPU    = "import-gpu"
	actionRemove = "import-remove" // the file that Arg names, or else the import
	actionCancel = "import-cancel"
	actionRepair = "import-repair"
	actionClash  = "import-clash" // Arg is replace or keepBoth
	actionDType  = "import-dtype" // Arg is the dtype of the files that need one

	replace  = "replace"
	keepBoth = "keep-both"
)

// An importer turns the reader's files into tables, and keeps them.
type importer struct {
	gpu     string       // that was measured, as a scenario names it
	offered []bench.File // new files, until they apply
	clash   string       // what they would replace, while the reader is asked
	canKeep bool         // whether both could be kept
	stage   string       // of the work in progress
	failure string
	stored  string   // the saved import, as this tab last saw it
	unsaved string   // why the import will not outlive the visit
	latest  *checked // whose findings are shown
	applied *checked // whose tables every view uses
}

// checked is a set of files that has been read.
type checked struct {
	*bench.Import
	files   []bench.File // the GPU's own, one for each report
	basis   string       // the saved import that they were to replace
	summary bench.Summary
	repairs []int // for each report
	shapes  []shape
	tables  *mfu.Tables
}

// of is the import if it measured that GPU, and else nil. So may c be.
func (c *checked) of(chip gpu.GPU) *bench.Import {
	if c == nil || c.GPU != chip {
		return nil
	}
	return c.Import
}

func (im *importer) handle(p *ui.Page, e ui.Event) {
	switch e.Action {
	case actionFiles:
		im.read(p, e.Files)
	case actionGPU:
		if im.applied == nil && im.gpu != e.Value {
			im.gpu = e.Value
			im.offer(p, "")
		}
	case actionClash:
		im.offer(p, e.Arg)
	case actionDType:
		im.answer(p, e.Arg)
	case actionCancel:
		interrupted := im.offered != nil && im.applied == nil // the new files may have stopped a restore
		im.offered = nil
		if im.stop(p); interrupted {
			im.Start(p)
		}
	case actionRemove:
		im.remove(p, e.Arg)
	case actionRepair:
		im.repair(p, e.Arg)
	}
}

// stop ends the work in progress, and goes back to what applies.
func (im *importer) stop(p *ui.Page) {
	p.Go(importJob, nil)
	im.clash, im.stage, im.failure, im.latest = "", "", "", im.applied
}

// read offers the picked files, with those that still wait.
func (im *importer) read(p *ui.Page, picked []ui.File) {
	if len(picked) > 1 {
		picked = slices.DeleteFunc(slices.Clone(picked), func(f ui.File) bool { return !bench.IsBenchmark(f.Path) })
	}
	if len(picked) == 0 {
		im.failure = "None of those files ends in .csv, .tsv or .csv.gz."
		return
	}
	p.Read(picked, bench.MaxBytes, func(contents [][]byte, err error) {
		if err != nil {
			im.failure = ui.Sentence("nothing was imported: " + err.Error())
			return
		}
		if im.failure != "" {
			im.offered = nil
		}
		for i, file := range picked {
			im.offered = added(im.offered, bench.File{Name: file.Path, Data: contents[i]})
		}
		im.offer(p, "")
	})
}

func named(files []bench.File, name string) int {
	return slices.IndexFunc(files, func(f bench.File) bool { return f.Name == name })
}

func without(files []bench.File, name string) []bench.File {
	return slices.DeleteFunc(slices.Clone(files), func(f bench.File) bool { return f.Name == name })
}

// added keeps a file beside any other of its name, in a numbered folder, since
// its own name and folders carry meaning.
func added(files []bench.File, file bench.File) []bench.File {
	for name, n := file.Name, 2; ; n++ {
		i := named(files, file.Name)
		if i < 0 {
			return append(files, file)
		}
		if bytes.Equal(files[i].Data, file.Data) {
			return files
		}
		file.Name = strconv.Itoa(n) + "/" + name
	}
}

// offer imports the new files with the earlier ones, those that another tab saved
// included. It asks before anything is replaced, unless the reader has answered.
func (im *importer) offer(p *ui.Page, answer string) {
	if im.stop(p); im.gpu == "" || len(im.offered) == 0 {
		return
	}
	var files []bench.File
	if im.applied != nil {
		files = slices.Clone(im.applied.files)
	}
	// Without tables, what is saved has not been restored: it was stopped, or is another tab's.
	text, _ := p.Load(storageKey)
	if text != "" && (text != im.stored || im.applied == nil) {
		switch saved, err := bench.DecodeStored(text, nil); {
		case err == nil && saved.GPU == im.gpu:
			files = saved.Files
		case answer == "":
			im.clash, im.canKeep = "Another import is saved in this browser, which keeps only one.", false
			return
		}
	}
	for _, file := range im.offered {
		switch i := named(files, file.Name); {
		case i < 0 || answer == keepBoth || bytes.Equal(files[i].Data, file.Data):
			files = added(files, file)
		case answer == replace:
			files[i] = file
		default:
			im.clash, im.canKeep = "You have imported another file named "+file.Name+".", true
			return
		}
	}
	im.begin(p, files, change{basis: text})
}

// answer gives a dtype to the files that need one.
func (im *importer) answer(p *ui.Page, dtype string) {
	if im.latest == nil {
		return
	}
	files := slices.Clone(im.latest.files)
	for i, report := range im.latest.Reports {
		if report.NeedsDType {
			files[i].DType = dtype
		}
	}
	basis := im.latest.basis
	if im.latest == im.applied {
		basis = im.stored
	}
	im.begin(p, files, change{basis: basis})
}

func (im *importer) remove(p *ui.Page, name string) {
	switch {
	case im.latest != im.applied && named(im.offered, name) >= 0:
		// The list shows files that failed. Any that they would have replaced stay.
		im.offered = without(im.offered, name)
		im.offer(p, replace)
	case im.savedElsewhere(p) != "":
		im.stop(p)
		im.forget(p)
		im.Start(p)
		p.Notify(widget.Warning, "Another tab has changed your import, so nothing was removed. This is what is saved now.")
	case name != "" && im.applied != nil && len(im.applied.files) > 1:
		im.begin(p, without(im.applied.files, name), change{basis: im.stored, removes: true})
	case name != "" && im.applied == nil && im.latest != nil && len(im.latest.files) > 1:
		im.begin(p, without(im.latest.files, name), change{basis: im.stored, removes: true})
	default:
		_ = im.store(p, "") // Blocked storage has kept nothing.
		im.stop(p)
		im.forget(p)
	}
}

// forget leaves the page without an import.
func (im *importer) forget(p *ui.Page) {
	*im = importer{stored: im.stored}
	p.SetCalculator(new(calc.Calculator))
}

var errStopped = errors.New("it was stopped before it was saved")

// A change says why files are imported.
type change struct {
	basis    string // the saved import that they are to replace
	restores bool   // they are to be read from that import
	removes  bool   // they are what is left of it
}

// begin imports files in slices. If that fails, what applied before still does,
// unless the reader has removed it.
func (im *importer) begin(p *ui.Page, files []bench.File, why change) {
	im.stop(p)
	im.stage = "Reading"
	p.Go(importJob, func(yield func(float64) bool) {
		stage := func(name string) bench.Progress {
			im.stage = name
			return func(done float64) error {
				if !yield(done) {
					return errStopped
				}
				return nil
			}
		}
		var err error
		if why.restores {
			if files, err = im.decode(why.basis, stage("Reading")); err != nil {
				return
			}
		}
		err = im.load(p, files, why.basis, stage)
		if err == nil && !why.restores {
			err = im.save(p, stage("Saving"))
		}
		switch im.stage = ""; {
		case errors.Is(err, errStopped):
		case err != nil && why.removes:
			_ = im.store(p, "") // Blocked storage has kept nothing.
			im.forget(p)
			p.Notify(widget.Info, "The other files have no row that can be used, so the import is removed.")
		case err != nil:
			im.failure = ui.Sentence("the kernel import failed: " + err.Error())
		case !why.restores:
			im.show(p)
		}
	})
}

func (im *importer) load(p *ui.Page, files []bench.File, basis string, stage func(string) bench.Progress) error {
	chip, err := p.Calculator().GPU(calc.Scenario{GPU: im.gpu})
	if err != nil {
		return err
	}
	in, err := bench.Load(chip, files, stage("Checking"))
	if err != nil {
		return err
	}
	c := &checked{Import: in, basis: basis, summary: in.Summary(), shapes: importedShapes(in)}
	for _, report := range in.Reports {
		c.files = append(c.files, files[named(files, report.Name)])
		c.repairs = append(c.repairs, report.Repairs())
	}
	im.latest = c
	if c.tables, err = in.Tables(stage("Fitting")); err != nil {
		return err
	}
	im.applied, im.offered, im.stored = c, nil, basis
	p.SetCalculator(&calc.Calculator{Tables: c.tables.Among})
	return nil
}

// show turns the view to the new rows, unless the reader has left it or is looking at some of them.
func (im *importer) show(p *ui.Page) {
	if p.Get("view") != viewName {
		return
	}
	c, pairs := im.applied, []string{"gpu", im.gpu, nearestParam, "true"}
	s, err := selected(p)
	shown := func(sh shape) bool { return sh.call.Op.Family == s.id && sh.name == outline(c.GPU, s.call.Op) }
	if len(c.shapes) > 0 && p.Get(showParam) == "" && (err != nil || !slices.ContainsFunc(c.shapes, shown)) {
		i := slices.IndexFunc(c.shapes, func(sh shape) bool { return sh.call.Op.Family == s.id })
		pairs = append(pairs, choosing(c.GPU, c.shapes[max(i, 0)].call)...)
	}
	p.Set(pairs...)
}
