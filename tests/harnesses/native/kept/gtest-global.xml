<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="1" failures="0" disabled="0" errors="0" time="0" timestamp="2027-01-04T22:34:09.745" name="AllTests">
  <testsuite name="Crash" tests="1" failures="0" disabled="0" skipped="1" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">
    <testcase name="before" file="/ci/job/src/troubles.cpp" line="7" status="run" result="skipped" time="0" timestamp="1970-01-01T00:00:00.000" classname="Crash">
      <skipped message="/ci/job/src/troubles.cpp:7&#x0A;"><![CDATA[/ci/job/src/troubles.cpp:7
]]></skipped>
    </testcase>
  </testsuite>
  <testsuite name="NonTestSuiteFailure" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="1970-01-01T00:00:00.000">    <testcase name="" status="run" result="completed" classname="" time="0" timestamp="1970-01-01T00:00:00.000">
      <failure message="/ci/job/src/troubles.cpp:19&#x0A;Value of: getenv(&quot;FULL&quot;)&#x0A;  Actual: true&#x0A;Expected: false&#x0A;NPU out of memory. Tried to allocate 72.00 MiB" type=""><![CDATA[/ci/job/src/troubles.cpp:19
Value of: getenv("FULL")
  Actual: true
Expected: false
NPU out of memory. Tried to allocate 72.00 MiB]]></failure>
    </testcase>
  </testsuite>
</testsuites>
