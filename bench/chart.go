//go:build linux

package main

import (
	"bytes"
	"fmt"
	"html"
	"slices"
)

// The chart's measures, in pixels. Bars are cut off at longestRatio.
const (
	labelWidth, valueWidth, panelWidth = 120, 36, 220
	headHeight, rowHeight              = 64, 20
	perRatio, longestRatio             = 15, 11
)

// chart draws a panel of bars for each table, with a tick at each row's target.
func chart(tables []table) []byte {
	var names []string
	for _, t := range tables {
		for _, l := range t.lines {
			if !slices.Contains(names, l.name) {
				names = append(names, l.name)
			}
		}
	}
	var svg bytes.Buffer
	text := func(x, y float64, attributes, content string) {
		fmt.Fprintf(&svg, `<text x="%.1f" y="%.1f" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(content))
	}
	box := func(x, y, width, height float64, colour string) {
		fmt.Fprintf(&svg, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>`+"\n", x, y, width, height, colour)
	}
	width, height := float64(labelWidth+panelWidth*max(2, len(tables))), float64(headHeight+rowHeight*len(names)+12)
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %g %g" font-family="sans-serif" font-size="11" fill="#24292f">`+"\n", width, height)
	box(0, 0, width, height, "#fff")
	text(12, 24, `font-size="13"`, "CPU per request, as a multiple of a warm page. A tick marks the target.")
	for i, name := range names {
		y := float64(headHeight + i*rowHeight)
		text(labelWidth-10, y+11, `text-anchor="end"`, name)
		for j, t := range tables {
			l, found := t.find(name)
			if !found {
				continue
			}
			x, length, colour := float64(labelWidth+valueWidth+j*panelWidth), perRatio*min(max(l.ratio, 0), longestRatio), "#4c8bc9"
			if l.target > 0 && l.ratio > l.target {
				colour = "#e08a3c"
			}
			box(x, y, length, 14, colour)
			if l.target > 0 {
				box(x+perRatio*l.target, y-2, 1.5, 18, "#24292f")
			}
			text(x-6, y+11, `text-anchor="end" fill="#57606a"`, fmt.Sprintf("%.1f×", l.ratio))
		}
	}
	for j, t := range tables {
		text(float64(labelWidth+j*panelWidth), headHeight-12, `font-size="10" font-weight="bold"`, t.title)
	}
	svg.WriteString("</svg>\n")
	return svg.Bytes()
}
