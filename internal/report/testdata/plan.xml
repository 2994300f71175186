<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="ecs-healthy-deploy" tests="5" failures="0" errors="0" skipped="1" time="1">
    <testcase classname="ecs-healthy-deploy.prod" name="plan web" time="1">
      <system-out><![CDATA[plan · service web · web:6 · cluster prod · eu-west-1 · 1s

Checks
  - warning (health-check): deploy/web.json:8: container app has no health check
    Add a healthCheck, or a target group.
  - skipped (log-group): the role lacks logs:DescribeLogGroups
  - passed: image

What would change
  Container  Field                  Change   From                        To
  app        image                  changed  registry.example/web:1.4.0  registry.example/web:1.5.0
  app        environment.LOG_LEVEL  added

planned: nothing blocks this deploy]]></system-out>
    </testcase>
    <testcase classname="ecs-healthy-deploy.prod.web" name="check image" time="0"></testcase>
    <testcase classname="ecs-healthy-deploy.prod.web" name="check log-group proxy" time="0"></testcase>
    <testcase classname="ecs-healthy-deploy.prod.web" name="check log-group" time="0">
      <skipped message="the role lacks logs:DescribeLogGroups"><![CDATA[skipped: the role lacks logs:DescribeLogGroups]]></skipped>
    </testcase>
    <testcase classname="ecs-healthy-deploy.prod.web" name="check health-check app" file="deploy/web.json" time="0">
      <system-out><![CDATA[warning: deploy/web.json:8: container app has no health check
Add a healthCheck, or a target group.]]></system-out>
    </testcase>
  </testsuite>
</testsuites>
