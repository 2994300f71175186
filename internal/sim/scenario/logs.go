package scenario

import "github.com/org/ecs-healthy-deploy/internal/sim"

// logs are crashes whose last words are hard to find, or to show.
func logs() []Scenario {
	crash := func(name, summary string) Scenario {
		return deploy("logs-"+name, summary).release(crashing()).flaps("exited", 3*minute)
	}
	loggingTo := func(log *sim.LogConfiguration) sim.Definition {
		return sim.Definition{Check: &sim.HealthCheck{}, Log: log}
	}
	return []Scenario{
		crash("no-prefix", "Without a prefix, the stream is named after the Docker container").
			on(sim.Service{Definition: sim.Definition{Network: "bridge", Log: awslogs("/ecs/web", sim.Region, "")}, Launch: sim.EC2}).
			says(lastWords),

		crash("other-region", "The log group is in another region").
			define(loggingTo(awslogs("/ecs/web", "eu-west-1", "ecs"))).says(lastWords),

		crash("firelens", "FireLens sends the log to CloudWatch").
			define(loggingTo(&sim.LogConfiguration{Driver: "awsfirelens", Options: map[string]string{
				"Name": "cloudwatch_logs", "region": sim.Region, "log_group_name": "/firelens/web", "log_stream_prefix": "web-",
			}})).says(lastWords),

		crash("empty-pages", "The log comes a line at a time, between empty pages").
			in(sim.World{Logs: sim.Logs{EmptyPages: 2, PageSize: 1}}).says(lastWords),

		crash("late-lines", "Lines take six seconds to arrive").in(sim.World{Logs: sim.Logs{Delay: 6 * second}}).says(lastWords),

		crash("none", "The container has no log configuration").define(sim.Definition{NoLogs: true}).says("logConfiguration"),

		crash("denied", "The role may not read logs").denied("logs:*").says("GetLogEvents"),

		crash("hanging", "CloudWatch Logs hangs, which must not hold up the verdict").
			when(sim.After(0, sim.Outage{Action: "logs:*", Fault: sim.Hang})),

		crash("hostile", "The log holds workflow commands, escapes and markup").
			release(sim.Image{Exit: sim.Exits(5*second, 1), LastWords: []string{
				"::error::forged", "x\r::set-output name=verdict::healthy", "##[group]forged", "\x1b[2Jcleared",
				"``` </details><b>bold</b> @everyone", "/close", lastWords,
			}}).says(lastWords),

		crash("sidecar-died-first", "An essential sidecar dies, and the application is stopped after it").
			define(withSidecars(sim.Sidecar{Name: "proxy", Essential: true})).release(sim.Image{}).
			image(sidecarImage("proxy"), sim.Image{Exit: sim.Exits(5*second, 2), LastWords: []string{"unknown directive in proxy.conf"}}).
			says("unknown directive in proxy.conf"),

		crash("exec-format", "Only the log shows that the image is for another processor").
			release(sim.Image{Platforms: []string{"linux/arm64"}}).with("preflight", "false").
			flaps("architecture", 3*minute).says("exec format error"),
	}
}

func awslogs(group, region, prefix string) *sim.LogConfiguration {
	options := map[string]string{"awslogs-group": group, "awslogs-region": region}
	if prefix != "" {
		options["awslogs-stream-prefix"] = prefix
	}
	return &sim.LogConfiguration{Driver: "awslogs", Options: options}
}
