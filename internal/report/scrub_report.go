package report

import (
	"reflect"
	"slices"
	"strings"
)

// Report returns a deep copy with every string scrubbed.
func (s *Scrubber) Report(r Report) Report {
	s.dictionary(publicNames(r)).scrub(reflect.ValueOf(&r).Elem(), "")
	return r
}

func publicNames(r Report) []string {
	names := []string{r.Account, r.Region, r.Cluster, r.TaskDefinition}
	changes := slices.Clone(r.Changes)
	for _, s := range r.Services {
		names = append(names, s.Name, s.TaskDefinition, s.PreviousTaskDefinition)
		names = append(names, mapped(s.Problems, func(p Problem) string { return p.Container })...)
		changes = append(changes, s.Changes...)
	}
	for _, c := range changes {
		names = append(names, c.Container)
		if c.Field == "image" {
			names = append(names, c.From, c.To)
		}
	}
	return names
}

// scrub walks by reflection so that a field added to Report is scrubbed, as prose, without anyone remembering to.
func (d dictionary) scrub(v reflect.Value, field string) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[string]():
		if identifies(field) {
			v.SetString(d.identifier(v.String()))
		} else {
			v.SetString(d.prose(v.String()))
		}
	case v.IsZero():
	case field == "Lines":
		// A private key spans lines.
		v.Set(reflect.ValueOf(d.lines(v.Interface().([]string))))
	case kind == reflect.Pointer:
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		v.Set(copied)
		d.scrub(v.Elem(), field)
	case kind == reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			d.scrub(v.Index(i), field)
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if member := v.Type().Field(i); member.IsExported() {
				d.scrub(v.Field(i), member.Name)
			}
		}
	}
}

func (d dictionary) lines(lines []string) []string {
	if len(lines) == 0 {
		return nil
	}
	trimmed := mapped(lines, func(line string) string { return shortened(strings.TrimRight(line, "\r\n")) })
	return strings.Split(d.prose(strings.Join(trimmed, "\n")), "\n")
}

// shortened bounds the time that one log event can cost. It drops the word that it cuts,
// since the start of a credential would not be recognised.
func shortened(line string) string {
	const limit = 4096
	if len(line) <= limit {
		return line
	}
	return line[:strings.LastIndexAny(line[:limit], " \t\n,")+1] + "…"
}

// identifies reports whether a field holds a name that programs and links need as it is.
func identifies(field string) bool {
	switch field {
	case "Mode", "Account", "Region", "Cluster", "Name", "Container", "File", "Field", "Kind", "Check", "Label",
		"TaskDefinition", "PreviousTaskDefinition", "DeploymentID", "CodeDeployID", "RollbackCommand",
		"ID", "Task", "TaskARN", "Group", "Stream":
		return true
	}
	return false
}
