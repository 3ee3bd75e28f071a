<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="9"
	failures="5"
	disabled="1"
	skipped="2"
	hostname="ci"
	time="1"
	timestamp="2027-01-02T20:06:11"
	>
	<testcase name="whole" classname="whole" time="0.00217308" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
[==========] Running 15 tests from 7 test suites.
[----------] Global test environment set-up.
[----------] 3 tests from l2_sin_test
[ RUN      ] l2_sin_test.fp16
[       OK ] l2_sin_test.fp16 (0 ms)
[ RUN      ] l2_sin_test.refuses_uint64
[ERROR] OP(4242,planted):2026-12-01-10:00:00.123.456 [check.cpp:66][NNOP][Check][4242] errno[161002] OpName:[aclnnSin_0] Tensor self not implemented for DT_UINT64, should be in dtype support list [DT_FLOAT,].
[       OK ] l2_sin_test.refuses_uint64 (0 ms)
[ RUN      ] l2_sin_test.value
/ci/job/src/planted.cpp:21: Failure
The difference between 0.5 and 0.84 is 0.33999999999999997, which exceeds 1e-3, where
0.5 evaluates to 0.5,
0.84 evaluates to 0.83999999999999997, and
1e-3 evaluates to 0.001.
[  FAILED  ] l2_sin_test.value (0 ms)
[----------] 3 tests from l2_sin_test (0 ms total)

[----------] 2 tests from l2_matmul_test
[ RUN      ] l2_matmul_test.refuses_uint64
[ERROR] OP(4242,planted):2026-12-01-10:00:00.123.456 [check.cpp:66][NNOP][Check][4242] errno[161002] OpName:[aclnnMatmul_0] Tensor self not implemented for DT_UINT64, should be in dtype support list [DT_FLOAT,].
[       OK ] l2_matmul_test.refuses_uint64 (0 ms)
[ RUN      ] l2_matmul_test.k_axis
[ERROR] OP(4242,planted):2026-12-01-10:00:00.123.456 [check.cpp:66][NNOP][Check][4242] errno[161002] OpName:[aclnnMatmul_0] The k-axis of the two inputs are different [8,128], [64,64]
/ci/job/src/planted.cpp:25: Failure
Expected equality of these values:
  aclRet
    Which is: 161002
  ACL_SUCCESS
    Which is: 0
[  FAILED  ] l2_matmul_test.k_axis (0 ms)
[----------] 2 tests from l2_matmul_test (0 ms total)

[----------] 2 tests from AddTiling
[ RUN      ] AddTiling.prints_failed
Segmentation fault
FAILED without a line end[       OK ] AddTiling.prints_failed (0 ms)
[ RUN      ] AddTiling.key
/ci/job/src/planted.cpp:30: Failure
Expected equality of these values:
  tilingKey
    Which is: 103
  expectTilingKey
    Which is: 101
[  FAILED  ] AddTiling.key (0 ms)
[----------] 2 tests from AddTiling (0 ms total)

[----------] 4 tests from Misc
[ RUN      ] Misc.count
/ci/job/src/planted.cpp:34: Failure
Expected equality of these values:
  count
    Which is: 3
  4
[  FAILED  ] Misc.count (0 ms)
[ RUN      ] Misc.ready
/ci/job/src/planted.cpp:38: Failure
Value of: ready
  Actual: false
Expected: true
[  FAILED  ] Misc.ready (0 ms)
[ RUN      ] Misc.throws
unknown file: Failure
C++ exception with description "NPU out of memory. Tried to allocate 72.00 MiB" thrown in the test body.
[  FAILED  ] Misc.throws (0 ms)
[ RUN      ] Misc.skips
/ci/job/src/planted.cpp:41: Skipped
no device
[  SKIPPED ] Misc.skips (0 ms)
[ DISABLED ] Misc.DISABLED_later
[----------] 4 tests from Misc (0 ms total)

[----------] 1 test from Typed/0, where TypeParam = int
[ RUN      ] Typed/0.wide
[       OK ] Typed/0.wide (0 ms)
[----------] 1 test from Typed/0 (0 ms total)

[----------] 1 test from Typed/1, where TypeParam = char
[ RUN      ] Typed/1.wide
/ci/job/src/planted.cpp:52: Failure
Expected: (sizeof(TypeParam)) &gt; (1u), actual: 1 vs 1
[  FAILED  ] Typed/1.wide, where TypeParam = char (0 ms)
[----------] 1 test from Typed/1 (0 ms total)

