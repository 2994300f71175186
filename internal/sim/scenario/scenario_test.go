package scenario

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestScenariosAreWellFormed(t *testing.T) {
	kebab := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	seen := map[string]bool{}
	for _, s := range All() {
		if !kebab.MatchString(s.Name) || seen[s.Name] || s.Summary == "" || seen[s.Summary] {
			t.Errorf("%q needs a kebab-case name and a summary, both its own", s.Name)
		}
		seen[s.Name], seen[s.Summary] = true, true

		if w := s.Want; w.Verdict == "" || w.Within <= w.NotBefore {
			t.Errorf("%s: want %+v", s.Name, w)
		}
		if cause, ok := strings.CutPrefix(s.Name, "cause-"); ok && cause != s.Want.Cause {
			t.Errorf("%s ends with cause %q", s.Name, s.Want.Cause)
		}
		if text := s.Files[definitionFile]; strings.HasPrefix(text, "{") && !json.Valid([]byte(text)) {
			t.Errorf("%s has a broken file:\n%s", s.Name, text)
		}
	}
}

func TestEveryCaseTrapAndVerdictHasAScenario(t *testing.T) {
	all := All()
	var prefixes []string
	for n := range 5 {
		prefixes = append(prefixes, fmt.Sprintf("case-%d", n))
	}
	for n := range 20 {
		prefixes = append(prefixes, fmt.Sprintf("trap-%02d-", n+1))
	}
	for _, prefix := range prefixes {
		if !slices.ContainsFunc(all, func(s Scenario) bool { return strings.HasPrefix(s.Name, prefix) }) {
			t.Errorf("no scenario is named %s...", prefix)
		}
	}
	for verdict := range strings.FieldsSeq("invalid error cancelled superseded rolled-back failed flapping stuck " +
		"unknown deadline idle healthy started registered planned") {
		if !slices.ContainsFunc(all, func(s Scenario) bool { return s.Want.Verdict == verdict }) {
			t.Errorf("no scenario ends %s", verdict)
		}
	}
}

func TestNamedReturnsACopy(t *testing.T) {
	first, ok := Named("good")
	if !ok {
		t.Fatal("good is missing")
	}
	first.Inputs["service"] = "changed"
	if again, _ := Named("good"); again.Inputs["service"] != "web" {
		t.Errorf("service is %q", again.Inputs["service"])
	}
	if s, ok := Named("no-such-scenario"); ok {
		t.Errorf("found %s", s.Name)
	}
}
