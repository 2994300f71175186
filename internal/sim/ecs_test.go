package sim_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"github.com/org/ecs-healthy-deploy/internal/sim"
)

// post sends a body that the SDK would not, and gives the reply's.
func (r *rig) post(operation, body string) string {
	request := ok(http.NewRequestWithContext(r.Context(), http.MethodPost, sim.Endpoint, strings.NewReader(body)))
	request.Header.Set("X-Amz-Target", "AmazonEC2ContainerServiceV20141113."+operation)
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=KEY/20260301/us-east-1/ecs/aws4_request")
	response := ok(r.account.HTTPClient().Do(request)) //nolint:bodyclose // It is closed below, which ok hides from the linter.
	defer func() { _ = response.Body.Close() }()
	return string(ok(io.ReadAll(response.Body)))
}

func TestADefinitionKeepsUnknownFieldsAndGainsReadOnlyOnes(t *testing.T) {
	r := newRig(t, sim.World{})
	sent := strings.Replace(sim.Definition{Tags: map[string]string{"team": "a"}}.JSON(), `"name"`, `"novelty": 1.10, "name"`, 1)
	r.post("RegisterTaskDefinition", sent)
	equal(t, "unknown field", strings.Contains(r.post("DescribeTaskDefinition", `{"taskDefinition":"web"}`), `"novelty":1.10`), true)
	equal(t, "truth", string(r.truth().Definitions[1].JSON), sent)
	in := &ecs.DescribeTaskDefinitionInput{TaskDefinition: new("web")}
	equal(t, "tags unasked", len(ok(r.ecs.DescribeTaskDefinition(t.Context(), in)).Tags), 0)
	in.Include = []types.TaskDefinitionField{"TAGS"}
	out := ok(r.ecs.DescribeTaskDefinition(t.Context(), in))
	equal(t, "described", []any{out.TaskDefinition.Revision, *out.Tags[0].Key, *out.TaskDefinition.ContainerDefinitions[0].PortMappings[0].HostPort},
		[]any{int32(2), "team", int32(8080)})
}

func TestECSRefusals(t *testing.T) {
	const register, web = "RegisterTaskDefinition", `{"cluster":"main","service":"web",`
	renamed := strings.Replace(sim.Definition{}.JSON(), `"app"`, `"other"`, 1)
	world := sim.World{
		Services: []sim.Service{{Groups: sim.OneGroup()}}, Definitions: []sim.Definition{{Raw: renamed}},
		Events: []sim.Event{sim.Ago(minute, sim.Deregister{Revision: "web:1"})}, Deny: []string{"ecs:TagResource"},
	}
	for _, c := range [][3]string{
		{register, sim.Definition{Memory: 700}.JSON(), "No Fargate configuration exists"},
		{register, sim.Definition{Image: "<IMAGE>"}.JSON(), "invalid characters"},
		{register, sim.Definition{Check: &sim.HealthCheck{Interval: time.Second}}.JSON(), "between 5 and 300"},
		{register, sim.Definition{Env: map[string]string{"A": strings.Repeat("x", 1<<16)}}.JSON(), "Max allowed length"},
		{register, sim.Definition{Sidecars: []sim.Sidecar{{Name: "s", Awaited: "HEALTHY"}}}.JSON(), "must have health check"},
		{register, sim.Definition{Tags: map[string]string{"a": "b"}}.JSON(), "perform: ecs:TagResource"},
		{register, `{"family":"a","tags":[],"containerDefinitions":[{}]}`, "Tags can not be empty."},
		{register, `{"family":"a","cpu":256}`, "SerializationException"},
		{"DescribeTaskDefinition", `{"taskDefinition":"web:9"}`, "Unable to describe"},
		{"UpdateService", web + `"taskDefinition":"web:1"}`, "inactive"},
		{"UpdateService", web + `"taskDefinition":"web:2"}`, "The container app does not exist"},
		{"UpdateService", web + `"deploymentConfiguration":{"maximumPercent":100}}`, "cannot be 100"},
		{"UpdateService", `{"cluster":"main","service":"nope"}`, "ServiceNotFoundException"},
		{"DescribeServices", `{"services":["web"]}`, "ClusterNotFoundException"},
		{"DescribeServices", `{"cluster":"main","services":["a"` + strings.Repeat(`,"a"`, 10) + `]}`, "at most 10"},
		{"DescribeTasks", `{"cluster":"main","tasks":[]}`, "cannot be empty"},
		{"DescribeTasks", `{"cluster":"main","tasks":["abc"]}`, "MISSING"},
		{"DescribeClusters", `{"clusters":["other"]}`, "MISSING"},
		{"ListTasks", `{"cluster":"main","serviceName":"web","startedBy":"x"}`, "cannot specify startedBy"},
		{"ListTasks", `{"cluster":"main","desiredStatus":"PENDING"}`, `{"taskArns":[]}`},
		{"ListTasks", `{"cluster":"main","nextToken":"x"}`, "Invalid token"},
		{"RunTask", `{"cluster":"main","taskDefinition":"web","launchType":"FARGATE"}`, "Network Configuration must be provided"},
		{"CreateCluster", `{}`, "UnknownOperationException"},
	} {
		if got := newRig(t, world).post(c[0], c[1]); !strings.Contains(got, c[2]) {
			t.Errorf("%s answered %s, not %q", c[0], got, c[2])
		}
	}
}

