package sim_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"github.com/org/ecs-healthy-deploy/internal/sim"
)

const minute = time.Minute

// rig is an account on a clock that the test moves, with real SDK clients that do not retry.
type rig struct {
	*testing.T
	account    *sim.Account
	config     aws.Config
	ecs        *ecs.Client
	start, now time.Time
}

func newRig(t *testing.T, world sim.World) *rig {
	t.Helper()
	start := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	r := &rig{T: t, start: start, now: start}
	r.account = sim.New(world, sim.Options{
		Now:   func() time.Time { return r.now },
		Sleep: func(_ context.Context, d time.Duration) error { r.wait(d); return nil },
	})
	r.config = configFor(r.account)
	r.ecs = ecs.NewFromConfig(r.config)
	return r
}

func configFor(account *sim.Account) aws.Config {
	return aws.Config{
		Region: sim.Region, BaseEndpoint: new(sim.Endpoint), HTTPClient: account.HTTPClient(),
		Credentials: credentials.NewStaticCredentialsProvider(sim.AccessKeyID, sim.SecretAccessKey, ""),
		Retryer:     func() aws.Retryer { return aws.NopRetryer{} },
	}
}

// releasing is a world of one service, in which the caller is about to deploy an image.
func releasing(service sim.Service, image sim.Image, events ...sim.Event) sim.World {
	return sim.World{
		Services: []sim.Service{service}, Images: sim.Release(image), Events: events,
		Definitions: []sim.Definition{service.Definition.WithImage(sim.NewImage)},
	}
}

// ok unwraps a call that must succeed.
func ok[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// code is the AWS error code of a call, or empty.
func code[T any](_ T, err error) string {
	if refused, is := errors.AsType[smithy.APIError](err); is {
		return refused.ErrorCode()
	} else if err != nil {
		return "no reply"
	}
	return ""
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (r *rig) wait(d time.Duration) { r.now = r.now.Add(d) }

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for limit := r.now.Add(2 * time.Hour); !holds(); r.wait(3 * time.Second) {
		if r.now.After(limit) {
			r.Fatalf("never happened: %s\n%s", what, strings.Join(r.events(), "\n"))
		}
	}
}

func (r *rig) update(in ecs.UpdateServiceInput) (*ecs.UpdateServiceOutput, error) {
	in.Cluster, in.Service = new(sim.Cluster), new("web")
	return r.ecs.UpdateService(r.Context(), &in)
}

// deploy moves the service to its family's latest revision, and gives the deployment's id.
func (r *rig) deploy() string {
	return *ok(r.update(ecs.UpdateServiceInput{TaskDefinition: new("web")})).Service.Deployments[0].Id
}

func (r *rig) describe(names ...string) (*ecs.DescribeServicesOutput, error) {
	return r.ecs.DescribeServices(r.Context(), &ecs.DescribeServicesInput{Cluster: new(sim.Cluster), Services: names})
}

func (r *rig) service() types.Service    { return ok(r.describe("web")).Services[0] }
func (r *rig) primary() types.Deployment { return r.service().Deployments[0] }
func (r *rig) truth() sim.Truth          { return r.account.Truth("web") }
func (r *rig) completed() bool           { return r.primary().RolloutState == "COMPLETED" }

func (r *rig) events() (messages []string) {
	for _, e := range r.service().Events {
		messages = append(messages, *e.Message)
	}
	return messages
}

func (r *rig) countEvents(part string) int {
	return len(slices.DeleteFunc(r.events(), func(m string) bool { return !strings.Contains(m, part) }))
}

func (r *rig) tasks(status types.DesiredStatus) (tasks []types.Task) {
	pages := ecs.NewListTasksPaginator(r.ecs, &ecs.ListTasksInput{Cluster: new(sim.Cluster), ServiceName: new("web"), DesiredStatus: status})
	for pages.HasMorePages() {
		if arns := ok(pages.NextPage(r.Context())).TaskArns; len(arns) > 0 {
			tasks = append(tasks, r.describeTasks(arns...).Tasks...)
		}
		r.wait(100 * time.Millisecond)
	}
	return tasks
}

func (r *rig) describeTasks(arns ...string) *ecs.DescribeTasksOutput {
	return ok(r.ecs.DescribeTasks(r.Context(), &ecs.DescribeTasksInput{Cluster: new(sim.Cluster), Tasks: arns}))
}

// stories lists the truth of one deployment's tasks.
func (r *rig) stories(id string) []sim.TaskTruth {
	return slices.DeleteFunc(r.truth().Tasks, func(t sim.TaskTruth) bool { return t.Deployment != id })
}

func (r *rig) record() types.ServiceDeployment {
	listed := ok(r.ecs.ListServiceDeployments(r.Context(), &ecs.ListServiceDeploymentsInput{Cluster: new(sim.Cluster), Service: new("web")}))
	arns := []string{*listed.ServiceDeployments[0].ServiceDeploymentArn}
	return ok(r.ecs.DescribeServiceDeployments(r.Context(), &ecs.DescribeServiceDeploymentsInput{ServiceDeploymentArns: arns})).ServiceDeployments[0]
}

func (r *rig) targets(group *string) []elbtypes.TargetHealthDescription {
	in := &elbv2.DescribeTargetHealthInput{TargetGroupArn: group}
	return ok(elbv2.NewFromConfig(r.config).DescribeTargetHealth(r.Context(), in)).TargetHealthDescriptions
}
