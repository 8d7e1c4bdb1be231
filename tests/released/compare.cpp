#include <krylith/compare.hpp>

#include <algorithm>
#include <cassert>
#include <krylith/gallery.hpp>
#include <krylith/jacobi.hpp>
#include <sstream>

namespace kl = krylith;

int main() {
  const auto exec = kl::Executor::best();
  const auto A = kl::gallery<double>("diffusion5", 8, exec);
  const auto b = kl::Dense<double>::filled(exec, A.rows(), 1);
  const auto mine = [](const kl::Operator<double>& matrix) { return kl::jacobi(matrix); };
  const auto go_on = [](std::string_view solver, std::string_view, const kl::Progress&) { return !solver.empty(); };

  const kl::Comparison comparison =
      kl::compare(A, b, {{.name = "mine", .make = mine}},
                  {.solve = {.solver = "cg"}, .time_limit = 600, .patience = 1e9, .progress = go_on});
  const auto entry = std::ranges::find(comparison.entries, "mine", &kl::Comparison::Entry::preconditioner);
  assert(comparison.converged() && entry != comparison.entries.end());
  assert(entry->converged() && !entry->automatic && entry->warnings.empty());
  assert(entry->seconds() == entry->setup_seconds + entry->solve_seconds);

  std::ostringstream table;
  table << comparison;
  assert(table.str().find("mine") != std::string::npos);
}
