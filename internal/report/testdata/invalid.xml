<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="ecs-healthy-deploy" tests="1" failures="1" errors="0" skipped="0" time="0">
    <testcase classname="ecs-healthy-deploy" name="deploy" time="0">
      <failure message="invalid: 2 mistakes in the inputs"><![CDATA[What to fix
  - timeout: "8" has no unit; write 8m or 8s
  - deploy/web.json:12: memory is "lots"; give a number of MiB

Warnings
  - deploy/web.json:3: revision is ignored

Nothing was changed in AWS.

invalid: 2 mistakes in the inputs]]></failure>
    </testcase>
  </testsuite>
</testsuites>
