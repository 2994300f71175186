package scenario

import "github.com/org/ecs-healthy-deploy/internal/sim"

func gates() []Scenario {
	verified := func(name, summary string) Scenario {
		return deploy("verify-"+name, summary).on(balanced()).with("verify-url", appURL)
	}
	gated := func(name, summary string, alarm sim.Alarm) Scenario {
		alarm.Name = errorAlarm
		return deploy("alarms-"+name, summary).in(sim.World{Alarms: []sim.Alarm{alarm}}).with("alarms", errorAlarm).with("soak", "1m")
	}
	const soaked = soonestGreen + 30*second
	return []Scenario{
		verified("good", "Two URLs answer with the new version").
			with("verify-url", appURL+"\n"+sim.Endpoint+"/app/web/ready").with("verify-body", "web:v2").healthy(soonestGreen, 3*minute),

		verified("late", "The URL answers 503 at first, and is tried again").
			release(sim.Image{HTTP: sim.Answer{After: 100 * second}}).with("verify-timeout", "2m").healthy(110*second, 4*minute),

		verified("status", "A 401 is the expected answer").
			release(answering(401)).with("verify-status", "401").healthy(soonestGreen, 3*minute),

		verified("wrong-body", "The URL answers 200, but with another version").
			release(sim.Image{HTTP: sim.Answer{Body: "version 1"}}).with("verify-body", "version 2").with("verify-timeout", "30s").
			ends("failed", "smoke-test", minute, 4*minute).says("version 2"),

		gated("quiet", "An alarm without data is not firing", sim.Alarm{State: sim.AlarmNoData}).healthy(soaked, 3*minute),

		gated("fires", "A composite alarm fires during the soak", sim.Alarm{Composite: true}).
			when(alarmAfter(minute)).ends("failed", "alarm", minute, 2*minute).says(errorAlarm),

		gated("cleared-by-the-release", "An alarm that was already firing clears before the soak ends", sim.Alarm{State: sim.AlarmFiring}).
			when(sim.After(50*second, sim.SetAlarm{Name: errorAlarm, State: sim.AlarmOK})).healthy(soaked, 4*minute),

		gated("unknown-name", "An alarm that does not exist is an input error", sim.Alarm{}).
			with("alarms", "web-erors").invalid("").says("web-erors"),
	}
}
