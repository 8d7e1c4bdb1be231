#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "krylith/survey.hpp"

namespace krylith::cli {

enum class RightHandSide { given, stored, generated };

inline constexpr const char* generated_b = "A x*, with x*[i] = 1 + sin(i + 1)/2";

/// The matrix that a command worked on, and where.
struct Subject {
  std::string matrix;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t nnz;
  std::string precision;
  bool complex;
  std::string device;
  int threads;
  std::string storage;      ///< as CSR describes itself
  std::string file_format;  ///< empty for the gallery
  std::string comments;
  std::optional<Survey> survey = std::nullopt;
  std::optional<int> ranks = std::nullopt;  ///< with --distributed
};

}  // namespace krylith::cli
