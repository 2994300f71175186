package cloud

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch"
	"github.com/aws/aws-sdk-go-v2/service/cloudwatch/types"
)

// Alarms is the state of some CloudWatch alarms.
type Alarms struct {
	Firing  []string
	Unknown []string
}

// Alarms reads the named alarms, of every type. It keeps trying until ctx ends.
func (c *Client) Alarms(ctx context.Context, names []string) (Alarms, error) {
	return c.alarms(ctx, patiently, names)
}

func (c *Client) alarms(ctx context.Context, how policy, names []string) (Alarms, error) {
	states := map[string]types.StateValue{}
	for batch := range slices.Chunk(names, 100) {
		// Without the types, CloudWatch returns metric alarms only.
		in := &cloudwatch.DescribeAlarmsInput{AlarmNames: batch, AlarmTypes: types.AlarmType("").Values()}
		for {
			out, err := call(ctx, c, how, "cloudwatch:DescribeAlarms", c.cloudwatch().DescribeAlarms, in)
			if err != nil {
				return Alarms{}, err
			}
			for _, alarm := range out.MetricAlarms {
				states[aws.ToString(alarm.AlarmName)] = alarm.StateValue
			}
			for _, alarm := range out.CompositeAlarms {
				states[aws.ToString(alarm.AlarmName)] = alarm.StateValue
			}
			for _, alarm := range out.LogAlarms {
				states[aws.ToString(alarm.AlarmName)] = alarm.StateValue
			}
			if in.NextToken = out.NextToken; aws.ToString(in.NextToken) == "" {
				break
			}
		}
	}
	var alarms Alarms
	for _, name := range names {
		if state, ok := states[name]; !ok {
			alarms.Unknown = append(alarms.Unknown, name)
		} else if state == types.StateValueAlarm {
			alarms.Firing = append(alarms.Firing, name)
		}
	}
	return alarms, nil
}
