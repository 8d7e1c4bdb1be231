#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <string>

#include "krylith/executor.hpp"

namespace kl = krylith;

namespace krylith::test {

using Body = void (*)(const Executor&);

/// Registers `body` once for each executor. Without a GPU the cuda test reports itself skipped.
bool register_on_every_executor(const char* suite, const std::string& name, const char* file, int line, Body body);

}  // namespace krylith::test

/// A test that runs on every executor. Its body sees `exec`.
#define EXECUTOR_TEST(suite, name)                                                          \
  static void suite##name(const kl::Executor& exec);                                        \
  static const bool suite##name##registered =                                               \
      kl::test::register_on_every_executor(#suite, #name, __FILE__, __LINE__, suite##name); \
  static void suite##name(const kl::Executor& exec)

#define KRYLITH_REGISTER_TYPE(suite, name, label, type) \
  kl::test::register_on_every_executor(#suite, #name "/" label, __FILE__, __LINE__, suite##name<type>)

/// A test that runs for every scalar type on every executor. Its body sees `T` and `exec`.
#define SCALAR_TEST(suite, name)                                                                                   \
  template <class T>                                                                                               \
  static void suite##name(const kl::Executor& exec);                                                               \
  static const bool suite##name##registered = KRYLITH_REGISTER_TYPE(suite, name, "float", float) &&                \
                                              KRYLITH_REGISTER_TYPE(suite, name, "double", double) &&              \
                                              KRYLITH_REGISTER_TYPE(suite, name, "cfloat", std::complex<float>) && \
                                              KRYLITH_REGISTER_TYPE(suite, name, "cdouble", std::complex<double>); \
  template <class T>                                                                                               \
  static void suite##name(const kl::Executor& exec)

#define SKIP_WITHOUT_GPU() \
  if (kl::Executor::gpu_count() == 0) GTEST_SKIP() << "no GPU"
