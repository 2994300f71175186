package taskdef

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// imagePattern is loose, but catches what an unset variable leaves: "repo:", "/repo" or ":tag".
	imagePattern = regexp.MustCompile(`^[\w\[](?:[\w.\-\[\]]|[:/@][\w-])*$`)
	rolePattern  = regexp.MustCompile(`^arn:aws[a-z-]*:iam::\d{12}:role/\S+$`)
	s3Pattern    = regexp.MustCompile(`^arn:aws[a-z-]*:s3:[^:]*:[^:]*:[^/]+/.+$`)
)

const (
	anImage = "an image; write it as registry/repository:tag or repository@sha256:digest, and check that no part of it is empty or a variable"
	aRole   = "a role's ARN; write it as arn:aws:iam::123456789012:role/NAME"
)

// check finds the mistakes that show without a definition. It never repeats the value of a variable or secret.
func (e Edits) check(mistakes *problems) {
	want := func(input, value string, ok bool, allowed string) {
		if found := placeholderPattern.FindString(value); found != "" {
			mistakes.addf(Position{}, "%s: %s still holds the placeholder %s; give the real value, as inputs are not substituted", input, quote(value), quote(found))
		} else if !ok {
			mistakes.addf(Position{}, "%s: %s is not %s", input, quote(value), allowed)
		}
	}
	want("image", e.Image, e.Image == "" || imagePattern.MatchString(e.Image), anImage)
	for _, image := range e.Images {
		want("image", image.Value, imagePattern.MatchString(image.Value), anImage)
	}
	for _, arn := range e.EnvironmentFiles {
		want("env-files", arn, s3Pattern.MatchString(arn), "the ARN of an S3 object; upload the file and write arn:aws:s3:::BUCKET/NAME.env")
	}
	want("log-configuration-log-driver", e.LogDriver, e.LogDriver == "" || slices.Contains(logDrivers(), e.LogDriver),
		"a log driver; use one of "+strings.Join(logDrivers(), ", "))
	want("task-role-arn", e.TaskRole, e.TaskRole == "" || rolePattern.MatchString(e.TaskRole), aRole)
	want("execution-role-arn", e.ExecutionRole, e.ExecutionRole == "" || rolePattern.MatchString(e.ExecutionRole), aRole)
	want("cpu", e.CPU, e.CPU == "" || parseSize(cpuPattern, e.CPU) > 0, "an amount of CPU; write units (512) or vCPUs (0.5 vCPU)")
	want("memory", e.Memory, e.Memory == "" || parseSize(memoryPattern, e.Memory) > 0, "an amount of memory; write MiB (2048) or GB (2 GB)")
	e.checkPairs(mistakes)
}

func (e Edits) checkPairs(mistakes *problems) {
	plain, secret := e.variables()
	for _, v := range []variables{plain, secret, {setInput: "log-configuration-options", set: e.LogOptions}, {setInput: "docker-labels", set: e.DockerLabels}} {
		for _, p := range v.set {
			if strings.TrimSpace(p.Name) == "" {
				mistakes.addf(Position{}, "%s: an entry has no name; write NAME=value", v.setInput)
			}
			if slices.Contains(v.remove, p.Name) {
				mistakes.addf(Position{}, "%s: %s is also in %s; keep it in only one", v.setInput, quote(p.Name), v.removeInput)
			}
		}
	}
	for _, p := range e.Secrets {
		if p.Value == "" || placeholderPattern.MatchString(p.Value) {
			mistakes.addf(Position{}, "secrets: the value of %s is empty or holds a placeholder; give the ARN of a secret, or the name or ARN of a parameter", quote(p.Name))
		}
		if slices.ContainsFunc(e.Environment, func(variable Pair) bool { return variable.Name == p.Name }) {
			mistakes.addf(Position{}, "secrets: %s is also in environment-variables; keep it in only one", quote(p.Name))
		}
	}
}

// logDrivers are the SDK's, and logentries, which the official render action still takes.
func logDrivers() []string {
	drivers := append(enumValues("LogDriver"), "logentries")
	slices.Sort(drivers)
	return drivers
}
