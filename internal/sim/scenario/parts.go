package scenario

import (
	"time"

	"github.com/org/ecs-healthy-deploy/internal/sim"
)

const (
	// otherImage is someone else's release.
	otherImage = sim.Registry + "/web:other"
	errorAlarm = "web-errors"
	secretARN  = "arn:aws:secretsmanager:" + sim.Region + ":" + sim.AccountID + ":secret:web/database-AbCdEf"
	appURL     = sim.Endpoint + "/app/web/version"
	lastWords  = "fatal: DATABASE_URL is not set"
)

func checked() sim.Definition { return sim.Definition{Check: &sim.HealthCheck{}} }

func checkedOn(network string, hostPort int) sim.Definition {
	return sim.Definition{Check: &sim.HealthCheck{}, Network: network, HostPort: hostPort}
}

func withSidecars(sidecars ...sim.Sidecar) sim.Definition {
	return sim.Definition{Check: &sim.HealthCheck{}, Sidecars: sidecars}
}

// sidecarImage is the image that sim gives a sidecar of that name.
func sidecarImage(name string) string { return sim.Registry + "/" + name + ":v1" }

// quickGroup concludes in seconds, where a group with AWS's defaults takes minutes.
func quickGroup(name string) sim.TargetGroup {
	return sim.TargetGroup{Name: name, Interval: 10 * second, Healthy: 2, Drain: 10 * second}
}

func quickGroups() []sim.TargetGroup { return []sim.TargetGroup{quickGroup("")} }

func balanced() sim.Service { return sim.Service{Groups: quickGroups()} }

func sized(desired int) sim.Service { return sim.Service{Definition: checked(), Desired: desired} }

func stopFirst() *sim.Percent { return &sim.Percent{Min: 0, Max: 100} }

func alarmed(bake time.Duration, rollback bool) sim.Service {
	return sim.Service{Definition: checked(), Bake: bake, Alarms: errorAlarms(rollback)}
}

func errorAlarms(rollback bool) *sim.DeploymentAlarms {
	return &sim.DeploymentAlarms{Names: []string{errorAlarm}, Rollback: rollback}
}

func alarmAfter(d time.Duration) sim.Event { return sim.After(d, sim.SetAlarm{Name: errorAlarm}) }

func firingAlarm() sim.World {
	return sim.World{Alarms: []sim.Alarm{{Name: errorAlarm, State: sim.AlarmFiring}}}
}

// deployedAgo is someone else's deployment of the new image.
func deployedAgo(d time.Duration) sim.Event { return sim.Ago(d, sim.Deploy{Image: sim.NewImage}) }

// crashing exits before its first health check.
func crashing() sim.Image {
	return sim.Image{Exit: sim.Exits(5*second, 1), Logs: []string{"reading settings"}, LastWords: []string{lastWords}}
}

func unhealthy() sim.Image { return sim.Image{Check: sim.NeverPasses()} }

func failing(reason string) sim.Image { return sim.Image{Fail: &sim.LaunchFailure{Reason: reason}} }

func answering(status int) sim.Image { return sim.Image{HTTP: sim.Answer{Status: status}} }
