package trace

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Unit is that of a log's times.
type Unit string

// The units of time.
const (
	Seconds      Unit = "s"
	Milliseconds Unit = "ms"
	Microseconds Unit = "us"
	Nanoseconds  Unit = "ns"
)

var units = []struct {
	unit  Unit
	ms    float64
	words string
}{
	{Seconds, 1e3, "s sec secs seconds"},
	{Milliseconds, 1, "ms msec millis milliseconds"},
	{Microseconds, 1e-3, "us µs micros microseconds"},
	{Nanoseconds, 1e-6, "ns nanos nanoseconds"},
}

// ParseUnit reads a unit by its symbol or its name. Empty text gives none.
func ParseUnit(text string) (Unit, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	for _, u := range units {
		if slices.Contains(strings.Fields(u.words), text) {
			return u.unit, nil
		}
	}
	if text != "" {
		return "", fmt.Errorf("%.40q is no unit of time; use s, ms, us or ns", text)
	}
	return "", nil
}

func (u Unit) ms() float64 {
	for _, known := range units {
		if known.unit == u {
			return known.ms
		}
	}
	return 1
}

// epochUnit is the unit in which a time is a Unix time of this century, if there is one.
func epochUnit(t float64) Unit {
	const year2001Ms, year2100Ms = 1e12, 4.1e12
	for _, u := range units {
		if ms := t * u.ms; year2001Ms <= ms && ms < year2100Ms {
			return u.unit
		}
	}
	return ""
}

// A UnitError says that a log's times are numbers which could be in more than
// one unit, as GuideLLM's seconds and Mooncake's milliseconds are under one name.
type UnitError struct{ read *reader }

func (e *UnitError) Error() string {
	return fmt.Sprintf("the times in %s could be seconds (%s) or milliseconds (%s)",
		e.read.layout[timeColumn], e.Reading(Seconds), e.Reading(Milliseconds))
}

// Reading says what the log comes to if its times are in a unit.
func (e *UnitError) Reading(u Unit) string {
	spanMs := (e.read.latest - e.read.earliest) * u.ms()
	return fmt.Sprintf("%s requests a second for %s", figure(float64(len(e.read.requests)-1)*1000/spanMs), Duration(spanMs))
}

// Resolve finishes reading the log in the unit of options. It may be called once.
func (e *UnitError) Resolve(options Options) (*Log, error) {
	e.read.Options = options
	return e.read.finish()
}

// Duration words a time in the largest unit that suits it.
func Duration(ms float64) string {
	const second, minute, hour, day = 1000, 60_000, 3_600_000, 86_400_000
	switch {
	case ms >= 2*day:
		return figure(ms/day) + " days"
	case ms >= 2*hour:
		return figure(ms/hour) + " h"
	case ms >= 2*minute:
		return figure(ms/minute) + " min"
	}
	return figure(ms/second) + " s"
}

// figure writes a number to three digits, without an exponent.
func figure(x float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', 2, 64), 64) // It was just written.
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}

var errNoDate = errors.New("neither a number nor a date with the year first, as in 2025-03-09 18:15:46.5")

// A calendar reads dates. It remembers the last minute, since a log has many rows for each.
type calendar struct {
	minute   string
	minuteMs float64
}

// unixMs reads a date and time in the order of ISO 8601. Without a zone it is UTC.
func (c *calendar) unixMs(text string) (float64, error) {
	const minuteLength = len("2006-01-02 15:04")
	if len(text) < minuteLength {
		return 0, errNoDate
	}
	if minute := text[:minuteLength]; minute != c.minute {
		// Package time's parser would add to the page's size.
		var n [5]int
		for i, digits := range [...]string{minute[:4], minute[5:7], minute[8:10], minute[11:13], minute[14:]} {
			number, err := strconv.ParseUint(digits, 10, 16)
			if n[i] = int(number); err != nil {
				return 0, errNoDate
			}
		}
		at := time.Date(n[0], time.Month(n[1]), n[2], n[3], n[4], 0, 0, time.UTC)
		if year, month, day := at.Date(); [...]int{year, int(month), day, at.Hour(), at.Minute()} != n {
			return 0, errNoDate
		}
		c.minute, c.minuteMs = minute, float64(at.UnixMilli())
	}
	rest, ms := text[minuteLength:], c.minuteMs
	if strings.HasPrefix(rest, ":") {
		end := 1
		for end < len(rest) && (rest[end] == '.' || rest[end] == ',' || rest[end]-'0' < 10) {
			end++
		}
		seconds, err := strconv.ParseFloat(strings.Replace(rest[1:end], ",", ".", 1), 64)
		if err != nil || seconds > 61 {
			return 0, errNoDate
		}
		rest, ms = rest[end:], ms+1000*seconds
	}
	offsetMs, err := zoneMs(strings.TrimSpace(rest))
	return ms - offsetMs, err
}

// zoneMs reads how far a zone such as Z, +02 or -07:30 is ahead of UTC.
func zoneMs(zone string) (float64, error) {
	if zone == "" || zone == "+00:00" || strings.EqualFold(zone, "Z") || strings.EqualFold(zone, "UTC") {
		return 0, nil
	}
	digits := strings.Replace(zone, ":", "", 1)
	if len(digits) == len("+02") {
		digits += "00"
	}
	hhmm, err := strconv.Atoi(digits)
	if err != nil || len(digits) != len("+0200") || digits[0] != '+' && digits[0] != '-' || math.Abs(float64(hhmm)) > 1400 {
		return 0, errNoDate
	}
	return float64(hhmm/100*60+hhmm%100) * 60_000, nil
}
