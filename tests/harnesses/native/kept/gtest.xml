<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="16" failures="8" disabled="1" errors="0" time="0" timestamp="2027-01-02T20:06:09.818" name="AllTests">
  <testsuite name="l2_sin_test" tests="3" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-02T20:06:09.818">
    <testcase name="fp16" file="/ci/job/src/planted.cpp" line="19" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="l2_sin_test" />
    <testcase name="refuses_uint64" file="/ci/job/src/planted.cpp" line="20" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="l2_sin_test" />
    <testcase name="value" file="/ci/job/src/planted.cpp" line="21" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="l2_sin_test">
      <failure message="/ci/job/src/planted.cpp:21&#x0A;The difference between 0.5 and 0.84 is 0.33999999999999997, which exceeds 1e-3, where&#x0A;0.5 evaluates to 0.5,&#x0A;0.84 evaluates to 0.83999999999999997, and&#x0A;1e-3 evaluates to 0.001." type=""><![CDATA[/ci/job/src/planted.cpp:21
The difference between 0.5 and 0.84 is 0.33999999999999997, which exceeds 1e-3, where
0.5 evaluates to 0.5,
0.84 evaluates to 0.83999999999999997, and
1e-3 evaluates to 0.001.]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="l2_matmul_test" tests="2" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-02T20:06:09.818">
    <testcase name="refuses_uint64" file="/ci/job/src/planted.cpp" line="22" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="l2_matmul_test" />
    <testcase name="k_axis" file="/ci/job/src/planted.cpp" line="23" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="l2_matmul_test">
      <failure message="/ci/job/src/planted.cpp:25&#x0A;Expected equality of these values:&#x0A;  aclRet&#x0A;    Which is: 161002&#x0A;  ACL_SUCCESS&#x0A;    Which is: 0" type=""><![CDATA[/ci/job/src/planted.cpp:25
Expected equality of these values:
  aclRet
    Which is: 161002
  ACL_SUCCESS
    Which is: 0]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="AddTiling" tests="2" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-02T20:06:09.818">
    <testcase name="prints_failed" file="/ci/job/src/planted.cpp" line="27" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="AddTiling" />
    <testcase name="key" file="/ci/job/src/planted.cpp" line="28" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="AddTiling">
      <failure message="/ci/job/src/planted.cpp:30&#x0A;Expected equality of these values:&#x0A;  tilingKey&#x0A;    Which is: 103&#x0A;  expectTilingKey&#x0A;    Which is: 101" type=""><![CDATA[/ci/job/src/planted.cpp:30
Expected equality of these values:
  tilingKey
    Which is: 103
  expectTilingKey
    Which is: 101]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="Misc" tests="5" failures="3" disabled="1" skipped="1" errors="0" time="0" timestamp="2027-01-02T20:06:09.818">
    <testcase name="count" file="/ci/job/src/planted.cpp" line="32" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="Misc">
      <failure message="/ci/job/src/planted.cpp:34&#x0A;Expected equality of these values:&#x0A;  count&#x0A;    Which is: 3&#x0A;  4" type=""><![CDATA[/ci/job/src/planted.cpp:34
Expected equality of these values:
  count
    Which is: 3
  4]]></failure>
    </testcase>
    <testcase name="ready" file="/ci/job/src/planted.cpp" line="36" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="Misc">
      <failure message="/ci/job/src/planted.cpp:38&#x0A;Value of: ready&#x0A;  Actual: false&#x0A;Expected: true" type=""><![CDATA[/ci/job/src/planted.cpp:38
Value of: ready
  Actual: false
Expected: true]]></failure>
    </testcase>
    <testcase name="throws" file="/ci/job/src/planted.cpp" line="40" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="Misc">
      <failure message="unknown file&#x0A;C++ exception with description &quot;NPU out of memory. Tried to allocate 72.00 MiB&quot; thrown in the test body." type=""><![CDATA[unknown file
C++ exception with description "NPU out of memory. Tried to allocate 72.00 MiB" thrown in the test body.]]></failure>
    </testcase>
    <testcase name="skips" file="/ci/job/src/planted.cpp" line="41" status="run" result="skipped" time="0" timestamp="2027-01-02T20:06:09.818" classname="Misc">
      <skipped message="/ci/job/src/planted.cpp:41&#x0A;no device"><![CDATA[/ci/job/src/planted.cpp:41
no device]]></skipped>
    </testcase>
    <testcase name="DISABLED_later" file="/ci/job/src/planted.cpp" line="42" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="Misc" />
  </testsuite>
  <testsuite name="Typed/0" tests="1" failures="0" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-02T20:06:09.818">
    <testcase name="wide" type_param="int" file="/ci/job/src/planted.cpp" line="52" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="Typed/0" />
  </testsuite>
  <testsuite name="Typed/1" tests="1" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-02T20:06:09.818">
    <testcase name="wide" type_param="char" file="/ci/job/src/planted.cpp" line="52" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="Typed/1">
      <failure message="/ci/job/src/planted.cpp:52&#x0A;Expected: (sizeof(TypeParam)) &gt; (1u), actual: 1 vs 1" type=""><![CDATA[/ci/job/src/planted.cpp:52
Expected: (sizeof(TypeParam)) > (1u), actual: 1 vs 1]]></failure>
    </testcase>
  </testsuite>
  <testsuite name="Small/Sizes" tests="2" failures="1" disabled="0" skipped="0" errors="0" time="0" timestamp="2027-01-02T20:06:09.818">
    <testcase name="even/0" value_param="2" file="/ci/job/src/planted.cpp" line="45" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="Small/Sizes" />
    <testcase name="even/1" value_param="3" file="/ci/job/src/planted.cpp" line="45" status="run" result="completed" time="0" timestamp="2027-01-02T20:06:09.818" classname="Small/Sizes">
      <failure message="/ci/job/src/planted.cpp:45&#x0A;Expected equality of these values:&#x0A;  GetParam() % 2&#x0A;    Which is: 1&#x0A;  0" type=""><![CDATA[/ci/job/src/planted.cpp:45
Expected equality of these values:
  GetParam() % 2
    Which is: 1
  0]]></failure>
    </testcase>
  </testsuite>
</testsuites>
