package scenario

import "github.com/org/ecs-healthy-deploy/internal/sim"

func watches() []Scenario {
	justDeployed := deployedAgo(5 * second)
	return []Scenario{
		watch("watch-good", "Someone else's good deployment is followed to its end").when(justDeployed).healthy(35*second, 3*minute),

		watch("watch-bad", "Someone else's bad deployment is judged, and nothing is written").
			release(crashing()).when(justDeployed).flaps("exited", 3*minute),

		watch("watch-old-crashes", "Three crashes that the current tasks have long outlived do not count").
			on(sized(1)).release(sim.FirstTasks(3, crashing())).when(deployedAgo(40*minute)).healthy(0, 2*minute),

		watch("watch-appears", "The service is created a minute after the watch begins").
			when(sim.At(minute, sim.Create{})).with("appear-timeout", "5m").healthy(minute+soonestGreen, 4*minute),

		watch("watch-deployment-appears", "A steady service is not judged while its bad deployment is still to come").
			release(crashing()).when(sim.At(90*second, sim.Deploy{Image: sim.NewImage})).with("appear-timeout", "5m").
			ends("flapping", "exited", 110*second, 5*minute),

		watch("watch-nothing-appears", "No deployment begins, so the steady service is judged").
			with("appear-timeout", "2m").healthy(2*minute, 4*minute),

		watch("watch-rollback", "With rollback set, someone else's bad deployment is undone").
			release(crashing()).when(justDeployed).rollback("succeeded").flaps("exited", 5*minute),

		watch("watch-rollback-in-a-stack", "A service that CloudFormation owns is not rolled back behind its back").
			on(sim.Service{Definition: checked(), Tags: stackTags()}).release(crashing()).when(justDeployed).
			rollback("").ends("invalid", "", 0, atOnce).says("cancel-update-stack"),
	}
}
