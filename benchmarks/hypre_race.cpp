// Times AMG-preconditioned CG on one CPU core beside hypre's BoomerAMG-PCG, and prints the ratio as Markdown.

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <fmt/format.h>
#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <numeric>

#include "krylith/krylith.hpp"
#include "system.hpp"
#include "table.hpp"

namespace bench {
namespace {

struct Timing {
  double set_up = 0;
  double solve = 0;
  std::int64_t iterations = 0;

  double whole() const { return set_up + solve; }
};

double seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A x = b in hypre's own storage.
class Hypre {
 public:
  Hypre(const Matrix& A, const Vector& b) : rows_(A.rows()) {
    const auto last = static_cast<int>(A.rows() - 1);
    std::iota(rows_.begin(), rows_.end(), 0);
    std::vector<int> lengths(A.rows() + 1);
    std::adjacent_difference(A.row_offsets().data(), A.row_offsets().data() + A.rows() + 1, lengths.begin());
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, 0, last, 0, last, &A_);
    HYPRE_IJMatrixSetObjectType(A_, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(A_);
    HYPRE_IJMatrixSetValues(A_, last + 1, &lengths[1], rows_.data(), A.columns().data(), A.values().data());
    HYPRE_IJMatrixAssemble(A_);
    for (HYPRE_IJVector* vector : {&b_, &x_}) {
      HYPRE_IJVectorCreate(MPI_COMM_WORLD, 0, last, vector);
      HYPRE_IJVectorSetObjectType(*vector, HYPRE_PARCSR);
      HYPRE_IJVectorInitialize(*vector);
      HYPRE_IJVectorSetValues(*vector, last + 1, rows_.data(), b.data());
      HYPRE_IJVectorAssemble(*vector);
    }
  }
  Hypre(const Hypre&) = delete;
  Hypre& operator=(const Hypre&) = delete;
  ~Hypre() {
    HYPRE_IJMatrixDestroy(A_);
    HYPRE_IJVectorDestroy(b_);
    HYPRE_IJVectorDestroy(x_);
  }

  /// With BoomerAMG's defaults, and aggressive coarsening on so many levels.
  Timing solve(int aggressive_levels, Vector& answer) const {
    HYPRE_ParCSRMatrix A = nullptr;
    HYPRE_ParVector b = nullptr;
    HYPRE_ParVector x = nullptr;
    HYPRE_IJMatrixGetObject(A_, reinterpret_cast<void**>(&A));
    HYPRE_IJVectorGetObject(b_, reinterpret_cast<void**>(&b));
    HYPRE_IJVectorGetObject(x_, reinterpret_cast<void**>(&x));
    HYPRE_ParVectorSetConstantValues(x, 0);

    HYPRE_Solver amg = nullptr;
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetTol(amg, 0);
    HYPRE_BoomerAMGSetAggNumLevels(amg, aggressive_levels);
    HYPRE_Solver cg = nullptr;
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_ParCSRPCGSetTol(cg, rtol);
    HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
    HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);

    Timing timing{seconds([&] { HYPRE_ParCSRPCGSetup(cg, A, b, x); }),
                  seconds([&] { HYPRE_ParCSRPCGSolve(cg, A, b, x); })};
    HYPRE_Int iterations = 0;
    HYPRE_ParCSRPCGGetNumIterations(cg, &iterations);
    timing.iterations = iterations;
    HYPRE_IJVectorGetValues(x_, static_cast<int>(rows_.size()), rows_.data(), answer.data());
    HYPRE_ParCSRPCGDestroy(cg);
    HYPRE_BoomerAMGDestroy(amg);
    return timing;
  }

 private:
  std::vector<int> rows_;
  HYPRE_IJMatrix A_ = nullptr;
  HYPRE_IJVector b_ = nullptr;
  HYPRE_IJVector x_ = nullptr;
};

Timing solve_with_krylith(const Matrix& A, const Vector& b, Vector& x) {
  kl::fill(x, 0.0);
  std::optional<kl::Cg<double>> cg;
  Timing timing{seconds([&] { cg.emplace(A, kl::amg(A), kl::SolveOptions{.rtol = rtol}); })};
  timing.solve = seconds([&] { timing.iterations = cg->solve(b, x).iterations(); });
  return timing;
}

void add_rows(Table& table, const Problem& problem) {
  const Matrix& A = problem.A;
  const Vector b = (problem.reference * known_solution(A.rows())).to(A.executor());
  Vector x = Vector::zeros(A.executor(), A.rows());
  const Hypre hypre(A, b);
  const std::vector<std::pair<std::string, std::function<Timing()>>> contenders{
      {"hypre", [&] { return hypre.solve(0, x); }},
      {"aggressive", [&] { return hypre.solve(1, x); }},
      {"krylith", [&] { return solve_with_krylith(A, b, x); }}};

  // In turns, so that a busy spell of the machine falls on all alike.
  constexpr int rounds = 5;
  std::vector<std::vector<Timing>> timings(contenders.size());
  std::vector<std::string> faults(contenders.size());
  for (std::size_t turn = 0; turn < rounds * contenders.size(); ++turn) {
    const std::size_t k = turn % contenders.size();
    timings[k].push_back(contenders[k].second());
    const double residual = kl::norm(b - A * x) / kl::norm(b);
    if (!(residual <= rtol)) faults[k] = fmt::format("the relative residual is {:.2e}", residual);
  }
  for (std::size_t k = 0; k < contenders.size(); ++k) {
    std::ranges::sort(timings[k], {}, &Timing::whole);
    const Timing& median = timings[k][rounds / 2];
    table.add({.matrix = problem.name,
               .contender = contenders[k].first,
               .cells = {std::to_string(median.iterations), fmt::format("{:.0f}", 1e3 * median.set_up),
                         fmt::format("{:.0f}", 1e3 * median.solve)},
               .speed_up = timings[0][rounds / 2].whole() / median.whole(),
               .fault = faults[k]});
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  std::vector<std::string> matrices(argv + 1, argv + argc);
  if (matrices.empty()) matrices = {"diffusion7:100"};
  bench::Table table("AMG on one core",
                     "CG in double, from zero to a relative residual of 1e-08. hypre " HYPRE_RELEASE_VERSION
                     " has its defaults,\nand then one level of aggressive coarsening.",
                     {{"Iterations", 10}, {"Set-up, ms", 10}, {"Solve, ms", 9}});
  for (const std::string& name : matrices) bench::add_rows(table, bench::Problem::load(name, kl::Executor::cpu(1)));
  HYPRE_Finalize();
  MPI_Finalize();
  return table.finish() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "krylith_vs_hypre: " << error.what() << '\n';
  return 2;
}
