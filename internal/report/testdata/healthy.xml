<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="ecs-healthy-deploy" tests="2" failures="0" errors="0" skipped="0" time="125">
    <testcase classname="ecs-healthy-deploy.prod" name="deploy web" time="125">
      <system-out><![CDATA[deploy · service web · web:6 → web:7 · cluster prod · eu-west-1 · 2m 05s

What changed (2 fields)
  Container  Field                  Change   From                        To
  app        image                  changed  registry.example/web:1.4.0  registry.example/web:1.5.0
  app        environment.LOG_LEVEL  added

healthy: 2 of 2 tasks of web:7 stayed healthy for 30s]]></system-out>
    </testcase>
    <testcase classname="ecs-healthy-deploy.prod.web" name="check image" time="0"></testcase>
  </testsuite>
</testsuites>
