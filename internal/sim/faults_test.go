package sim_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"github.com/org/ecs-healthy-deploy/internal/sim"
)

func TestEachProtocolSpellsARefusalItsOwnWay(t *testing.T) {
	for fault, want := range map[sim.Fault][]string{
		sim.Throttle: {"ThrottlingException", "Throttling", "Throttling"},
		sim.Denied:   {"AccessDeniedException", "AccessDenied", "AccessDenied"},
		sim.Expired:  {"ExpiredTokenException", "ExpiredToken", "ExpiredToken"},
		sim.CutShort: {"no reply", "no reply", "no reply"},
		sim.Hang:     {"no reply", "no reply", "no reply"},
	} {
		r := newRig(t, sim.World{Events: []sim.Event{sim.At(0, sim.Outage{Fault: fault, Calls: 3})}})
		equal(t, string(fault), []string{
			code(r.describe("web")),
			code(elbv2.NewFromConfig(r.config).DescribeTargetGroups(t.Context(), nil)),
			code(cloudwatch.NewFromConfig(r.config).DescribeAlarms(t.Context(), nil)),
		}, want)
		equal(t, "afterwards", code(r.describe("web")), "")
	}
}

func TestTheNarrowRoleCanUpdateButNotList(t *testing.T) {
	r := newRig(t, sim.World{Allow: sim.NarrowRole()})
	r.deploy()
	equal(t, "ListTasks", code(r.ecs.ListTasks(t.Context(), nil)), "AccessDeniedException")
	calls := r.account.Calls()
	equal(t, "calls", []any{calls[0].Action, calls[0].Body != "", calls[1].Denied, calls[1].Body}, []any{"ecs:UpdateService", true, true, ""})
}

func TestTheBucketEmptiesAndRefills(t *testing.T) {
	r := newRig(t, sim.World{})
	admitted := func() (n int) {
		for code(r.describe("none")) == "" {
			n++
		}
		return n
	}
	equal(t, "burst", admitted(), 100)
	r.wait(time.Second)
	equal(t, "refill", admitted(), 20)
}

func TestAWriteTakesEffectThoughItsReplyIsLost(t *testing.T) {
	for _, fault := range []sim.Fault{sim.LostReply, sim.CutShort} {
		r := newRig(t, sim.World{Events: []sim.Event{sim.At(0, sim.Outage{Fault: fault, Action: "ecs:Update*"})}})
		server := httptest.NewServer(r.account)
		r.ecs = ecs.NewFromConfig(r.config, func(o *ecs.Options) { o.BaseEndpoint, o.HTTPClient = &server.URL, server.Client() })
		equal(t, string(fault), code(r.update(ecs.UpdateServiceInput{ForceNewDeployment: true})), "no reply")
		equal(t, "deployments", len(r.service().Deployments), 2)
		server.Close()
	}
}

func TestAStaleReadIsExactlyThePast(t *testing.T) {
	const age = 14 * time.Second
	world := releasing(sim.Service{Groups: sim.OneGroup()}, sim.FirstTasks(1, sim.Image{Exit: sim.Exits(9*time.Second, 1)}))
	fresh := newRig(t, world)
	world.Events = []sim.Event{sim.After(0, sim.Outage{Fault: sim.Stale, Age: age})}
	stale := newRig(t, world)
	fresh.deploy()
	stale.deploy()
	equal(t, "just after the update", len(stale.service().Deployments), 1)
	stale.wait(age)
	read := func(r *rig) []string {
		tasks := `"` + fresh.truth().Tasks[0].ID + `","` + fresh.truth().Tasks[len(fresh.truth().Tasks)-1].ID + `"`
		replies := []string{
			r.post("DescribeServices", `{"cluster":"main","services":["web"]}`),
			r.post("ListServiceDeployments", `{"cluster":"main","service":"web"}`),
			r.post("ListTasks", `{"cluster":"main","serviceName":"web"}`),
			r.post("DescribeTasks", `{"cluster":"main","tasks":[`+tasks+`]}`),
		}
		for _, target := range r.targets(r.service().LoadBalancers[0].TargetGroupArn) {
			replies = append(replies, *target.Target.Id+string(target.TargetHealth.State))
		}
		return replies
	}
	fresh.wait(time.Second)
	stale.wait(time.Second)
	for range 70 {
		equal(t, "replies", read(stale), read(fresh))
		fresh.wait(2 * time.Second)
		stale.wait(2 * time.Second)
	}
}

func TestOtherOperationsDoNotMoveAnOperationsFaults(t *testing.T) {
	codes := func(seed uint64, interleave bool) (codes []string) {
		r := newRig(t, sim.World{Seed: seed, Faults: sim.Faults{Rates: map[sim.Fault]float64{sim.Throttle: 0.3, sim.ServerError: 0.3}}})
		for range 30 {
			codes = append(codes, code(r.describe("none")))
			if interleave {
				r.post("ListTasks", "{}")
			}
		}
		return codes
	}
	equal(t, "same seed", codes(1, true), codes(1, false))
	equal(t, "another seed", slices.Equal(codes(1, false), codes(2, false)), false)
}

func TestSkewAndSpeedKeepTimestampsOnTheCallersScale(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		world := releasing(sim.Service{}, sim.Image{})
		world.Faults.Skew = time.Hour
		r := &rig{T: t, ecs: ecs.NewFromConfig(configFor(sim.New(world, sim.Options{Speed: 60})))}
		start := time.Now()
		r.deploy()
		time.Sleep(3 * time.Second)
		d := r.primary()
		equal(t, "deployment", []any{r.completed(), d.CreatedAt.Sub(start), d.UpdatedAt.Sub(*d.CreatedAt) < 3*time.Second}, []any{true, time.Hour, true})
	})
}

func TestAHungCallEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := sim.New(sim.World{Events: []sim.Event{sim.At(0, sim.Outage{Fault: sim.Hang})}}, sim.Options{})
		ctx, cancel := context.WithTimeout(t.Context(), 7*time.Second)
		defer cancel()
		start := time.Now()
		_, err := ecs.NewFromConfig(configFor(account)).ListTasks(ctx, nil)
		equal(t, "the end", []any{errors.Is(err, context.DeadlineExceeded), time.Since(start)}, []any{true, 7 * time.Second})
	})
}

func TestOneRegistrationOfAFamilyAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := ecs.NewFromConfig(configFor(sim.New(sim.World{}, sim.Options{})))
		register := func() string {
			return code(client.RegisterTaskDefinition(t.Context(), &ecs.RegisterTaskDefinitionInput{
				Family: new("job"), Memory: new("512"), ContainerDefinitions: []types.ContainerDefinition{{Name: new("a"), Image: new("a")}},
			}))
		}
		var first string
		var racing sync.WaitGroup
		racing.Go(func() { first = register() })
		synctest.Wait()
		second := register()
		racing.Wait()
		equal(t, "first, meanwhile, afterwards", []string{first, second, register()}, []string{"", "ClientException", ""})
	})
}
