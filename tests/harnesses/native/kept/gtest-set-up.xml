<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" disabled="0" errors="0" time="0" timestamp="2027-01-02T20:06:09.828" name="AllTests">
  <testsuite name="NoDevice" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0" timestamp="2027-01-02T20:06:09.828">
    <testcase name="never_runs" file="/ci/job/src/troubles.cpp" line="16" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="NoDevice">
      <skipped message="/ci/job/src/troubles.cpp:16&#x0A;"><![CDATA[/ci/job/src/troubles.cpp:16
]]></skipped>
    </testcase>
  </testsuite>
</testsuites>
