package scenario

import "github.com/org/ecs-healthy-deploy/internal/sim"

// strict turns preflight's warnings into a verdict, so that both a warning and its absence can be seen.
func strict(name, summary string) Scenario { return deploy(name, summary).with("strict", "true") }

func preflight() []Scenario {
	blocks := func(check, summary, cause string) Scenario { return deploy("preflight-"+check, summary).invalid(cause) }
	warns := func(check, summary, cause string) Scenario { return strict("preflight-"+check, summary).invalid(cause) }
	slowStart := sim.Definition{Check: &sim.HealthCheck{StartPeriod: 2 * minute}}
	fixedPort := sim.Service{Definition: checkedOn("bridge", 80), Launch: sim.EC2}

	return []Scenario{
		strict("preflight-quiet-on-fargate", "No check objects to a sound release with a balancer and alarms").
			on(sim.Service{Definition: slowStart, Groups: quickGroups(), Grace: 2 * minute, Alarms: errorAlarms(true), Bake: minute}).
			healthy(80*second, 4*minute),

		strict("preflight-quiet-on-ec2", "No check objects to a fixed host port with instances to spare").
			on(fixedPort).hosts(sim.Hosts{Count: 4}).healthy(soonestGreen, 3*minute),

		strict("preflight-skipped", "Checks that the role may not make are skipped, and do not block").
			denied("ecr:*", "logs:*").healthy(soonestGreen, 3*minute).says("skipped"),

		blocks("image", "The tag is not in ECR", "image-not-found").release(sim.Image{Missing: true}).says(sim.NewImage),

		blocks("architecture", "An ARM-only image is refused before it is deployed", "architecture").
			release(sim.Image{Platforms: []string{"linux/arm64"}}).says("arm64"),

		blocks("balancer-port", "The balancer's port is gone from the definition", "deployment-config").
			on(balanced()).defineEdited(`"containerPort": 8080`, `"containerPort": 3000`).says("8080"),

		blocks("health-command", "The health check does not begin with CMD", "container-health").
			define(sim.Definition{Check: &sim.HealthCheck{Command: []string{"curl -f http://localhost:8080/"}}}).says("CMD-SHELL"),

		blocks("percentages", "One task at 50 and 150 per cent cannot be replaced", "deployment-config").on(noRoom()).says("maximum-percent"),

		blocks("fargate-size", "Fargate has no such size", "deployment-config").with("memory", "4096").says("4096"),

		warns("health-check", "A Cloud Map service has no health check", "container-health").
			on(sim.Service{CloudMap: true}).says("Cloud Map"),

		warns("health-timing", "The check cannot conclude before the deadline", "container-health").
			define(sim.Definition{Check: &sim.HealthCheck{Interval: 5 * minute, Retries: 10}}).says("timeout"),

		warns("grace-period", "The balancer would kill tasks inside their start period", "target-health").
			on(balanced()).define(slowStart).says("health-check-grace-period"),

		warns("log-configuration", "The container logs nowhere", "log-config").
			define(sim.Definition{Check: &sim.HealthCheck{}, NoLogs: true}).says("logConfiguration"),

		warns("log-group", "The definition names a log group that nobody has created", "log-config").missingLogGroup().says("/ecs/web-v2"),

		warns("start-first", "The percentages stop every old task first", "deployment-config").
			with("minimum-healthy-percent", "0").with("maximum-percent", "100").says("minimum-healthy-percent"),

		warns("instances", "The cluster is empty", "no-instances").
			on(sim.Service{Definition: checkedOn("bridge", 0), Launch: sim.EC2}).hosts(sim.Hosts{Count: sim.None}).says("ECS_CLUSTER"),

		warns("host-port", "Old tasks hold the host port on every instance", "capacity").on(fixedPort).hosts(sim.Hosts{Count: 2}),

		warns("service-health", "The running tasks are already unhealthy", "").
			on(sim.Service{Definition: checked(), Grace: 24 * hour}).image(sim.OldImage, sim.Image{Check: sim.PassesUntil(hour)}),

		warns("in-progress", "Another deployment is under way", "").when(sim.Ago(5*second, sim.Deploy{Image: otherImage})),

		warns("alarms", "A deployment alarm is already firing", "alarm").on(alarmed(minute, true)).in(firingAlarm()).says(errorAlarm),
	}
}

func plans() []Scenario {
	return []Scenario{
		plan("plan", "The difference is shown, and nothing is changed").
			with("environment-variables", "LOG_LEVEL=debug").ends("planned", "", 0, atOnce).says("web:v2", "LOG_LEVEL"),

		plan("plan-unpushed-image", "An image that is not pushed yet is only a warning").
			release(sim.Image{Missing: true}).ends("planned", "", 0, atOnce).says(sim.NewImage),

		plan("plan-blocked", "What would block the deploy fails the plan").on(noRoom()).invalid("deployment-config"),
	}
}
