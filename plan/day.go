package plan

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/calc"
	"github.com/ridgepoint/ridgepoint/core/traffic"
	"github.com/ridgepoint/ridgepoint/internal/suggest"
)

// A DailyLoad is the load of each hour from midnight, as a share of the peak.
type DailyLoad [24]float64

// Mean is the share of a fixed fleet's capacity that the day uses.
func (d DailyLoad) Mean() (mean float64) {
	for _, share := range d {
		mean += share
	}
	return mean / float64(len(d))
}

// A DayShape is a named daily load. The shapes are assumptions, not measurements.
type DayShape struct {
	Name, Label string
	Shares      string // of each hour, in per cent
}

// DayShapes lists the names that daily_load takes.
func DayShapes() []DayShape {
	return []DayShape{
		{"flat", "Flat", strings.Repeat("100,", 24)},
		{"office", "Office hours", "5,5,5,5,5,5,10,30,70,95,100,95,75,90,100,95,80,50,25,15,10,10,5,5"},
		{"evening", "Evening peak", "40,25,15,10,10,10,20,35,45,50,55,55,60,60,60,60,65,70,80,90,100,100,85,60"},
		{"global", "Several time zones", "60,55,50,50,50,55,60,70,75,80,85,90,95,100,100,100,95,90,85,80,75,70,65,60"},
	}
}

// DailyLoad is the day that the plan's monthly figures assume.
func (p Plan) DailyLoad() DailyLoad { return p.search.dailyLoad }

func (s *Search) readDailyLoad() (day DailyLoad, err error) {
	text := strings.ToLower(s.goal.DailyLoad)
	switch given, ofTrace := &s.goal.Scenario, text == "" || text == "trace"; {
	case given.Batch > 0 && text != "" && text != "flat":
		err = errors.New("a batch runs at full load until it ends; leave this empty")
	case given.Trace != s.wholeTrace && ofTrace:
		day = dailyLoadOf(s.wholeTrace.Requests, given.Trace.Requests)
	case given.Trace == nil && text == "trace":
		err = errors.New("there is no trace to take the day from")
	case ofTrace: // A short trace is replayed whole, so the figures are its means already.
		day, err = parseDailyLoad("flat")
	default:
		day, err = parseDailyLoad(text)
	}
	return day, calc.Blame("daily_load", err)
}

// parseDailyLoad reads the name of a shape, or its shares.
func parseDailyLoad(text string) (day DailyLoad, err error) {
	var names []string
	for _, shape := range DayShapes() {
		if names = append(names, shape.Name); shape.Name == text {
			text = shape.Shares
		}
	}
	shares := calc.SplitList(text)
	if len(shares) == 1 && !strings.ContainsAny(text, "0123456789") {
		return day, suggest.Unknown("shape", text, names)
	}
	if len(shares) != len(day) {
		return day, fmt.Errorf("a day has 24 hours, not %d; give a share for each, with commas between", len(shares))
	}
	scale := 1.0 // Per cents and counts of requests are shares of the largest.
	for hour, share := range shares {
		digits, isPercent := strings.CutSuffix(share, "%")
		if day[hour], err = strconv.ParseFloat(digits, 64); err != nil || !(day[hour] >= 0) || math.IsInf(day[hour], 1) {
			return day, fmt.Errorf("%.40q is no share of the peak, such as 0.25", share)
		}
		if isPercent {
			day[hour] /= 100
		}
		scale = max(scale, day[hour])
	}
	if day.Mean() == 0 {
		return day, errors.New("no hour has any load")
	}
	for hour := range day {
		day[hour] /= scale
	}
	return day, nil
}

// dailyLoadOf folds a trace's work onto one day from its start, as shares of the
// peak for which the fleet is sized. A shorter trace is taken to repeat, so it is cut into 24 parts.
func dailyLoadOf(requests, peak []traffic.Request) (day DailyLoad) {
	spanMs := durationMs(requests)
	partMs := min(spanMs/float64(len(day)), msPerHour)
	parts := int(math.Round(spanMs / partMs))
	for _, r := range requests {
		part := min(int((r.SentMs-requests[0].SentMs)/partMs), parts-1)
		days := (parts - part%len(day) + len(day) - 1) / len(day)
		day[part%len(day)] += work(r) / float64(days)
	}
	peakWork := 0.0
	for _, r := range peak {
		peakWork += work(r)
	}
	for hour := range day {
		day[hour] = min(day[hour]/partMs/(peakWork/durationMs(peak)), 1)
	}
	return day
}
