package scenario

import "github.com/org/ecs-healthy-deploy/internal/sim"

// falseReds are the ways in which a good release looks bad.
func falseReds() []Scenario {
	return []Scenario{
		deploy("trap-11-not-visible-yet", "Our deployment is missing from the first reads").
			when(staleReads()).healthy(soonestGreen, 3*minute),

		deploy("trap-12-no-checks", "With no check, health reads UNKNOWN for ever").
			on(sim.Service{}).healthy(soonestGreen+40*second, 3*minute),

		deploy("trap-12-sidecar-check", "Only a container that is not essential has a check, and fails it").
			on(sim.Service{Definition: sim.Definition{Sidecars: []sim.Sidecar{{Name: "metrics", Check: &sim.HealthCheck{}}}}}).
			image(sidecarImage("metrics"), unhealthy()).healthy(soonestGreen+40*second, 3*minute),

		deploy("trap-12-classic", "Behind a Classic Load Balancer there is no rolloutState").
			on(classic()).hosts(sim.Hosts{Count: 4}).with("wait-until", "completed").healthy(soonestGreen, 4*minute),

		unforgiving("trap-13-grace-period", "Targets and containers read unhealthy inside the grace period").
			on(sim.Service{Definition: checked(), Groups: quickGroups(), Grace: 3 * minute}).
			release(sim.Image{Check: sim.PassesAfter(80 * second), Target: sim.PassesAfter(80 * second)}).
			healthy(2*minute, 4*minute),

		unforgiving("trap-14-earlier-failures", "This release fixes one that has been crashing for ten minutes").
			image(otherImage, crashing()).when(sim.Ago(10*minute, sim.Deploy{Image: otherImage})).
			healthy(soonestGreen, 4*minute),

		unforgiving("trap-14-old-tasks-die", "Old tasks crash and are replaced during the rollout").
			on(sized(4)).release(sim.Image{Pull: minute}).when(sim.After(10*second, sim.Kill{Count: 4, Old: true})).
			healthy(90*second, 5*minute),

		interrupted("trap-15-spot", "Spot takes new tasks away", sim.SpotInterruption{Count: 2}).
			on(sim.Service{Definition: checked(), Launch: sim.FargateSpot}),
		interrupted("trap-15-retirement", "New tasks are retired for maintenance", sim.Retirement{Count: 2}),
		interrupted("trap-15-rebalancing", "New tasks are moved to another zone", sim.Rebalance{Count: 2}),
		interrupted("trap-15-user-stop", "Someone stops a new task by hand", sim.UserStop{}),
		interrupted("trap-15-host-loss", "The instance under a new task is terminated", sim.HostLoss{}).
			on(sim.Service{Definition: checkedOn("bridge", 0), Launch: sim.EC2}),
		interrupted("trap-15-scale-in", "Tasks that are scaled in ignore SIGTERM and exit 137", sim.Scale{Desired: 1}).
			on(sized(4)).release(sim.Image{Shutdown: sim.Never}),

		unforgiving("trap-15-init-container", "An init container finishes before the application starts").
			on(sim.Service{Definition: withSidecars(sim.Sidecar{Name: "init", Awaited: "SUCCESS"})}).healthy(soonestGreen, 3*minute),

		unforgiving("trap-16-passing-shortage", "Fargate has no capacity for 90 s").
			when(sim.At(0, sim.Shortage{For: 90 * second})).healthy(2*minute, 9*minute),

		unforgiving("trap-16-new-role", "A new role cannot be assumed for a minute").
			when(sim.At(0, sim.UnassumableRole{For: minute})).healthy(90*second, 9*minute),

		deploy("trap-16-managed-scaling", "Managed scaling takes four minutes to add the first instance").
			on(sim.Service{Definition: checkedOn("bridge", 0), Launch: sim.ViaProvider, Desired: sim.None}).
			in(sim.World{Hosts: []sim.Hosts{{Count: sim.None}}, Provider: &sim.Provider{ManagedScaling: true, Boot: 4 * minute}}).
			with("desired-count", "2").with("stall-timeout", "2m").healthy(4*minute+30*second, 9*minute),

		deploy("trap-17-scale-out", "Auto scaling raises the desired count just before the soak ends").
			when(sim.After(45*second, sim.Scale{Desired: 6})).healthy(45*second+soonestGreen, 4*minute),

		deploy("trap-17-large-fleet", "Six crashes among a hundred tasks are noise").
			on(sized(100)).release(sim.EveryNthTask(17, crashing())).healthy(minute, 8*minute),

		deploy("trap-18-draining", "Old tasks drain for ten minutes, which is not waited for").
			on(sim.Service{Groups: []sim.TargetGroup{{Drain: 10 * minute}}}).healthy(soonestGreen, 4*minute),

		deploy("trap-18-draining-between-batches", "Each batch waits for a drain that is longer than the stall limit").
			on(sim.Service{Groups: []sim.TargetGroup{{Interval: 10 * second, Drain: 3 * minute}}, Percent: &sim.Percent{Min: 50, Max: 100}}).
			with("stall-timeout", "2m").healthy(soonestGreen, 12*minute),

		deploy("trap-18-protected", "Scale-in protection keeps the old tasks").
			when(sim.Ago(minute, sim.Protect{})).healthy(soonestGreen, 5*minute).says("protect"),

		deploy("trap-18-deferred", "Deferred clean-up keeps the old tasks for a day").
			on(sim.Service{Definition: checked(), Early: &sim.EarlySuccess{Percent: 100, Deferred: 24 * hour}}).
			healthy(soonestGreen, 4*minute),

		deploy("trap-18-deadline-in-bake", "The deadline cuts the bake time short, and the report says so").
			on(alarmed(20*minute, true)).timesOut("deadline", "", 3*minute).says("bake"),

		unforgiving("trap-19-host-port", "Bridge-mode targets are on dynamic host ports").
			on(sim.Service{Definition: sim.Definition{Network: "bridge"}, Launch: sim.EC2, Groups: quickGroups()}).
			healthy(soonestGreen, 3*minute),

		unforgiving("trap-19-reused-address", "The new task takes the old one's instance and port").
			on(sim.Service{
				Definition: sim.Definition{Network: "bridge", HostPort: 80},
				Launch:     sim.EC2, Desired: 1, Percent: stopFirst(), Groups: quickGroups(),
			}).
			hosts(sim.Hosts{}).healthy(soonestGreen, 8*minute),

		unforgiving("trap-19-other-group", "An earlier blue/green deployment has swapped the two target groups").
			on(shifting(sim.BlueGreen, sim.Shift{}, minute)).when(sim.Ago(30*minute, sim.Deploy{Image: otherImage})).
			healthy(80*second, 5*minute),

		deploy("trap-20-throttled", "Every call is throttled for three minutes").
			when(sim.After(10*second, sim.Outage{Fault: sim.Throttle, For: 3 * minute})).healthy(3*minute, 6*minute),

		deploy("trap-20-hung-calls", "Three reads hang").
			when(sim.After(10*second, sim.Outage{Action: "ecs:DescribeServices", Fault: sim.Hang, Calls: 3})).
			healthy(soonestGreen, 5*minute),

		deploy("trap-20-denied-optional-read", "The role may not read target health").
			on(balanced()).denied("elasticloadbalancing:*").healthy(soonestGreen, 5*minute).says("DescribeTargetHealth"),

		deploy("trap-20-blind-at-the-deadline", "Every call hangs until the deadline, which still holds").
			when(sim.After(10*second, sim.Outage{Fault: sim.Hang})).timesOut("unknown", "", 3*minute),

		case0("trap-20-deadline-never-resets", "Counts that keep changing do not move the deadline").
			with("max-failures", "100").timesOut("deadline", "container-health", 8*minute),
	}
}

// unforgiving fails at the first stop that is taken for a crash.
func unforgiving(name, summary string) Scenario {
	return deploy(name, summary).with("max-failures", "1")
}

// interrupted has something happen to the new tasks in the middle of a long soak.
func interrupted(name, summary string, action sim.Action) Scenario {
	return unforgiving(name, summary).with("soak", "3m").when(sim.After(70*second, action)).healthy(3*minute, 9*minute)
}
