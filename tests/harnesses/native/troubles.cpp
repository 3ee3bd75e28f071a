// Tests that end their process, or fail outside a test's body.
#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>

TEST(Crash, before) {}
TEST(Crash, dies) { raise(SIGSEGV); }
TEST(Crash, after) {}
TEST(Hang, waits) { sleep(30); }

class NoDevice : public testing::Test {
 protected:
  static void SetUpTestSuite() { FAIL() << "libascendcl.so: cannot open shared object file: No such file or directory"; }
};
TEST_F(NoDevice, never_runs) {}

class Device : public testing::Environment {
  void SetUp() override { ASSERT_FALSE(getenv("FULL")) << "NPU out of memory. Tried to allocate 72.00 MiB"; }
};
auto* const device = testing::AddGlobalTestEnvironment(new Device);

TEST(Quit, exits) { exit(3); }
