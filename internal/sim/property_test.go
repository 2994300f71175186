package sim_test

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/org/ecs-healthy-deploy/internal/sim"
)

// simulate runs a world with no caller for a while.
func simulate(world sim.World, d time.Duration) sim.Truth {
	now := time.Unix(0, 0)
	account := sim.New(world, sim.Options{Now: func() time.Time { return now }})
	now = now.Add(d)
	return account.Truth("web")
}

func pick[T any](t *rapid.T, name string, options ...T) T {
	return rapid.SampledFrom(options).Draw(t, name)
}

// troubledWorld has a bad release and assorted accidents in its first ten minutes, and a good release later.
func troubledWorld(t *rapid.T) sim.World {
	service := sim.Service{
		Desired: rapid.IntRange(2, 9).Draw(t, "desired"), Groups: pick(t, "groups", nil, sim.OneGroup()),
		Launch:     pick(t, "launch", sim.Fargate, sim.EC2, sim.ViaProvider),
		Percent:    pick(t, "percent", nil, &sim.Percent{Min: 50, Max: 100}, &sim.Percent{Min: 100, Max: 150}, &sim.Percent{Min: 0, Max: 200}),
		Definition: pick(t, "definition", sim.Definition{}, checked(), sim.Definition{Network: "bridge"}),
		Breaker:    pick(t, "breaker", nil, &sim.Breaker{}, &sim.Breaker{Rollback: true}, &sim.Breaker{Rollback: true, NewID: true, Vanish: true}),
		Strategy:   pick(t, "strategy", sim.Rolling, sim.Rolling, sim.BlueGreen, sim.Canary),
		CodeDeploy: pick(t, "controller", nil, nil, nil, &sim.CodeDeploy{AutoRollback: true}, &sim.CodeDeploy{}),
		Alarms:     pick(t, "alarms", nil, &sim.DeploymentAlarms{Names: []string{"a"}, Rollback: true}),
		Grace:      pick(t, "grace", 0, 2*minute), Hasty: rapid.Bool().Draw(t, "hasty"),
	}
	events := []sim.Event{
		sim.At(0, sim.Deploy{Image: sim.NewImage}),
		sim.At(11*minute, sim.SetAlarm{Name: "a", State: sim.AlarmOK}),
		sim.At(11*minute, sim.Join{Count: 3}),
		sim.At(4*time.Hour, sim.Deploy{Image: "good:1"}),
	}
	for range rapid.IntRange(0, 5).Draw(t, "accidents") {
		events = append(events, sim.At(time.Duration(rapid.IntRange(0, 600).Draw(t, "at"))*time.Second, pick[sim.Action](t, "accident",
			sim.Deploy{}, sim.Deploy{Revision: "web:1"}, sim.Abort{}, sim.Scale{Desired: 6}, sim.Scale{Desired: 2}, sim.Kill{Old: true}, sim.Kill{},
			sim.SpotInterruption{}, sim.Retirement{Count: 2}, sim.Rebalance{}, sim.HostLoss{}, sim.UserStop{}, sim.Protect{For: 9 * minute},
			sim.Shortage{For: 2 * minute}, sim.Disconnect{For: minute}, sim.SetAlarm{Name: "a"})))
	}
	return sim.World{
		Seed: rapid.Uint64().Draw(t, "seed"), Services: []sim.Service{service}, Events: events,
		Images: sim.Release(pick(t, "image", sim.Image{}, sim.Image{Missing: true}, sim.Image{Exit: sim.Exits(minute, 1)}, sim.Image{Exit: sim.Exits(0, 1)},
			sim.Image{Check: sim.NeverPasses(), Target: sim.NeverPasses()}, sim.EveryNthTask(2, sim.Image{Target: sim.PassesUntil(minute)}))),
	}
}

func TestAGoodReleaseAlwaysSettlesWhateverCameBefore(t *testing.T) {
	worlds := rapid.Custom(troubledWorld)
	seeds := []int{1245} // a CodeDeploy task set that turns unhealthy after the shift
	for seed := range 300 {
		seeds = append(seeds, seed)
	}
	for _, seed := range seeds {
		truth := simulate(worlds.Example(seed), 6*time.Hour)
		last, live := truth.Deployments[len(truth.Deployments)-1], 0
		for _, task := range truth.Tasks {
			if task.Stopped.IsZero() {
				live++
				equal(t, fmt.Sprint("seed ", seed, ": a live task's deployment"), task.Deployment, last.ID)
			}
		}
		equal(t, fmt.Sprint("seed ", seed, ": completed, and live tasks"), []any{!last.Completed.IsZero(), live}, []any{true, truth.Settings.Desired})
	}
}

func BenchmarkWorld(b *testing.B) {
	for _, c := range []struct {
		name    string
		desired int
		image   sim.Image
	}{
		{"rollout/4", 4, sim.Image{}},
		{"rollout/500", 500, sim.Image{}},
		{"rollout/5000", 5000, sim.Image{}},
		{"loop/4", 4, sim.Image{Check: sim.NeverPasses()}},
		{"loop/500", 500, sim.Image{Exit: sim.Exits(10*time.Second, 1)}},
	} {
		world := releasing(sim.Service{Desired: c.desired, Definition: checked(), Groups: sim.OneGroup()}, c.image, sim.At(0, sim.Deploy{Image: sim.NewImage}))
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				simulate(world, 6*time.Hour)
			}
		})
	}
}