func TestPagingListsEachTaskOnce(t *testing.T) {
	for _, faults := range []sim.Faults{{}, {ShortPages: true, Shuffle: true}} {
		r := newRig(t, sim.World{Services: []sim.Service{{Desired: 250}}, Faults: faults})
		tasks, distinct := r.tasks("RUNNING"), map[string]bool{}
		for _, task := range tasks {
			distinct[*task.TaskArn] = true
		}
		equal(t, "listed and distinct", []int{len(tasks), len(distinct)}, []int{250, 250})
		equal(t, "six calls were enough", len(r.account.Calls()) == 6, !faults.ShortPages)
	}
}

func TestBridgeTasksJoinToTargetsByInstanceAndHostPort(t *testing.T) {
	r := newRig(t, sim.World{Services: []sim.Service{{Desired: 5, Definition: sim.Definition{Network: "bridge"}, Groups: []sim.TargetGroup{{Foreign: 1}}}}})
	unclaimed := map[string]bool{}
	for _, target := range r.targets(r.service().LoadBalancers[0].TargetGroupArn) {
		unclaimed[fmt.Sprint(*target.Target.Id, *target.Target.Port)] = true
	}
	equal(t, "targets", len(unclaimed), 6)
	for _, task := range r.tasks("RUNNING") {
		in := &ecs.DescribeContainerInstancesInput{Cluster: new(sim.Cluster), ContainerInstances: []string{*task.ContainerInstanceArn}}
		host := ok(r.ecs.DescribeContainerInstances(t.Context(), in)).ContainerInstances[0]
		delete(unclaimed, fmt.Sprint(*host.Ec2InstanceId, *task.Containers[0].NetworkBindings[0].HostPort))
	}
	equal(t, "foreign targets", len(unclaimed), 1)
}

func TestEventsReachTheServiceThatTheyName(t *testing.T) {
	r := newRig(t, sim.World{Services: []sim.Service{{Name: "other"}, {}}, Events: []sim.Event{
		sim.At(0, sim.Protect{Count: 1}).On("web"), sim.At(0, sim.Notice{Message: "operations are being throttled."}).On("web"),
	}})
	equal(t, "event", r.events()[0], "(service web) operations are being throttled.")
	tasks := r.truth().Tasks
	in := &ecs.GetTaskProtectionInput{Cluster: new(sim.Cluster), Tasks: []string{tasks[0].ID, tasks[1].ID}}
	protected := ok(r.ecs.GetTaskProtection(t.Context(), in)).ProtectedTasks
	equal(t, "protection", []bool{protected[0].ProtectionEnabled, protected[1].ProtectionEnabled}, []bool{true, false})
}

func TestACrashStopsTheSidecars(t *testing.T) {
	service := sim.Service{Desired: 1, Definition: sim.Definition{Sidecars: []sim.Sidecar{{Name: "proxy", Essential: true}}}}
	r := newRig(t, releasing(service, sim.Image{Exit: sim.OutOfMemory(time.Second)}))
	r.deploy()
	r.wait(45 * time.Second)
	task := r.tasks("STOPPED")[0]
	equal(t, "the task", []any{string(task.StopCode), *task.LastStatus, *task.Containers[0].ExitCode, *task.Containers[1].ExitCode},
		[]any{"EssentialContainerExited", "STOPPED", int32(137), int32(143)})
}

func TestRunTaskRunsOnceForAToken(t *testing.T) {
	r := newRig(t, releasing(sim.Service{}, sim.Image{OneOff: &sim.Image{Exit: sim.Exits(minute, 3)}}))
	in := ecs.RunTaskInput{
		Cluster: new(sim.Cluster), TaskDefinition: new("web"), LaunchType: "FARGATE", ClientToken: new("once"),
		NetworkConfiguration: r.service().NetworkConfiguration,
	}
	run := func() (*ecs.RunTaskOutput, error) { return r.ecs.RunTask(t.Context(), &in) }
	arn := ok(run()).Tasks[0].TaskArn
	equal(t, "repeated", ok(run()).Tasks[0].TaskArn, arn)
	in.StartedBy = new("another")
	equal(t, "altered", code(run()), "ConflictException")
	in.ClientToken = new("twice")
	ok(r.ecs.StopTask(t.Context(), &ecs.StopTaskInput{Cluster: in.Cluster, Task: ok(run()).Tasks[0].TaskArn}))
	r.wait(2 * minute)
	equal(t, "exit code", r.describeTasks(*arn).Tasks[0].Containers[0].ExitCode, aws.Int32(3))
	runs := r.truth().OneOffs
	equal(t, "truth", []any{len(runs), *runs[0].ExitCode, runs[1].StoppedByCaller}, []any{2, 3, true})
}
