package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/org/ecs-healthy-deploy/internal/report"
	"github.com/org/ecs-healthy-deploy/internal/report/reporttest"
)

func examples() map[string]report.Report {
	return map[string]report.Report{
		"healthy": reporttest.Healthy(), "flapping": reporttest.Flapping(3), "plan": reporttest.Plan(),
		"invalid": reporttest.Invalid(), "migration": reporttest.FailedMigration(), "several": reporttest.Several(),
	}
}

func forms() map[string]func(report.Report) string {
	return map[string]func(report.Report) string{
		"txt": report.Text, "md": report.Markdown, "json": report.JSON, "xml": report.JUnit, "dotenv": report.Dotenv,
		"comment.md":  func(r report.Report) string { return report.Comment(r, "https://ci.example/runs/1") },
		"annotations": annotationsText,
	}
}

func annotationsText(r report.Report) string {
	var out strings.Builder
	errors, warnings := report.Annotations(r)
	for i, a := range append(errors, warnings...) {
		level := "warning"
		if i < len(errors) {
			level = "error"
		}
		fmt.Fprintf(&out, "%s %q at %v\n%s\n\n", level, a.Title, a.Position, a.Message)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for name, r := range examples() {
		for form, render := range forms() {
			t.Run(name+"."+form, func(t *testing.T) {
				goldie.New(t, goldie.WithNameSuffix("")).Assert(t, name+"."+form, []byte(render(r)))
			})
		}
	}
}
