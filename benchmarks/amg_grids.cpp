// Counts the iterations of CG with AMG on a grid and on one three times finer, and prints them as Markdown.

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/amg.hpp"
#include "krylith/solver.hpp"
#include "problem.hpp"
#include "support/grids.hpp"

namespace bench {
namespace {

using Grid = kl::test::Matrix;

std::string iterations_on(const Grid& grid, kl::AmgCoarsening coarsening = kl::AmgCoarsening::automatic) {
  const kl::Executor exec = kl::Executor::best();
  const Matrix A = kl::test::csr<double>(exec, grid);
  const Vector b = A * known_solution(A.rows()).to(exec);
  kl::Solver<double> solver(A, kl::amg(A, {.coarsening = coarsening}), {.solver = "cg"});
  const kl::Result result = solver.solve(b, Vector::zeros(exec, A.rows()));
  return result.converged() ? std::to_string(result.iterations()) : std::string(to_string(result.status()));
}

void print_row(std::string_view name, int side, const std::function<Grid(int)>& make) {
  const Grid coarse = make(side);
  const Grid fine = make(3 * side);
  constexpr auto aggregation = kl::AmgCoarsening::aggregation;
  std::cout << fmt::format("| {} | {}, {} | {}, {} | {}, {} |\n", name, iterations_on(coarse), iterations_on(fine),
                           iterations_on(shuffled(coarse)), iterations_on(shuffled(fine)),
                           iterations_on(coarse, aggregation), iterations_on(fine, aggregation))
            << std::flush;
}

Grid random_jumps(int side, int dimensions) {
  std::mt19937 random(side);
  std::vector<double> cells(static_cast<std::size_t>(side) * side * (dimensions == 3 ? side : 1));
  std::ranges::generate(cells, [&] { return random() % 2 == 0 ? 1 : 1e5; });
  return kl::test::matrix_of({side, dimensions, [&](int x, int y, int z) { return cells[x + side * (y + side * z)]; }});
}

Grid cube_with_inclusions(int side) {
  const auto inside = [side](int x) { return 5 * x / side % 2 == 1; };
  return kl::test::matrix_of(
      {side, 3, [=](int x, int y, int z) { return inside(x) && inside(y) && inside(z) ? 1e5 : 1; }});
}

void print_table() {
  using kl::test::from_gallery;
  using kl::test::matrix_of;
  constexpr int square = 600;
  constexpr int cube = 40;
  std::cout << fmt::format("Device: {}.\n\n", kl::Executor::best().name());
  std::cout << "| Problem | Default | Rows shuffled | With aggregation |\n| --- | ---: | ---: | ---: |\n";
  print_row("`diffusion5`", square, [](int m) { return from_gallery("diffusion5", m); });
  print_row("`diffusion7`", cube, [](int m) { return from_gallery("diffusion7", m); });
  print_row("`diffusion27`", cube, [](int m) { return from_gallery("diffusion27", m); });
  print_row("`mesh`, with as many rows as a cube", cube, [](int m) { return from_gallery("mesh", m * m * m); });
  print_row("Square, each cell 1 or 10⁵ at random", square, [](int m) { return random_jumps(m, 2); });
  print_row("Cube, the same", cube, [](int m) { return random_jumps(m, 3); });
  print_row("Cube, with inclusions of 10⁵", cube, cube_with_inclusions);
  print_row("Square, 1000:1 anisotropy", square,
            [](int m) { return matrix_of({.side = m, .along_axis = {1000, 1, 1}}); });
  print_row("Cube, 1000:1:1", cube,
            [](int m) { return matrix_of({.side = m, .dimensions = 3, .along_axis = {1000, 1, 1}}); });
}

}  // namespace
}  // namespace bench

int main() try { bench::print_table(); } catch (const std::exception& error) {
  std::cerr << "krylith_bench_amg_grids: " << error.what() << '\n';
  return 2;
}
