// Failures planted among passing tests that print errors.
#include <gtest/gtest.h>

#include <cstdio>
#include <stdexcept>

constexpr int ACL_SUCCESS = 0;
constexpr int ACLNN_ERR_PARAM_INVALID = 161002;

static int Refuse(const char* api, const char* why) {
  printf("[ERROR] OP(4242,planted):2026-12-01-10:00:00.123.456 [check.cpp:66][NNOP][Check][4242] errno[161002] "
         "OpName:[%s_0] %s\n", api, why);
  fflush(stdout);
  return ACLNN_ERR_PARAM_INVALID;
}

static const char* DTYPE = "Tensor self not implemented for DT_UINT64, should be in dtype support list [DT_FLOAT,].";

TEST(l2_sin_test, fp16) {}
TEST(l2_sin_test, refuses_uint64) { EXPECT_EQ(Refuse("aclnnSin", DTYPE), ACLNN_ERR_PARAM_INVALID); }
TEST(l2_sin_test, value) { EXPECT_NEAR(0.5, 0.84, 1e-3); }
TEST(l2_matmul_test, refuses_uint64) { EXPECT_EQ(Refuse("aclnnMatmul", DTYPE), ACLNN_ERR_PARAM_INVALID); }
TEST(l2_matmul_test, k_axis) {
  int aclRet = Refuse("aclnnMatmul", "The k-axis of the two inputs are different [8,128], [64,64]");
  EXPECT_EQ(aclRet, ACL_SUCCESS);
}
TEST(AddTiling, prints_failed) { printf("Segmentation fault\nFAILED without a line end"); }
TEST(AddTiling, key) {
  int tilingKey = 103, expectTilingKey = 101;
  EXPECT_EQ(tilingKey, expectTilingKey);
}
TEST(Misc, count) {
  int count = 3;
  EXPECT_EQ(count, 4);
}
TEST(Misc, ready) {
  bool ready = false;
  EXPECT_TRUE(ready);
}
TEST(Misc, throws) { throw std::runtime_error("NPU out of memory. Tried to allocate 72.00 MiB"); }
TEST(Misc, skips) { GTEST_SKIP() << "no device"; }
TEST(Misc, DISABLED_later) {}

class Sizes : public testing::TestWithParam<int> {};
TEST_P(Sizes, even) { EXPECT_EQ(GetParam() % 2, 0); }
INSTANTIATE_TEST_SUITE_P(Small, Sizes, testing::Values(2, 3));

template <typename T>
class Typed : public testing::Test {};
using Types = testing::Types<int, char>;
TYPED_TEST_SUITE(Typed, Types);
TYPED_TEST(Typed, wide) { EXPECT_GT(sizeof(TypeParam), 1u); }
