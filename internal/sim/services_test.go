package sim_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	cwtypes "github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
	logs "github.com/aws/aws-sdk-go-v2/service/cloudwatchlogs"
	"github.com/aws/aws-sdk-go-v2/service/ecr"
	ecrtypes "github.com/aws/aws-sdk-go-v2/service/ecr/types"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/org/ecs-healthy-deploy/internal/sim"
)

func TestBalancersDescribeTheirChecks(t *testing.T) {
	r := newRig(t, sim.World{Services: []sim.Service{
		{Groups: []sim.TargetGroup{{Path: "/up", Drain: minute}}},
		{Name: "old", Classic: &sim.TargetGroup{}, Definition: sim.Definition{Network: "host"}},
	}})
	v2, v1, arn := elbv2.NewFromConfig(r.config), elb.NewFromConfig(r.config), r.service().LoadBalancers[0].TargetGroupArn
	group := ok(v2.DescribeTargetGroups(t.Context(), &elbv2.DescribeTargetGroupsInput{TargetGroupArns: []string{*arn}})).TargetGroups[0]
	equal(t, "group", []any{*group.HealthCheckPath, *group.Matcher.HttpCode, len(group.LoadBalancerArns)}, []any{"/up", "200", 1})
	attributes := ok(v2.DescribeTargetGroupAttributes(t.Context(), &elbv2.DescribeTargetGroupAttributesInput{TargetGroupArn: arn}))
	equal(t, "delay", *attributes.Attributes[0].Value, "60")
	asked := []elbtypes.TargetDescription{{Id: new("10.9.9.9")}, *r.targets(arn)[0].Target}
	picked := ok(v2.DescribeTargetHealth(t.Context(), &elbv2.DescribeTargetHealthInput{TargetGroupArn: arn, Targets: asked})).TargetHealthDescriptions
	equal(t, "named targets", []string{string(picked[0].TargetHealth.Reason), string(picked[1].TargetHealth.State)}, []string{"Target.NotRegistered", "healthy"})
	equal(t, "unknown group", code(v2.DescribeTargetHealth(t.Context(), &elbv2.DescribeTargetHealthInput{TargetGroupArn: new("x")})), "TargetGroupNotFound")

	equal(t, "rolloutState", ok(r.describe("old")).Services[0].Deployments[0].RolloutState, "")
	states := ok(v1.DescribeInstanceHealth(t.Context(), &elb.DescribeInstanceHealthInput{LoadBalancerName: new("old")})).InstanceStates
	equal(t, "instances", []any{len(states), *states[0].State}, []any{2, "InService"})
	balancer := ok(v1.DescribeLoadBalancers(t.Context(), &elb.DescribeLoadBalancersInput{})).LoadBalancerDescriptions[0]
	equal(t, "classic check", *balancer.HealthCheck.Target, "HTTP:8080/health")
}

func TestLogsPageBothWaysThroughEmptyPages(t *testing.T) {
	elsewhere := &sim.LogConfiguration{Driver: "awslogs", Options: map[string]string{"awslogs-group": "g", "awslogs-region": "eu-west-1"}}
	world := releasing(sim.Service{Desired: 1, Launch: sim.EC2, Definition: sim.Definition{Log: elsewhere}},
		sim.Image{Logs: []string{"a", "b", "c"}, LastWords: []string{"bye"}, Exit: sim.Exits(5*time.Second, 1)})
	world.Logs = sim.Logs{EmptyPages: 2, PageSize: 3, Delay: 20 * time.Second}
	r := newRig(t, world)
	r.deploy()
	r.until("a crash", func() bool { return len(r.tasks("STOPPED")) > 0 })
	stream := r.tasks("STOPPED")[0].Containers[0].RuntimeId
	client := logs.NewFromConfig(r.config, func(o *logs.Options) { o.Region = "eu-west-1" })
	read := func(forward bool) (pages []string) {
		in := &logs.GetLogEventsInput{LogGroupName: new("g"), LogStreamName: stream, StartFromHead: &forward}
		for {
			r.wait(time.Second)
			out := ok(client.GetLogEvents(t.Context(), in))
			next := map[bool]*string{true: out.NextForwardToken, false: out.NextBackwardToken}[forward]
			if aws.ToString(in.NextToken) == *next {
				return pages
			}
			in.NextToken, pages = next, append(pages, "")
			for _, event := range out.Events {
				pages[len(pages)-1] += *event.Message
			}
		}
	}
	equal(t, "too soon", read(true), []string{""})
	r.wait(minute)
	equal(t, "forward", read(true), []string{"", "", "abc", "", "", "bye"})
	equal(t, "backward", read(false), []string{"", "", "bcbye", "", "", "a"})
	listed := ok(client.DescribeLogStreams(t.Context(), &logs.DescribeLogStreamsInput{LogGroupName: new("g"), LogStreamNamePrefix: stream}))
	equal(t, "streams", len(listed.LogStreams), 1)
	equal(t, "the cluster's region", code(logs.NewFromConfig(r.config).GetLogEvents(t.Context(),
		&logs.GetLogEventsInput{LogGroupName: new("g"), LogStreamName: stream})), "ResourceNotFoundException")
}

func TestAMissingLogGroupStopsTasks(t *testing.T) {
	r := newRig(t, sim.World{Logs: sim.Logs{MissingGroups: []string{"/ecs/web"}}})
	equal(t, "class", r.truth().Tasks[0].Class, sim.Hopeless)
	for name, want := range map[string]int{"/ecs/web": 0, "/ecs/other": 1} {
		out := ok(logs.NewFromConfig(r.config).DescribeLogGroups(t.Context(), &logs.DescribeLogGroupsInput{LogGroupNamePrefix: &name}))
		equal(t, name, len(out.LogGroups), want)
	}
}

