package diagnosis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/org/ecs-healthy-deploy/internal/cause"
	"github.com/org/ecs-healthy-deploy/internal/rollout"
	"github.com/org/ecs-healthy-deploy/internal/taskdef"
)

// Crew names the containers that have a say in a migration.
type Crew struct {
	// Workers must all exit 0. With none known, every container must.
	Workers []string
	// Witnesses need not finish, but an error of their own fails the migration.
	Witnesses []string
}

// CrewOf picks the containers given a command, else the application. Overrides holds each overridden container,
// and whether it got a command: one that only got a variable may well be a sidecar.
func CrewOf(spec *taskdef.Spec, overrides map[string]bool, edited []string) Crew {
	application := mainContainer(spec)
	if len(edited) == 1 {
		application = edited[0]
	}
	crew := Crew{Witnesses: append(slices.Sorted(maps.Keys(overrides)), application)}
	for _, name := range crew.Witnesses[:len(overrides)] {
		if overrides[name] || name == application {
			crew.Workers = append(crew.Workers, name)
		}
	}
	if len(crew.Workers) == 0 && application != "" {
		crew.Workers = []string{application}
	}
	return crew
}

// MigrationEnd is how a one-off task ended. Failure has no cause if it succeeded.
type MigrationEnd struct {
	Container string
	ExitCode  *int32
	Failure   cause.Finding
}

// JudgeMigration reports whether the task's work is over, and how it went. Sidecars have no say.
func JudgeMigration(t rollout.Task, crew Crew, spec *taskdef.Spec) (MigrationEnd, bool) {
	judged := slices.DeleteFunc(slices.Clone(t.Containers), func(c rollout.Container) bool {
		// These two codes are what a container gets from being stopped once the work is done.
		erred := c.ExitCode != nil && !slices.Contains([]int32{0, 137, 143}, *c.ExitCode)
		return len(crew.Workers) > 0 && !slices.Contains(crew.Workers, c.Name) && (!erred || !slices.Contains(crew.Witnesses, c.Name))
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
