#pragma once

#include <array>
#include <functional>
#include <string>

#include "support/matrices.hpp"

namespace krylith::test {

/// Diffusion on a square or a cube of cells, in the gallery's way.
struct Medium {
  int side;
  int dimensions = 2;
  std::function<double(int x, int y, int z)> coefficient = [](int, int, int) { return 1; };
  std::array<double, 3> along_axis = {1, 1, 1};
  bool insulated = false;  ///< Neumann walls, which make it singular
};

Matrix matrix_of(const Medium& medium);
Matrix from_gallery(const std::string& name, int size);

/// Of -u'' on a line between two walls, whose points have ties of these strengths, the walls' included.
Matrix chain(const std::vector<double>& ties);

/// With `shift` added to its diagonal, after all of it is multiplied by `factor`.
Matrix shifted_by(Matrix matrix, double shift, double factor = 1);

/// With its rows and columns in a random order.
Matrix shuffled(const Matrix& matrix, unsigned seed = 1);

/// Along the diagonal.
Matrix side_by_side(Matrix first, const Matrix& second);

}  // namespace krylith::test
