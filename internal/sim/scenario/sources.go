package scenario

import "github.com/org/ecs-healthy-deploy/internal/sim"

const describedYAML = `taskDefinition:
  taskDefinitionArn: arn:aws:ecs:us-east-1:123456789012:task-definition/web:1
  revision: 1
  status: ACTIVE
  family: web
  networkMode: awsvpc
  requiresCompatibilities: [FARGATE]
  cpu: 256
  memory: 512
  containerDefinitions:
    - name: app
      image: ${IMAGE}
      healthCheck: {command: [CMD, /check], interval: 10}
      environment:
        - {name: VERSION, value: 1.10}
`

// sources are the places that a definition comes from.
func sources() []Scenario {
	return []Scenario{
		deploy("file-yaml", "Described output kept as YAML, with its image filled in from the environment").
			defineText(describedYAML).with("substitute", "true").environ(map[string]string{"IMAGE": sim.NewImage}).
			healthy(soonestGreen, 3*minute),

		deploy("file-placeholder", "The same file with its placeholder left unfilled").
			defineText(describedYAML).invalid("").says("${IMAGE}", definitionFile),

		deploy("base-running", "Edits apply to the running revision, not to a later one that was never deployed").
			in(sim.World{Definitions: []sim.Definition{withSidecars(sim.Sidecar{Name: "draft", Essential: true})}}).
			image(sidecarImage("draft"), crashing()).healthy(soonestGreen, 3*minute).says("web:2", "web:3"),
	}
}

// migrating runs a one-off task, which behaves as given, before the update.
func (s Scenario) migrating(task sim.Image) Scenario {
	return s.release(sim.Image{OneOff: &task}).with("run-task", "true").
		with("run-task-container-overrides", `[{"name": "app", "command": ["migrate"]}]`)
}

func migrations() []Scenario {
	const (
		applied      = "applied 0042_add_email"
		soonestAfter = 30*second + soonestGreen
	)
	quick := sim.Image{Logs: []string{applied}}
	endless := sim.Image{Exit: sim.Exits(sim.Never, 0)}
	return []Scenario{
		deploy("migration", "The migration's log is shown, then the service is updated").
			migrating(quick).healthy(soonestAfter, 4*minute).says(applied),

		deploy("migration-with-sidecars", "A sidecar that is killed after the migration does not fail it").
			define(withSidecars(sim.Sidecar{Name: "proxy", Essential: true})).image(sidecarImage("proxy"), sim.Image{Shutdown: sim.Never}).
			migrating(quick).healthy(soonestAfter, 5*minute),

		deploy("migration-lost-reply", "The reply to RunTask is lost, and the migration still runs once").
			migrating(quick).when(once("ecs:RunTask", sim.LostReply)).healthy(soonestAfter, 4*minute),

		deploy("migration-not-waited-for", "The service is updated while the task still runs").
			migrating(endless).with("wait-for-task-stopped", "false").healthy(soonestGreen, 3*minute),

		deploy("migration-cannot-start", "The migration's task never starts").
			migrating(sim.Image{Fail: sim.CannotStart("migrate")}).creating(0).ends("failed", "migration", 10*second, 90*second),

		deploy("migration-deadline", "The migration is stopped at the deadline").
			migrating(endless).creating(0).timesOut("deadline", "migration", 2*minute),

		deploy("migration-cancelled", "The migration is stopped when the job is cancelled").
			migrating(endless).creating(0).cancelled(45 * second),
	}
}
