package report

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"time"
)

// timeline draws each task's life as a row of a Mermaid gantt chart.
type timeline struct {
	tasks []Task
	// end is where the bars of live tasks stop.
	end time.Time
}

// Mermaid has no escaping to rely on, so labels keep only these characters.
var notLabel = regexp.MustCompile(`[^A-Za-z0-9-]+`)

func newTimeline(s Service) timeline {
	tasks := slices.DeleteFunc(slices.Clone(s.Tasks), func(t Task) bool { return t.Created.IsZero() })
	if len(tasks) == 0 {
		return timeline{}
	}
	// AWS's clock may differ from ours, so only a length of time is taken from ours.
	moments := []time.Time{tasks[0].Created.Add(s.Duration)}
	for _, t := range tasks {
		moments = append(moments, t.Created, t.Started, t.Stopped)
	}
	return timeline{tasks: last(tasks, maxTasks), end: slices.MaxFunc(moments, time.Time.Compare)}
}

func (timeline) text() []string { return nil }

func (l timeline) markdown() string {
	if len(l.tasks) == 0 {
		return ""
	}
	axis := "%H:%M"
	switch span := l.end.Sub(l.tasks[0].Created); {
	case span < 15*time.Minute:
		axis = "%H:%M:%S"
	case span > 24*time.Hour:
		axis = "%d %b %H:%M"
	}
	lines := []string{
		"---", "displayMode: compact", "config:",
		"  gantt: {useWidth: 900, barHeight: 24, fontSize: 13, sectionFontSize: 12, leftPadding: 110, rightPadding: 30}",
		// The themes' own red is too dark to read a label on.
		`  themeVariables: {critBkgColor: "#ffaba8", critBorderColor: "#cf222e", taskTextColor: "#1f2328"}`, "---",
		"gantt", "  dateFormat YYYY-MM-DD HH:mm:ss", "  axisFormat " + axis, "  todayMarker off",
	}
	var rows []string
	for i, t := range l.tasks {
		row := notLabel.ReplaceAllString(shortTask(t.ID), "")
		if row == "" || slices.Contains(rows, row) {
			row = fmt.Sprintf("%s-%d", row, i+1)
		}
		rows = append(rows, row)
		// Mermaid moves a section whose name is a number to the top.
		lines = append(append(lines, "  section task "+row), l.bars(t)...)
	}
	return fenced("mermaid", lines) + "\n\nA dot marks the time spent starting, and red a task that failed. Times are UTC."
}

func (l timeline) bars(t Task) []string {
	end := cmp.Or(t.Stopped, l.end)
	var bars []string
	from, label, style := t.Created, "starting", "done"
	if !t.Started.IsZero() {
		if t.Started.Sub(t.Created) >= time.Second {
			// Mermaid needs a label, and a long one would spill over the next bar.
			bars = append(bars, bar("·", "done", t.Created, t.Started))
		}
		from, label, style = t.Started, "not healthy yet", "active"
	}
	switch {
	case t.failed():
		label, style = "✕ "+notLabel.ReplaceAllString(string(t.Cause), ""), "crit"
	case t.Class != "":
		label, style = "stopped", "done"
	case t.Healthy:
		label, style = "healthy", "active"
	}
	return append(bars, bar(label, style, from, end))
}

func bar(label, style string, from, to time.Time) string {
	if to.Sub(from) < time.Second {
		to = from.Add(time.Second)
	}
	return fmt.Sprintf("  %s :%s, %s, %s", label, style, from.UTC().Format(time.DateTime), to.UTC().Format(time.DateTime))
}
