package bench

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/ridgepoint/ridgepoint/core/gpu"
	"github.com/ridgepoint/ridgepoint/core/mfu"
)

// Progress is told the share of a job that is done, every few milliseconds. A
// page can repaint in it. An error from it stops the job. It may be nil.
type Progress func(done float64) error

func (p Progress) tell(done float64) error {
	if p == nil {
		return nil
	}
	return p(done)
}

// Import is the checked content of one GPU's benchmark files.
type Import struct {
	GPU     gpu.GPU
	Reports []Report // one for each of the GPU's files, by name

	skipped int
	foreign string // the other GPU to which all the files belong
}

// Load reads and checks files as measurements of g. Faults in them are findings;
// the error is for files that are too large or not there at all.
func Load(g gpu.GPU, files []File, progress Progress) (*Import, error) {
	selected, foreign, err := selectFiles(g, files)
	if err != nil {
		return nil, err
	}
	if selected, err = unpack(selected, progress); err != nil {
		return nil, err
	}
	in := &Import{GPU: g, skipped: len(files) - len(selected), foreign: foreign}
	var total, before float64
	for _, file := range selected {
		total += float64(len(file.Data) + 1)
	}
	for _, file := range selected {
		size := float64(len(file.Data) + 1)
		report, err := read(g, file, func(done float64) error { return progress.tell((before + done*size) / total) })
		if err != nil {
			return nil, err
		}
		in.Reports, before = append(in.Reports, report), before+size
	}
	if foreign != "" {
		first := &in.Reports[0]
		first.Warnings++
		first.Findings = slices.Insert(first.Findings, 0, Finding{first.Name, 0, Warning, in.checkOwner().Error(), 1, true})
	}
	return in, nil
}

func (in *Import) checkOwner() error {
	if in.foreign == "" {
		return nil
	}
	return fmt.Errorf("the files are in a folder named %s, but the GPU is %s; choose that GPU or rename the folder", in.foreign, in.GPU.ID)
}

// read parses and checks one file. The error is progress's.
func read(g gpu.GPU, file File, progress Progress) (Report, error) {
	if unreadInferSim(file.Name) {
		report := Report{Name: file.Name}
		report.add(0, Warning, "skipped: only InferSim's gemm, mha and mla files are read")
		report.list()
		return report, nil
	}
	c, err := check(g, file, "", progress)
	if errors.Is(err, errNoDType) {
		return readUntyped(g, file, progress)
	}
	if err != nil {
		return Report{}, err
	}
	return c.finish(progress)
}

// check reads the rows of a file. A GEMM's are of that dtype if they state none.
// The error is progress's, or errNoDType.
func check(g gpu.GPU, file File, dtype string, progress Progress) (*checker, error) {
	const rowsPerProgress = 500
	c := &checker{gpu: g, report: Report{Name: file.Name, mfuDigits: minMFUDigits}}
	c.shared, c.kernels, c.seen = map[Kernel]*Kernel{}, map[kernelID]int{}, map[caseID]int{}
	table, err := columns.Open(bytes.NewReader(file.Data))
	if err == nil {
		c.header, c.mfuColumn = table.Header, slices.Index(table.Header, "mfu")
		c.format, err = recognize(file.Name, c.header, dtype)
	}
	if errors.Is(err, errNoDType) {
		return nil, err
	}
	if err != nil {
		c.report.add(0, Error, "%v", err)
		return c, nil
	}
	lines, n := max(bytes.Count(file.Data, []byte("\n")), bytes.Count(file.Data, []byte("\r")))+1, 0
	c.report.Kind, c.report.Rows = c.format.kind, make([]Row, 0, lines)
	for row := range table.Rows() {
		if n%rowsPerProgress == 0 {
			if err := progress(float64(n) / float64(lines)); err != nil {
				return nil, err
			}
		}
		if err := c.add(row); err != nil {
			c.report.addUnreadable(row.Line, err)
		}
		n++
	}
	if err := table.Err(); err != nil {
		c.report.add(0, Error, "%v", err)
	}
	return c, nil
}

// Summary counts what an import holds.
type Summary struct {
	Files    int `json:"files"`
	Skipped  int `json:"skipped"` // files in other GPUs' folders
	Rows     int `json:"rows"`
	Used     int `json:"used"` // rows that the tables follow
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
}

// String words the counts in one line.
func (s Summary) String() string {
	text := fmt.Sprintf("%s, %s (%d used), %s, %s", plural(s.Files, "file"), plural(s.Rows, "row"), s.Used, plural(s.Errors, "error"), plural(s.Warnings, "warning"))
	if s.Skipped > 0 {
		text += fmt.Sprintf("; %s of other GPUs skipped", plural(s.Skipped, "file"))
	}
	return text
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Summary counts the import's files, rows and findings.
func (in *Import) Summary() Summary {
	s := Summary{Files: len(in.Reports), Skipped: in.skipped}
	for _, report := range in.Reports {
		s.Rows, s.Errors, s.Warnings = s.Rows+len(report.Rows), s.Errors+report.Errors, s.Warnings+report.Warnings
		for i := range report.Rows {
			if report.Rows[i].Unused == "" {
				s.Used++
			}
		}
	}
	return s
}

// Findings lists the findings of every file, the causes first.
func (in *Import) Findings() []Finding {
	findings := []Finding{}
	for _, causes := range []bool{true, false} {
		for _, report := range in.Reports {
			for _, finding := range report.Findings {
				if finding.Cause == causes {
					findings = append(findings, finding)
				}
			}
		}
	}
	return findings
}

// Samples gives the used rows of every file; see [AppendSamples].
func (in *Import) Samples() (samples []mfu.Sample) {
	for _, report := range in.Reports {
		samples = AppendSamples(samples, report.Rows)
	}
	return samples
}

func (in *Import) sampleList(progress Progress) (list mfu.SampleList, err error) {
	picks := make([]pick, 0, in.Summary().Used)
	for i := 0; i < len(in.Reports) && err == nil; i++ {
		picks, err = appendPicks(picks, i, in.Reports[i].Rows, progress)
	}
	return mfu.SampleList{Len: len(picks), At: func(i int) mfu.Sample { return picks[i].sample(in.Reports[picks[i].report].Rows) }}, err
}

// Tables corrects the GPU's built-in tables by the used rows. A wrong MFU does
// not stop a row from being used, since the latency is the measurement.
func (in *Import) Tables(progress Progress) (*mfu.Tables, error) {
	if err := in.checkOwner(); err != nil {
		return nil, err
	}
	samples, err := in.sampleList(progress)
	if err != nil {
		return nil, err
	}
	if samples.Len > 0 {
		return mfu.For(in.GPU).CorrectBy(samples, progress)
	}
	if findings := in.Findings(); len(findings) > 0 {
		return nil, fmt.Errorf("no row can be used: %s", findings[0])
	}
	for _, report := range in.Reports {
		if len(report.Notes) > 0 {
			return nil, fmt.Errorf("no row can be used: %s: %s", report.Name, report.Notes[len(report.Notes)-1])
		}
	}
	return nil, errors.New("no row times a kernel that the tables hold")
}
