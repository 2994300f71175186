package scenario

import "github.com/org/ecs-healthy-deploy/internal/sim"

// causes has one scenario for each cause, named after it.
func causes() []Scenario {
	const launchLoop = 6 * minute
	of := func(cause, summary string) Scenario { return deploy("cause-"+cause, summary) }
	hopeless := func(cause, summary string) Scenario {
		return of(cause, summary).with("preflight", "false").ends("failed", cause, 10*second, 90*second)
	}
	looping := func(cause, summary string, image sim.Image) Scenario {
		return of(cause, summary).release(image).flaps(cause, launchLoop)
	}
	stalled := func(cause, summary string) Scenario { return of(cause, summary).stalls(cause) }

	return []Scenario{
		hopeless("image-not-found", "The tag was never pushed").release(sim.Image{Missing: true}).says(sim.NewImage),

		hopeless("architecture", "The image has only an ARM build").
			release(sim.Image{Platforms: []string{"linux/arm64"}, Index: true}),

		deploy("secret-denied", "The execution role may not read a secret, which a policy change can still put right").
			release(sim.Image{Fail: sim.SecretDenied(secretARN)}).flaps("secret", 5*minute).says(secretARN),

		hopeless("secret", "A secret does not exist").
			define(sim.Definition{Check: &sim.HealthCheck{}, Secrets: map[string]string{"DATABASE_URL": secretARN}}).
			release(sim.Image{Fail: sim.SecretNotFound(secretARN)}).says(secretARN),

		hopeless("log-config", "The log group does not exist").missingLogGroup(),

		looping("image-access", "The execution role may not pull the image", sim.Image{Fail: sim.PullDenied()}),
		looping("network", "The subnets have no route to ECR", sim.Image{Fail: sim.NoRoute()}),
		looping("out-of-memory", "The container outgrows its memory", sim.Image{Exit: sim.OutOfMemory(8 * second)}),
		looping("exited", "The application exits for want of a setting", crashing()).says(lastWords),
		looping("cannot-start", "The command is not in the image", sim.Image{Fail: sim.CannotStart("serve")}).says("serve"),
		looping("container-health", "The container's check never passes", unhealthy()).says("curl -f"),

		looping("target-health", "The balancer's check is redirected to a sign-in page", sim.Image{Target: sim.Answers(302)}).
			on(balanced()).says("/health", "302"),

		looping("volume", "The EFS directory does not exist", failing("ResourceInitializationError: failed to invoke EFS utils "+
			"commands to set up EFS volumes: stderr: mount.nfs4: mounting :/uploads failed: No such file or directory")),

		looping("unrecognised", "ECS gives a reason that nobody has seen before", failing("The enclave declined the task")).
			says("The enclave declined the task"),

		of("dependency", "An init container fails, so the application never starts").
			define(withSidecars(sim.Sidecar{Name: "init", Awaited: "SUCCESS"})).image(sidecarImage("init"), crashing()).
			flaps("dependency", launchLoop).says("init"),

		stalled("registry-rate-limit", "The registry turns every pull away").release(sim.Image{Fail: sim.PullRateLimited()}),
		stalled("role", "ECS cannot assume the task's role").when(sim.At(0, sim.UnassumableRole{})),

		stalled("capacity", "The old tasks hold the memory that the new ones need").
			on(sim.Service{Definition: checkedOn("bridge", 0), Launch: sim.EC2}).hosts(sim.Hosts{Memory: 1024}),

		stalled("quota", "The account is at its vCPU quota").
			when(sim.At(0, sim.Shortage{Reason: "You've reached the limit on the number of vCPUs you can run concurrently"})),

		stalled("deployment-config", "The percentages leave no room").on(noRoom()).with("preflight", "false"),

		of("no-instances", "The cluster's only instance is draining").
			on(sim.Service{Definition: checkedOn("bridge", 0), Launch: sim.EC2}).hosts(sim.Hosts{Draining: true}).
			with("stall-timeout", "3m").ends("stuck", "no-instances", 110*second, 4*minute).says("draining"),

		of("alarm", "One of the service's alarms fails the deployment").
			on(alarmed(3*minute, false)).when(alarmAfter(90*second)).ends("failed", "alarm", 90*second, 3*minute).says(errorAlarm),

		of("hook", "A lifecycle hook fails and ECS rolls back").
			on(hooked(sim.Hook{Stage: "POST_SCALE_UP", Fails: true})).
			ends("rolled-back", "hook", 20*second, 4*minute).says("POST_SCALE_UP"),

		of("migration", "The migration fails, so the service is left alone").
			migrating(sim.Image{Exit: sim.Exits(10*second, 1), LastWords: []string{`column "email" already exists`}}).
			creating(0).ends("failed", "migration", 20*second, 90*second).says("already exists"),

		of("smoke-test", "The tasks are healthy, but the application answers 500").
			on(balanced()).release(answering(500)).with("verify-url", appURL).with("verify-timeout", "30s").
			ends("failed", "smoke-test", minute, 4*minute).says("500"),

		of("credentials", "The job's credentials expire during the rollout").
			when(sim.After(20*second, sim.ExpireCredentials{})).ends("unknown", "credentials", 20*second, 90*second),

		of("permission", "The role may register but not update").
			denied("ecs:UpdateService").creating(0).ends("error", "permission", 0, atOnce).says("UpdateService", "web:2"),

		of("service-deleted", "Someone deletes the service").
			when(sim.After(25*second, sim.Delete{})).ends("failed", "service-deleted", 25*second, 90*second),
	}
}

func noRoom() sim.Service {
	return sim.Service{Definition: checked(), Desired: 1, Percent: &sim.Percent{Min: 50, Max: 150}}
}

func (s Scenario) missingLogGroup() Scenario {
	const group = "/ecs/web-v2"
	s.World.Logs.MissingGroups = []string{group}
	return s.define(sim.Definition{Check: &sim.HealthCheck{}, Log: awslogs(group, sim.Region, "ecs")})
}
