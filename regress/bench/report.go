package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

type timing struct {
	name       string
	gpgo, peer time.Duration
	// bound is the highest ratio that the project accepts, if it has set one.
	bound float64
}

func (t timing) ratio() float64 { return float64(t.gpgo) / float64(t.peer) }

// report is one suite's results.
type report struct {
	title, peer string
	suite       string
	scale       float64
	// mean bounds the geometric mean of the queries' ratios, and worst each of them. Zero is no limit.
	mean, worst       float64
	queries, others   []timing
	failed            int
	peak, memoryLimit int64
	// peakSlack, if set, is how many times the limit the peak may be.
	peakSlack float64
	// seconds compare the same queries with other peers.
	seconds []*report
}

func (r *report) add(list *[]timing, t timing, note string) {
	*list = append(*list, t)
	fmt.Printf("  %-4s gpgo %9.2f ms  %s %9.2f ms  %5.2fx  %s\n", t.name, t.gpgo.Seconds()*1000, r.peer, t.peer.Seconds()*1000, t.ratio(), note)
}

func (r *report) geometricMean() float64 {
	var logs float64
	for _, t := range r.queries {
		logs += math.Log(t.ratio())
	}
	return math.Exp(logs / float64(len(r.queries)))
}

func printSummary(reports []*report) {
	fmt.Printf("\n%-46s %8s %8s\n", "gpgo's time over its peer's", "measured", "at most")
	for _, r := range reports {
		fmt.Printf("%s, against %s: %d wrong or failed\n", r.title, r.peer, r.failed)
		if len(r.queries) > 0 {
			printRow(fmt.Sprintf("geometric mean of %d queries", len(r.queries)), "%.2fx", r.geometricMean(), r.mean)
			r.printWorst()
		}
		for _, t := range r.others {
			printRow(fmt.Sprintf("%s (%.3g s)", t.name, t.gpgo.Seconds()), "%.2fx", t.ratio(), t.bound)
		}
		for _, smaller := range reports {
			r.printGrowthFrom(smaller)
		}
		if r.peak > 0 {
			printRow("peak resident memory", "%.0f MB", float64(r.peak>>20), float64(r.memoryLimit>>20)*cmp.Or(r.peakSlack, 1))
		}
	}
}

// printWorst lists the slowest query, and all others that are over the bound.
func (r *report) printWorst() {
	slowestFirst := slices.SortedFunc(slices.Values(r.queries), func(a, b timing) int { return byRatio(b, a) })
	for i, t := range slowestFirst {
		if i == 0 || r.worst > 0 && t.ratio() > r.worst {
			printRow(t.name, "%.2fx", t.ratio(), r.worst)
		}
	}
}

func byRatio(a, b timing) int { return cmp.Compare(a.ratio(), b.ratio()) }

func printRow(name, format string, measured, bound float64) {
	var limit, verdict string
	if bound > 0 {
		if limit = fmt.Sprintf(format, bound); measured > bound {
			verdict = "OVER"
		}
	}
	fmt.Println(strings.TrimRight(fmt.Sprintf("  %-44s %8s %8s  %s", name, fmt.Sprintf(format, measured), limit, verdict), " "))
}

// printGrowthFrom compares gpgo with itself on less of the same data.
func (r *report) printGrowthFrom(smaller *report) {
	const slack = 1.3 // over growing as the data does
	if smaller.suite != r.suite || smaller.scale >= r.scale || len(r.queries) == 0 || len(smaller.queries) != len(r.queries) {
		return
	}
	growth := make([]timing, len(r.queries))
	for i, t := range r.queries {
		growth[i] = timing{name: t.name, gpgo: t.gpgo, peer: smaller.queries[i].gpgo}
	}
	worst := slices.MaxFunc(growth, byRatio)
	printRow(fmt.Sprintf("most growth from SF %g, %s", smaller.scale, worst.name), "%.2fx", worst.ratio(), slack*r.scale/smaller.scale)
	// The two scales run minutes apart, so the peer's growth shows whether the machine has changed.
	at := slices.Index(growth, worst)
	printRow(r.peer+"'s on that query", "%.2fx", float64(r.queries[at].peer)/float64(smaller.queries[at].peer), 0)
}

// plot draws each suite's ratios as bars on a logarithmic scale.
func plot(reports []*report) []byte {
	const width, margin, panel, perDoubling = 860, 50, 200, 24
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">`+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n", width, panel*len(reports))
	for i, r := range reports {
		level := func(ratio float64) float64 {
			return float64(i*panel+110) - perDoubling*min(max(math.Log2(ratio), -3), 3)
		}
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" font-size="14">%s: gpgo's time over DuckDB's for each query, geometric mean %.2f× (lower is faster)</text>`+"\n",
			margin, i*panel+22, r.title, r.geometricMean())
		for ratio := 0.125; ratio <= 8; ratio *= 2 {
			svg = fmt.Appendf(svg, `<path d="M%d %.0fH%d" stroke="#ddd"/><text x="%d" y="%.0f" text-anchor="end">%g×</text>`+"\n",
				margin, level(ratio), width-10, margin-4, level(ratio)+4, ratio)
		}
		step := float64(width-margin-10) / float64(len(r.queries))
		for k, t := range r.queries {
			color, x := "#2a7ab0", margin+step*float64(k)
			if t.ratio() > 1 {
				color = "#d0702a"
			}
			svg = fmt.Appendf(svg, `<path d="M%.1f %.1fV%.1fh%.1fV%.1fz" fill="%s"/>`, x, level(1), level(t.ratio()), 0.8*step, level(1), color)
			if k%int(1+24/step) == 0 {
				svg = fmt.Appendf(svg, `<text x="%.1f" y="%d" text-anchor="middle">%s</text>`, x+0.4*step, (i+1)*panel-5, t.name)
			}
			svg = append(svg, '\n')
		}
	}
	return append(svg, "</svg>\n"...)
}