func TestCompositeAlarmsMustBeAskedFor(t *testing.T) {
	r := newRig(t, sim.World{Alarms: []sim.Alarm{{Name: "one"}, {Name: "all", Composite: true}}, Events: []sim.Event{sim.At(0, sim.SetAlarm{Name: "all"})}})
	client, in := cloudwatch.NewFromConfig(r.config), &cloudwatch.DescribeAlarmsInput{AlarmNames: []string{"one", "all", "none"}}
	out := ok(client.DescribeAlarms(t.Context(), in))
	equal(t, "unasked", []int{len(out.MetricAlarms), len(out.CompositeAlarms)}, []int{1, 0})
	in.AlarmTypes = []cwtypes.AlarmType{"CompositeAlarm"}
	alarm := ok(client.DescribeAlarms(t.Context(), in)).CompositeAlarms[0]
	equal(t, "asked", []any{string(alarm.StateValue), *alarm.StateUpdatedTimestamp}, []any{"ALARM", r.start})
}

func TestAnInstanceThatNeverJoinedShowsOnlyInItsGroup(t *testing.T) {
	r := newRig(t, sim.World{Services: []sim.Service{{Launch: sim.ViaProvider}}, Hosts: []sim.Hosts{{NeverJoins: true}, {Draining: true}}})
	cluster := ok(r.ecs.DescribeClusters(t.Context(), &ecs.DescribeClustersInput{Clusters: []string{sim.Cluster}})).Clusters[0]
	listed := ok(r.ecs.ListContainerInstances(t.Context(), &ecs.ListContainerInstancesInput{Cluster: cluster.ClusterArn, Status: "ACTIVE"}))
	providers := ok(r.ecs.DescribeCapacityProviders(t.Context(), &ecs.DescribeCapacityProvidersInput{CapacityProviders: []string{sim.ProviderName}}))
	group := ok(autoscaling.NewFromConfig(r.config).DescribeAutoScalingGroups(t.Context(),
		&autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{sim.ScalingGroupName}})).AutoScalingGroups[0]
	equal(t, "group", group.AutoScalingGroupARN, providers.CapacityProviders[0].AutoScalingGroupProvider.AutoScalingGroupArn)
	equal(t, "registered, active, in the group",
		[]int{int(cluster.RegisteredContainerInstancesCount), len(listed.ContainerInstanceArns), len(group.Instances)}, []int{1, 0, 2})
}

func TestECRServesIndexesAndConfigs(t *testing.T) {
	r := newRig(t, sim.World{Images: map[string]sim.Image{sim.NewImage: {Platforms: []string{"linux/arm64"}}, sim.Registry + "/web:v3": {Missing: true}}})
	client, ids := ecr.NewFromConfig(r.config), []ecrtypes.ImageIdentifier{{ImageTag: new("v1")}, {ImageTag: new("v2")}, {ImageTag: new("v3")}}
	out := ok(client.BatchGetImage(t.Context(), &ecr.BatchGetImageInput{RepositoryName: new("web"), ImageIds: ids}))
	equal(t, "failure", out.Failures[0].FailureCode, "ImageNotFound")
	equal(t, "digest", out.Images[0].ImageId.ImageDigest, r.tasks("RUNNING")[0].Containers[0].ImageDigest)
	var both struct {
		Manifests []struct{ Digest string }
		Config    struct{ Digest string }
	}
	for _, image := range out.Images {
		equal(t, "manifest error", json.Unmarshal([]byte(*image.ImageManifest), &both), nil)
	}
	equal(t, "builds", len(both.Manifests), 2)
	blob := ok(client.GetDownloadUrlForLayer(t.Context(), &ecr.GetDownloadUrlForLayerInput{RepositoryName: new("web"), LayerDigest: &both.Config.Digest}))
	equal(t, "config", r.get(*blob.DownloadUrl), `{"architecture":"arm64","os":"linux"}`)
	equal(t, "described", code(client.DescribeImages(t.Context(), &ecr.DescribeImagesInput{RepositoryName: new("web"), ImageIds: ids})), "ImageNotFoundException")
}

func TestASessionOutlivesTheKeysAndThenExpires(t *testing.T) {
	r := newRig(t, sim.World{Session: 20 * minute, Events: []sim.Event{sim.At(0, sim.ExpireCredentials{})}})
	equal(t, "keys", code(r.describe("web")), "ExpiredTokenException")
	equal(t, "OIDC without a token", r.get(sim.Endpoint+"/oidc/token"), "The request token is wrong.")
	in := &sts.AssumeRoleWithWebIdentityInput{RoleArn: new(sim.RoleARN), RoleSessionName: new("ci"), WebIdentityToken: new("wrong")}
	equal(t, "wrong token", code(sts.NewFromConfig(r.config).AssumeRoleWithWebIdentity(t.Context(), in)), "InvalidIdentityToken")
	in.WebIdentityToken = new(sim.IDToken)
	issued := ok(sts.NewFromConfig(r.config).AssumeRoleWithWebIdentity(t.Context(), in)).Credentials
	r.config.Credentials = credentials.NewStaticCredentialsProvider(*issued.AccessKeyId, *issued.SecretAccessKey, *issued.SessionToken)
	identify := func() string { return code(sts.NewFromConfig(r.config).GetCallerIdentity(t.Context(), nil)) }
	equal(t, "fresh", identify(), "")
	r.now = *issued.Expiration
	equal(t, "old", []any{identify(), r.now.Sub(r.start)}, []any{"ExpiredToken", 20 * minute})
}
