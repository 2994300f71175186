package diagnosis

import (
	"cmp"
	"slices"

	"github.com/org/ecs-healthy-deploy/internal/cause"
	"github.com/org/ecs-healthy-deploy/internal/rollout"
	"github.com/org/ecs-healthy-deploy/internal/taskdef"
)

// Workers names the containers whose exit decides a migration: the first of the candidate lists
// that is not empty, else the application. It is empty only when the definition is not known.
func Workers(spec *taskdef.Spec, candidates ...[]string) []string {
	for _, names := range candidates {
		if len(names) > 0 {
			return names
		}
	}
	if name := mainContainer(spec); name != "" {
		return []string{name}
	}
	return nil
}

// MigrationEnd is how a one-off task ended. Failure has no cause if it succeeded.
type MigrationEnd struct {
	Container string
	ExitCode  *int32
	Failure   cause.Finding
}

// JudgeMigration reports whether the task's work is over, and how it went. Sidecars have no say.
func JudgeMigration(t rollout.Task, workers []string, spec *taskdef.Spec) (MigrationEnd, bool) {
	judged := slices.DeleteFunc(slices.Clone(t.Containers), func(c rollout.Container) bool {
		return len(workers) > 0 && !slices.Contains(workers, c.Name)
	})
	exited := len(judged) > 0 && !slices.ContainsFunc(judged, func(c rollout.Container) bool { return c.ExitCode == nil })
	if !exited && !t.Settled() {
		return MigrationEnd{}, false
	}
	var end MigrationEnd
	if len(judged) > 0 {
		i := max(slices.IndexFunc(judged, func(c rollout.Container) bool { return c.ExitCode == nil || *c.ExitCode != 0 }), 0)
		end.Container, end.ExitCode = judged[i].Name, judged[i].ExitCode
	}
	if exited {
		t.Containers = judged
	}
	finding := cause.OfStop(t.Stop(nil))
	if !exited {
		finding = cause.OfStop(t.Stop(spec))
	}
	// A task that was stopped from outside can exit 0 with its work half done, and so can one that ran out of memory.
	endedItself := t.StopCode == "" || t.StopCode == "EssentialContainerExited"
	if exited && *end.ExitCode == 0 && endedItself && finding.Cause != cause.OutOfMemory {
		return end, true
	}
	end.Failure = finding
	end.Failure.Container = cmp.Or(finding.Container, end.Container)
	if finding.Cause == cause.None || finding.Cause == cause.Unrecognised && exited {
		end.Failure.Cause = cause.Migration
	}
	return end, true
}
