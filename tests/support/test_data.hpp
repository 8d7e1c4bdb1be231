#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>

namespace krylith::test {

/// The folder of public matrices and files, which the repository doesn't hold.
inline std::filesystem::path test_data() {
  const char* chosen = std::getenv("KRYLITH_TEST_DATA");
  return chosen != nullptr ? chosen : KRYLITH_DEFAULT_TEST_DATA;
}

}  // namespace krylith::test

#define SKIP_WITHOUT_TEST_DATA(folder)                               \
  if (!std::filesystem::exists(krylith::test::test_data() / folder)) \
  GTEST_SKIP() << "no " << krylith::test::test_data() / folder << "; set KRYLITH_TEST_DATA"
