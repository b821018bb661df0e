package format

import (
	"math"
	"strconv"
	"strings"

	"github.com/ridgepoint/ridgepoint/internal/digits"
)

// Missing stands for a number that is not finite.
const Missing = "–"

// Quantity is a formatted number and its unit, apart so that a page can set
// them in different type.
type Quantity struct{ Number, Unit string }

// String joins the number and its unit with a space that does not break.
func (q Quantity) String() string {
	if q.Unit == "" || q.Number == Missing {
		return q.Number
	}
	return q.Number + "\u00a0" + q.Unit
}

// Number writes v to three significant digits: 0.0512, 7.90, 3,120.
func Number(v float64) string {
	switch {
	case !finite(v):
		return Missing
	case v == 0:
		return "0"
	}
	rounded, exponent := round(v)
	if exponent < -6 || exponent > 14 {
		return strconv.FormatFloat(v, 'e', 2, 64)
	}
	return digits.Grouped(strconv.FormatFloat(rounded, 'f', max(0, 2-exponent), 64))
}

// Int writes n in full: 131,072.
func Int[N ~int | ~int64](n N) string { return digits.Grouped(strconv.FormatInt(int64(n), 10)) }

// Exact writes v in full and without grouping, as an input or attribute holds it.
func Exact(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// Short writes v in few characters, for an axis or a count: 0.5, 250, 1.5k, 8.03B.
func Short(v float64) string {
	q := scaled(v, 1000, "", "k", "M", "B", "T")
	return Trim(q.Number) + q.Unit
}

// Trim drops the zeros that end a number's decimals, for a value that is exact: 2.50 gives 2.5.
func Trim(number string) string {
	if strings.Contains(number, ".") && !strings.Contains(number, "e") {
		return strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return number
}

// Millis writes a time that is given in milliseconds, in µs, ms, s, min or h.
func Millis(ms float64) Quantity {
	const minute, hour = 60e3, 3600e3
	switch {
	case ms == 0:
		return Quantity{"0", "ms"}
	case ms >= 3*hour:
		return Quantity{Number(ms / hour), "h"}
	case ms >= 5*minute:
		return Quantity{Number(ms / minute), "min"}
	}
	return scaled(ms*1000, 1000, "µs", "ms", "s")
}

// In writes v in a result's unit. A time takes the unit that suits its size.
func In(unit string, v float64) Quantity {
	if unit == "ms" {
		return Millis(v)
	}
	return Quantity{Number(v), unit}
}

// Micros is Millis for a time that is given in microseconds.
func Micros(us float64) Quantity { return Millis(us / 1000) }

// Bytes writes a size in binary units.
func Bytes(n float64) Quantity {
	if n < 1024 {
		return Quantity{Int(int64(n)), "B"}
	}
	return scaled(n, 1024, "B", "KiB", "MiB", "GiB", "TiB")
}

// GiB is Bytes for a size that is given in GiB.
func GiB(gib float64) Quantity { return Bytes(gib * (1 << 30)) }

// Percent writes a fraction as a percentage, with a decimal below ten: 71%, 4.5%.
func Percent(fraction float64) string {
	if !finite(fraction) {
		return Missing
	}
	decimals := 0
	if size := math.Abs(fraction); size >= 0.0005 && size < 0.0995 {
		decimals = 1
	}
	return digits.Grouped(strconv.FormatFloat(100*fraction, 'f', decimals, 64)) + "%"
}

// Dollars writes a price to three significant digits, but with both digits of
// its cents or none: $0.406, $27.50, $640.
func Dollars(usd float64) string {
	switch {
	case !finite(usd):
		return Missing
	case usd >= 9.995 && usd < 99.95:
		return "$" + strconv.FormatFloat(usd, 'f', 2, 64)
	}
	return "$" + Number(usd)
}

// Range writes two quantities as one, with a shared unit written once: 7.10–8.90 ms.
func Range(low, high Quantity) string {
	if low.Unit == high.Unit {
		return low.Number + "–" + high.String()
	}
	return low.String() + "–" + high.String()
}

// Plural writes a count and its noun: 1 GPU, 8 GPUs.
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Int(n) + " " + noun
}

// scaled divides v by step for each unit that it outgrows once rounded.
func scaled(v, step float64, units ...string) Quantity {
	for len(units) > 1 && finite(v) && math.Abs(v) >= step-0.5 {
		v, units = v/step, units[1:]
	}
	return Quantity{Number(v), units[0]}
}

// round returns v to three significant digits, and its decimal exponent.
func round(v float64) (rounded float64, exponent int) {
	text := strconv.FormatFloat(v, 'e', 2, 64)
	rounded, _ = strconv.ParseFloat(text, 64)
	exponent, _ = strconv.Atoi(text[strings.IndexByte(text, 'e')+1:])
	return rounded, exponent
}

func finite(v float64) bool { return !math.IsNaN(v) && !math.IsInf(v, 0) }
