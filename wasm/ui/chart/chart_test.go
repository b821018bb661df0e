package chart

import (
	"encoding/xml"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	g "maragu.dev/gomponents"
	"pgregory.net/rapid"
)

func render(node g.Node) string { return g.Group{node}.String() }

func tickTexts(r ruler) (texts []string) {
	for _, tick := range r.ticks {
		texts = append(texts, r.text(tick))
	}
	return texts
}

func TestTicksAreRound(t *testing.T) {
	for _, c := range []struct {
		scale Scale
		span  extent
		want  string
	}{
		{Linear, extent{0, 87}, "0 20 40 60 80 100"},
		{Linear, extent{0, 0.3}, "0 0.1 0.2 0.3"},
		{Linear, extent{-12, 7}, "-15 -10 -5 0 5 10"},
		{Linear, extent{5, 5}, "4 4.5 5 5.5 6"},
		{Log, extent{3, 40}, "2 5 10 20 50"},
		{Log, extent{0.5, 12000}, "1 10 100 1k 10k"},
		{Log2, extent{100, 4096}, "64 128 256 512 1k 2k 4k"},
		{Log2, extent{1, 65536}, "1 4 16 64 256 1k 4k 16k 64k"},
	} {
		if diff := cmp.Diff(strings.Fields(c.want), tickTexts(Axis{Scale: c.scale}.ruler(c.span))); diff != "" {
			t.Errorf("%v (-want +got):\n%s", c.span, diff)
		}
	}
}

func TestAnAxisShowsItsDataUnderDistinctTicks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := math.Pow(10, rapid.Float64Range(-5, 9).Draw(t, "low"))
		span := extent{low, low * math.Pow(10, rapid.Float64Range(0, 5).Draw(t, "decades"))}
		r := Axis{Scale: rapid.SampledFrom([]Scale{Linear, Log, Log2}).Draw(t, "scale")}.ruler(span)
		texts := tickTexts(r)
		if !r.shows(span.min) || !r.shows(span.max) || len(texts) < 2 || len(texts) > 10 || len(slices.Compact(slices.Clone(texts))) < len(texts) {
			t.Fatalf("%v has ticks %q", span, texts)
		}
	})
}

func TestALineBreaksAtWhatCannotBeDrawn(t *testing.T) {
	html := render(Chart{Y: Axis{Scale: Log}, Series: []Series{{Points: []Point{
		{X: 1, Y: 1}, {X: 2, Y: 2}, {X: 3, Gap: true, Tip: "does not fit"}, {X: 4, Y: 4}, {X: 5, Y: math.NaN()}, {X: 6, Y: 0}, {X: 7, Y: 7},
	}}}})
	if got := strings.Count(html, "h0"); got != 3 || !strings.Contains(html, `data-tip="does not fit"`) || strings.Contains(html, "NaN") {
		t.Errorf("%d stretches in %s", got, html)
	}
}

func TestLabelsThatWouldCollideAreLeftOut(t *testing.T) {
	points := slices.Repeat([]Point{{X: 5, Y: 5, Label: "a crowded label"}}, 20)
	html := render(Chart{Series: []Series{{Style: Dots, Points: append(points, Point{}, Point{X: 10, Y: 10})}}})
	if got := strings.Count(html, ">a crowded label<"); got < 2 || got > 6 {
		t.Errorf("%d labels were placed", got)
	}
}

func TestManyPointsGetFewMarks(t *testing.T) {
	var line Series
	for i := range 10_000 {
		line.Points = append(line.Points, Point{X: float64(i), Y: float64(i % 7)})
	}
	if got := strings.Count(render(Chart{Series: []Series{line}}), "<circle"); got > maxMarks {
		t.Errorf("%d marks", got)
	}
}

func TestAnExportIsXMLInWhichMarkupStaysText(t *testing.T) {
	const name = `<script>"A" & B</script>`
	var file struct {
		Title string   `xml:"title"`
		Texts []string `xml:"text"`
	}
	svg := Chart{Title: name, Series: []Series{{Name: name, Points: []Point{{X: 1, Y: 2, Low: 1, High: 3, Link: "a=1&b=2"}}}}}.SVG()
	if err := xml.Unmarshal(svg, &file); err != nil || !strings.HasPrefix(file.Title, name) || !slices.Equal(file.Texts, []string{name, name}) {
		t.Errorf("read %q: %v", file, err)
	}
}

func TestAnExportKeepsDashesAndSurvivesControlCharacters(t *testing.T) {
	var file struct {
		Keys []struct {
			Class string `xml:"class,attr"`
		} `xml:"g"`
	}
	svg := Chart{Caption: "a\x00b", Series: []Series{{Name: "c\x1b\xff\uffff", Style: Dashed, Points: []Point{{X: 1, Y: 2}}}}}.SVG()
	if err := xml.Unmarshal(svg, &file); err != nil || len(file.Keys) != 1 || !strings.Contains(file.Keys[0].Class, "dashed") {
		t.Errorf("read %v: %v", file, err)
	}
}

func TestAMarkSitsOnItsLineAndAFadedStretchIsApart(t *testing.T) {
	line := Series{Color: Green, Points: []Point{{X: 0, Y: 0}, {X: 5, Y: 5}, {X: 10, Y: 10, Faded: true}}, Marks: []Mark{{X: 2.5, Label: "edge"}}}
	html := render(Chart{Series: []Series{line}})
	for _, want := range []string{`class="marker" x="25%" y="75%"`, `class="faded" d="M1000 1000L2000 0"`, `c3" x="25%" y="75%"`} {
		if !strings.Contains(html, want) {
			t.Errorf("%s is missing from %s", want, html)
		}
	}
}

func TestABarGivesSharesOfItsPositiveParts(t *testing.T) {
	html := render(Bar{Parts: []Part{{Name: "a", Value: 3}, {Name: "none", Value: -1}, {Name: "b", Value: 1}}})
	if !strings.Contains(html, `x="75%" width="25%"`) || strings.Contains(html, "none") {
		t.Error(html)
	}
}
