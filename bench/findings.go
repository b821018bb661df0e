package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the file cannot be right
	Warning Severity = "warning" // it is suspect
)

// Finding is a fault in a file.
type Finding struct {
	File     string   `json:"file" csv:"file"`
	Line     int      `json:"line" csv:"line"` // 0 for the whole file
	Severity Severity `json:"severity" csv:"severity"`
	Message  string   `json:"message" csv:"message"`
	// Count is how many like faults the finding stands for.
	Count int `json:"count" csv:"count"`
	// Cause marks a finding that explains the faults of many rows.
	Cause bool `json:"cause" csv:"cause"`
}

// String writes the finding as a compiler would.
func (f Finding) String() string {
	if f.Line == 0 {
		return fmt.Sprintf("%s: %s: %s", f.File, f.Severity, f.Message)
	}
	return fmt.Sprintf("%s:%d: %s: %s", f.File, f.Line, f.Severity, f.Message)
}

// Report is what was found in one file.
type Report struct {
	Name string `json:"file"`
	Kind string `json:"kind"` // such as "gemm"; empty if the file could not be read
	// Rows holds the rows that could be read, used or not.
	Rows []Row `json:"-"`
	// Findings lists the causes, and then the rest by line.
	Findings []Finding `json:"findings"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	// Notes say what was taken for granted, and why rows were left out.
	Notes []string `json:"notes"`
	// NeedsDType is true if the file can be read once its [File.DType] is given.
	NeedsDType bool `json:"-"`

	faults    []*fault
	mfuDigits int // the decimals of its mfu column
}

// A fault gathers the findings that differ only in their figures.
type fault struct {
	kind  string
	first []Finding // at most maxUnfolded
	lines []int
}

const (
	// maxUnfolded like findings are listed one by one.
	maxUnfolded = 3
	// maxNamedRanges of lines are named in a folded finding.
	maxNamedRanges = 8
)

// add records a finding. Those with one format are alike.
func (r *Report) add(line int, severity Severity, format string, args ...any) {
	r.addLike(format, line, severity, format, args...)
}

// addUnreadable records a row that could not be read. Its message starts with the column.
func (r *Report) addUnreadable(line int, err error) {
	words := strings.Fields(strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r == '_' {
			return r
		}
		return ' '
	}, err.Error()))
	r.addLike(strings.Join(words[:min(len(words), 2)], " "), line, Error, "%v", err)
}

func (r *Report) addLike(kind string, line int, severity Severity, format string, args ...any) {
	r.count(severity)
	i := slices.IndexFunc(r.faults, func(f *fault) bool { return f.kind == kind })
	if i < 0 {
		i, r.faults = len(r.faults), append(r.faults, &fault{kind: kind})
	}
	f := r.faults[i]
	if f.lines = append(f.lines, line); len(f.first) < maxUnfolded {
		f.first = append(f.first, Finding{r.Name, line, severity, fmt.Sprintf(format, args...), 1, false})
	}
}

func (r *Report) addCause(line int, severity Severity, format string, args ...any) {
	r.count(severity)
	r.Findings = append(r.Findings, Finding{r.Name, line, severity, fmt.Sprintf(format, args...), 1, true})
}

func (r *Report) count(severity Severity) {
	if severity == Error {
		r.Errors++
	} else {
		r.Warnings++
	}
}

// list puts the faults after the causes, each with its like ones folded into it if they are many.
func (r *Report) list() {
	causes := len(r.Findings)
	for _, f := range r.faults {
		if len(f.lines) > maxUnfolded {
			f.first = f.first[:1]
			f.first[0].Count = len(f.lines)
			f.first[0].Message += fmt.Sprintf("; likewise %d more rows, on lines %s", len(f.lines)-1, ranges(f.lines[1:]))
		}
		for _, finding := range f.first {
			at := len(r.Findings)
			for at > causes && r.Findings[at-1].Line > finding.Line {
				at--
			}
			r.Findings = slices.Insert(r.Findings, at, finding)
		}
	}
	r.faults = nil
}

// ranges writes rising lines as "3-7, 9".
func ranges(lines []int) string {
	var parts []string
	for len(lines) > 0 && len(parts) < maxNamedRanges {
		n := 1
		for n < len(lines) && lines[n] == lines[0]+n {
			n++
		}
		part := strconv.Itoa(lines[0])
		if n > 1 {
			part += "-" + strconv.Itoa(lines[n-1])
		}
		parts, lines = append(parts, part), lines[n:]
	}
	if len(lines) > 0 {
		parts = append(parts, "...")
	}
	return strings.Join(parts, ", ")
}

// noteUnused says how many rows were left out for each reason.
func (r *Report) noteUnused() {
	const maxReasons = 20 // a flag column may hold anything
	var reasons []string
	counts := map[string]int{}
	for i := range r.Rows {
		reason := r.Rows[i].Unused
		if reason == "" {
			continue
		}
		if counts[reason] == 0 && len(reasons) >= maxReasons {
			reason = "other reasons"
		}
		if counts[reason]++; counts[reason] == 1 {
			reasons = append(reasons, reason)
		}
	}
	for _, reason := range reasons {
		r.Notes = append(r.Notes, plural(counts[reason], "row")+" left out: "+reason)
	}
}
