package scenario

import (
	"cmp"
	"strings"
	"time"

	"github.com/org/ecs-healthy-deploy/internal/sim"
)

const (
	second = time.Second
	minute = time.Minute
	hour   = time.Hour

	// soonestGreen is an image pull and the default soak.
	soonestGreen = 40 * second
	// atOnce is the time allowed to a run that has nothing to wait for.
	atOnce = 15 * second
	// exitTime is the time allowed after a deadline or a signal.
	exitTime = 5 * second

	definitionFile = "task-definition.json"
)

// deploy starts a scenario that sets the new image on a Fargate service with two tasks and a container health check.
func deploy(name, summary string) Scenario {
	return command("", name, summary).with("image", sim.NewImage).creating(1)
}

// command starts a scenario on the same service that names no change and may create no deployment.
func command(mode, name, summary string) Scenario {
	s := Scenario{Name: name, Summary: summary, Mode: mode, Inputs: map[string]string{"cluster": sim.Cluster}}
	return s.on(sim.Service{Definition: checked()})
}

func watch(name, summary string) Scenario { return command("watch", name, summary) }

func plan(name, summary string) Scenario {
	return command("plan", name, summary).with("image", sim.NewImage)
}

// on replaces the world's services, and aims the run at them all.
func (s Scenario) on(services ...sim.Service) Scenario {
	names := make([]string, len(services))
	for i, service := range services {
		names[i] = cmp.Or(service.Name, sim.DefaultService)
	}
	s.World.Services = services
	return s.with("service", strings.Join(names, ","))
}

func (s Scenario) with(input, value string) Scenario {
	s.Inputs[input] = value
	return s
}

func (s Scenario) without(input string) Scenario {
	delete(s.Inputs, input)
	return s
}

// release says how the new image behaves.
func (s Scenario) release(image sim.Image) Scenario { return s.image(sim.NewImage, image) }

func (s Scenario) image(ref string, image sim.Image) Scenario {
	if s.World.Images == nil {
		s.World.Images = map[string]sim.Image{}
	}
	s.World.Images[ref] = image
	return s
}

// define deploys a file that holds this definition with the new image, in place of the image input.
func (s Scenario) define(definition sim.Definition) Scenario {
	return s.defineText(definition.WithImage(sim.NewImage).JSON())
}

// defineEdited is define for what sim.Definition cannot say: the usual file with one piece of text replaced.
func (s Scenario) defineEdited(from, to string) Scenario {
	return s.defineText(strings.Replace(checked().WithImage(sim.NewImage).JSON(), from, to, 1))
}

func (s Scenario) defineText(text string) Scenario {
	return s.without("image").file("task-definition", definitionFile, text)
}

// file adds a file and the input that names it.
func (s Scenario) file(input, name, content string) Scenario {
	if s.Files == nil {
		s.Files = map[string]string{}
	}
	s.Files[name] = content
	return s.with(input, name)
}

func (s Scenario) when(events ...sim.Event) Scenario {
	s.World.Events = append(s.World.Events, events...)
	return s
}

// in sets the rest of the world, keeping its services, images and events.
func (s Scenario) in(world sim.World) Scenario {
	world.Services, world.Images, world.Events = s.World.Services, s.World.Images, s.World.Events
	s.World = world
	return s
}

func (s Scenario) hosts(hosts ...sim.Hosts) Scenario {
	s.World.Hosts = hosts
	return s
}

func (s Scenario) denied(actions ...string) Scenario {
	s.World.Deny = actions
	return s
}

func (s Scenario) environ(variables map[string]string) Scenario {
	s.Environ = variables
	return s
}

func (s Scenario) ends(verdict, cause string, notBefore, within time.Duration) Scenario {
	s.Want.Verdict, s.Want.Cause, s.Want.NotBefore, s.Want.Within = verdict, cause, notBefore, within
	return s
}

func (s Scenario) healthy(notBefore, within time.Duration) Scenario {
	return s.ends("healthy", "", notBefore, within)
}

// flaps allows no verdict before two tasks can have been launched one after the other.
func (s Scenario) flaps(cause string, within time.Duration) Scenario {
	return s.ends("flapping", cause, 20*second, within)
}

// stalls sets a short stall-timeout and expects the run to reach it.
func (s Scenario) stalls(cause string) Scenario {
	const limit = 2 * minute
	return s.with("stall-timeout", limit.String()).ends("stuck", cause, limit, limit+minute)
}

// timesOut sets the deadline and expects the run to reach it.
func (s Scenario) timesOut(verdict, cause string, timeout time.Duration) Scenario {
	return s.with("timeout", timeout.String()).ends(verdict, cause, timeout-exitTime, timeout+exitTime)
}

func (s Scenario) cancelled(after time.Duration) Scenario {
	s.CancelAfter = after
	return s.ends("cancelled", "", after, after+exitTime)
}

func (s Scenario) invalid(cause string) Scenario {
	return s.creating(0).ends("invalid", cause, 0, atOnce)
}

// rollback turns rollback on and says how it goes.
func (s Scenario) rollback(status string) Scenario {
	return s.with("rollback", "true").rollbackStatus(status)
}

func (s Scenario) rollbackStatus(status string) Scenario {
	s.Want.RollbackStatus = status
	return s
}

func (s Scenario) creating(deployments int) Scenario {
	s.Want.Deployments = deployments
	return s
}

func (s Scenario) says(facts ...string) Scenario {
	s.Want.Says = append(s.Want.Says, facts...)
	return s
}
