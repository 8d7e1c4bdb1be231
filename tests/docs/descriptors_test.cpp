#include "docs/setting.hpp"
#include "krylith/cusparse.hpp"

namespace krylith::test {
namespace {

EXECUTOR_TEST(DocsOnAGpu, Descriptors) {
  if (!exec.is_gpu()) GTEST_SKIP() << "cuSPARSE needs a GPU";
  const auto csr = gallery<double>("diffusion7", 3, exec);
  const auto bsr = to_bsr(csr, {.block_size = 3});
  const std::array owners{to_cusparse(csr), to_cusparse(to_coo(csr)), to_cusparse(bsr)};
  const auto [csr_descriptor, coo_descriptor, bsr_descriptor] =
      std::tuple(owners[0].get(), owners[1].get(), owners[2].get());
  const int* block_offsets = bsr.block_offsets().data();
  const int* block_columns = bsr.block_columns().data();
#include "interop_3.inc"
  EXPECT_EQ(theirs.rows(), 27);
  EXPECT_EQ(B.values().to_vector(), csr.values().to_vector());
  EXPECT_EQ(C.values().to_vector(), bsr.values().to_vector());
}

}  // namespace
}  // namespace krylith::test
