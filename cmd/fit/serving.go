package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gocarina/gocsv"

	"github.com/ridgepoint/ridgepoint/calibrate"
	"github.com/ridgepoint/ridgepoint/calibrate/study"
	"github.com/ridgepoint/ridgepoint/core/engine"
	"github.com/ridgepoint/ridgepoint/internal/refdata"
)

// The generated part of the accuracy page lies between these lines.
const (
	accuracyPage = "docs/accuracy.md"
	reportStart  = "<!-- Written by `make fit`, from here -->\n"
	reportEnd    = "<!-- to here. -->\n"
)

// servingCases reads the published runs, and says which folder holds them.
func servingCases(args []string) (runs []calibrate.Run, dir string, err error) {
	if len(args) > 0 {
		return nil, "", fmt.Errorf("unexpected argument %q", args[0])
	}
	if dir, err = refdata.Find("measurements", "serving"); err != nil {
		return nil, "", err
	}
	runs, err = study.ReadCases(dir)
	return runs, dir, err
}

func reportServing(args []string, out io.Writer) error {
	runs, _, err := servingCases(args)
	if err != nil {
		return err
	}
	return printServingReport(out, study.New(runs).Validate())
}

func fitServing(args []string, out io.Writer) error {
	runs, dir, err := servingCases(args)
	if err != nil {
		return err
	}
	yields, err := study.ReadYields(dir)
	if err != nil {
		return err
	}
	s := study.New(runs)
	parameters := engine.Parameters()
	for i, value := range s.Fit() {
		parameters[i].Value, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
	}
	validation := s.Validate()
	var report strings.Builder
	if err := printServingReport(io.MultiWriter(out, &report), validation); err != nil {
		return err
	}
	return errors.Join(
		writeTable("overheads.csv", parameters),
		writeTable("acceptance.csv", study.Acceptances(yields)),
		writeTable("ranges.csv", study.Ranges(validation[study.ByDeployment])),
		writeTable("measured.csv", study.Setups(validation[study.ByDeployment])),
		writeTable("accuracy.csv", validation.Scores()),
		writeTable("published.csv", study.Quotes(runs)),
		replaceReport(report.String()),
	)
}

func writeTable(name string, rows any) error {
	text, err := gocsv.MarshalBytes(rows)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("embed_data", name), text, 0o644)
}

func replaceReport(report string) error {
	page, err := os.ReadFile(accuracyPage)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), reportStart)
	_, after, found := strings.Cut(rest, reportEnd)
	if !found {
		return fmt.Errorf("%s lacks the lines that mark its report", accuracyPage)
	}
	return os.WriteFile(accuracyPage, []byte(before+reportStart+"\n"+report+"\n"+reportEnd+after), 0o644)
}
