package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"github.com/go-analyze/charts"
)

// A Page is a report that needs nothing but itself to show in a browser.
type Page struct {
	Title, Summary string
	Sections       []Section
}

// A Section has a heading, and a chart, a table or both.
type Section struct {
	Heading, Text string
	Chart         *Chart
	Table         *Table
}

// A Chart has a group of horizontal bars for each label, from the top down.
type Chart struct {
	Labels []string
	Series []Series
	Format func(float64) string
}

// A Series is one bar for each label.
type Series struct {
	Name   string
	Values []float64
}

//go:embed page.html
var pageTemplate string

// WriteHTML writes the page.
func (p *Page) WriteHTML(w io.Writer) error {
	page, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, p)
}

// SVG draws the chart.
func (c *Chart) SVG() (template.HTML, error) {
	font := charts.FontStyle{FontSize: 10, FontColor: charts.ColorFromHex("#24292f")}
	option := charts.BarChartOption{
		Horizontal:   true,
		Theme:        charts.GetTheme(charts.ThemeLight),
		Padding:      charts.NewBox(10, 10, 20, 10),
		CategoryAxis: charts.CategoryAxisOption{Labels: reversed(c.Labels), LabelFontStyle: font},
	}
	var highest float64
	for _, s := range c.Series {
		highest = max(highest, slices.Max(s.Values))
		option.SeriesList = append(option.SeriesList, charts.BarSeries{
			Name:   s.Name,
			Values: reversed(s.Values),
			Label:  charts.SeriesLabel{Show: new(true), ValueFormatter: c.Format, FontStyle: font},
		})
	}
	// Each bar has its figure beside it, for which the axis leaves room.
	option.ValueAxis = []charts.ValueAxisOption{{Show: new(false), Min: new(0.0), Max: new(max(highest, 1e-9) * 1.25)}}
	option.Legend = charts.LegendOption{Show: new(len(c.Series) > 1), FontStyle: font}

	painter := charts.NewPainter(charts.PainterOptions{
		OutputFormat: charts.ChartOutputSVG,
		Width:        560,
		Height:       50 + len(c.Labels)*(14+18*len(c.Series)),
	})
	if err := painter.BarChart(option); err != nil {
		return "", fmt.Errorf("drawing a chart: %w", err)
	}
	svg, err := painter.Bytes()
	return template.HTML(svg), err // the library escapes the text
}

func reversed[T any](s []T) []T {
	s = slices.Clone(s)
	slices.Reverse(s)
	return s
}
