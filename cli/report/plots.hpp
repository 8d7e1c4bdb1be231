#pragma once

#include <string>
#include <vector>

#include "krylith/survey.hpp"

// Pictures as inline SVG, whose size doesn't grow with the matrix or the iterations. Each is empty if there is nothing
// to draw.

namespace krylith::cli::plots {

std::string sparsity(const Survey& A);

struct Bar {
  std::string label;
  std::vector<double> parts;  ///< end to end, each in its own colour
  std::string text;
};

/// `parts` names the colours, if there are several.
std::string bars(const std::vector<Bar>& bars, const std::vector<std::string>& parts = {});

std::string row_lengths(const Survey& A);

struct Curve {
  std::string label;
  std::vector<double> residuals;  ///< after 0, 1, 2, ... iterations
  int colour = 0;
  int dashes = 0;
};

std::string convergence(const std::vector<Curve>& curves, double rtol);

}  // namespace krylith::cli::plots