[----------] 2 tests from Small/Sizes
[ RUN      ] Small/Sizes.even/0
[       OK ] Small/Sizes.even/0 (0 ms)
[ RUN      ] Small/Sizes.even/1
/ci/job/src/planted.cpp:45: Failure
Expected equality of these values:
  GetParam() % 2
    Which is: 1
  0
[  FAILED  ] Small/Sizes.even/1, where GetParam() = 3 (0 ms)
[----------] 2 tests from Small/Sizes (0 ms total)

[----------] Global test environment tear-down
[==========] 15 tests from 7 test suites ran. (0 ms total)
[  PASSED  ] 6 tests.
[  SKIPPED ] 1 test, listed below:
[  SKIPPED ] Misc.skips
[  FAILED  ] 8 tests, listed below:
[  FAILED  ] l2_sin_test.value
[  FAILED  ] l2_matmul_test.k_axis
[  FAILED  ] AddTiling.key
[  FAILED  ] Misc.count
[  FAILED  ] Misc.ready
[  FAILED  ] Misc.throws
[  FAILED  ] Typed/1.wide, where TypeParam = char
[  FAILED  ] Small/Sizes.even/1, where GetParam() = 3

 8 FAILED TESTS
  YOU HAVE 1 DISABLED TEST

</system-out>
	</testcase>
	<testcase name="crashes" classname="crashes" time="0.00158731" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Crash.*
[==========] Running 3 tests from 1 test suite.
[----------] Global test environment set-up.
[----------] 3 tests from Crash
[ RUN      ] Crash.before
[       OK ] Crash.before (0 ms)
[ RUN      ] Crash.dies
</system-out>
	</testcase>
	<testcase name="hangs" classname="hangs" time="1.00165" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = Hang.*
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from Hang
[ RUN      ] Hang.waits
</system-out>
	</testcase>
	<testcase name="meant_to_fail" classname="meant_to_fail" time="0.00272422" status="run">
		<system-out>Running main() from ./googletest/src/gtest_main.cc
[==========] Running 15 tests from 7 test suites.
[----------] Global test environment set-up.
[----------] 3 tests from l2_sin_test
[ RUN      ] l2_sin_test.fp16
[       OK ] l2_sin_test.fp16 (0 ms)
[ RUN      ] l2_sin_test.refuses_uint64
[ERROR] OP(4242,planted):2026-12-01-10:00:00.123.456 [check.cpp:66][NNOP][Check][4242] errno[161002] OpName:[aclnnSin_0] Tensor self not implemented for DT_UINT64, should be in dtype support list [DT_FLOAT,].
[       OK ] l2_sin_test.refuses_uint64 (0 ms)
[ RUN      ] l2_sin_test.value
/ci/job/src/planted.cpp:21: Failure
The difference between 0.5 and 0.84 is 0.33999999999999997, which exceeds 1e-3, where
0.5 evaluates to 0.5,
0.84 evaluates to 0.83999999999999997, and
1e-3 evaluates to 0.001.
[  FAILED  ] l2_sin_test.value (0 ms)
[----------] 3 tests from l2_sin_test (0 ms total)

[----------] 2 tests from l2_matmul_test
[ RUN      ] l2_matmul_test.refuses_uint64
[ERROR] OP(4242,planted):2026-12-01-10:00:00.123.456 ...
[This part of the test output was removed since it exceeds the threshold of 1024 bytes.]
</system-out>
	</testcase>
	<testcase name="script(1)" classname="script(1)" time="0.00113467" status="fail">
		<failure message=""/>
		<system-out>ImportError: libascendcl.so: cannot open shared object file: No such file or directory
</system-out>
	</testcase>
	<testcase name="exits_badly" classname="exits_badly" time="0.00214913" status="fail">
		<failure message=""/>
		<system-out>Running main() from ./googletest/src/gtest_main.cc
Note: Google Test filter = *.fp16
[==========] Running 1 test from 1 test suite.
[----------] Global test environment set-up.
[----------] 1 test from l2_sin_test
[ RUN      ] l2_sin_test.fp16
[       OK ] l2_sin_test.fp16 (0 ms)
[----------] 1 test from l2_sin_test (0 ms total)

[----------] Global test environment tear-down
[==========] 1 test from 1 test suite ran. (0 ms total)
[  PASSED  ] 1 test.
</system-out>
	</testcase>
	<testcase name="not_built" classname="not_built" time="0" status="notrun">
		<skipped message="Unable to find executable"/>
		<system-out>Unable to find executable: ./not_built</system-out>
	</testcase>
	<testcase name="skips" classname="skips" time="0.00107338" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
	<testcase name="disabled" classname="disabled" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
</testsuite>
