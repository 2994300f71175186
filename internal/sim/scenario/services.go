package scenario

import (
	"fmt"

	"github.com/org/ecs-healthy-deploy/internal/sim"
)

func severalServices() []Scenario {
	api, worker := sim.Service{Name: "api", Groups: quickGroups()}, sim.Service{Name: "worker", Definition: checked()}
	both := func(name, summary string) Scenario {
		return deploy("services-"+name, summary).on(api, worker).creating(2)
	}
	badAPI := sim.Image{Targets: map[string]sim.Check{"api": sim.Answers(500)}}
	sharing := func(name string) sim.Service {
		return sim.Service{Name: name, Definition: sim.Definition{Family: sim.DefaultService, Check: &sim.HealthCheck{}}}
	}
	fifty := make([]sim.Service, 50)
	for i := range fifty {
		fifty[i] = sharing(fmt.Sprintf("shard-%02d", i+1))
	}

	return []Scenario{
		both("good", "Two services get the same image").healthy(soonestGreen, 3*minute).says("api:2", "worker:2"),

		both("one-fails", "One failure decides the verdict, and does not cut the other's watch short").
			release(badAPI).with("soak", "5m").ends("flapping", "target-health", 5*minute, 8*minute).says("api", "worker"),

		both("worst-wins", "One service flaps and the other is superseded").
			release(badAPI).when(sim.After(25*second, sim.Deploy{Image: otherImage}).On("worker")).
			ends("superseded", "", minute, 5*minute),

		both("rollback", "Only the service that failed is rolled back").
			release(badAPI).rollback("succeeded").flaps("target-health", 7*minute),

		both("rollback-all", "The service that succeeded is rolled back too").
			release(badAPI).rollback("succeeded").with("rollback-all", "true").creating(3).flaps("target-health", 8*minute).says("worker:1"),

		both("preflight", "One service's blocking finding keeps both as they are").on(api, noRoom()).invalid("deployment-config"),

		both("different-families", "One file would turn the worker into the API").
			define(sim.Definition{Family: "api"}).invalid("").says("worker"),

		both("migration", "The migration runs once, on the named service's definition").
			migrating(sim.Image{}).with("run-task-service", "worker").healthy(30*second+soonestGreen, 4*minute),

		both("fifty", "Fifty services of one family share one new revision").
			on(fifty...).define(checked()).creating(len(fifty)).healthy(soonestGreen, 5*minute).says("web:2"),
	}
}
