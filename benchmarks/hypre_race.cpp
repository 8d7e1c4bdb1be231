// mpirun -n 2 krylith_vs_hypre [MATRIX...]
// Times a solve with AMG beside hypre's BoomerAMG, with one core a rank, and prints the ratio as Markdown. A file's
// right-hand side is NAME_b.npy, if that stands beside it.

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iostream>
#include <numeric>

#include "krylith/mpi.hpp"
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
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  work();
  double elapsed = MPI_Wtime() - start;
  MPI_Allreduce(MPI_IN_PLACE, &elapsed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return elapsed;
}

bool is_first_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

/// This rank's rows, in the order of the whole and with about its share of the entries.
struct SplitSystem {
  SplitSystem(const Problem& problem, const Vector& whole_b)
      : block_size(kl::structure_of(problem.A).unknowns_a_node),
        rows(kl::mpi::balance(MPI_COMM_WORLD,
                              is_first_rank() ? problem.A : Matrix::from_triplets(problem.A.executor(), 0, 0, {}),
                              block_size)),
        A(kl::mpi::Matrix<double>::from_rows(MPI_COMM_WORLD, rows)),
        b(kl::mpi::redistribute(MPI_COMM_WORLD, is_first_rank() ? whole_b : Vector::zeros(A.executor(), 0), A.rows())) {
  }

  double relative_residual(const Vector& x) const {
    Vector product = b.clone();
    A.apply(x, product);
    const auto square = [](const Vector& v) { return kl::mpi::sum(MPI_COMM_WORLD, kl::dot(v, v)); };
    return std::sqrt(square(b - product) / square(b));
  }

  int block_size;
  Matrix rows;
  kl::mpi::Matrix<double> A;
  Vector b;
};

/// What differs from BoomerAMG's defaults. It is always told the unknowns of a node.
struct HypreSettings {
  std::string name;
  int aggressive_levels = 0;
  double strength = 0.25;
  bool uses_gmres = false;
};

/// A x = b in hypre's own storage.
class Hypre {
 public:
  explicit Hypre(const SplitSystem& system) : rows_(system.rows.rows()), block_size_(system.block_size) {
    const Matrix& A = system.rows;
    const auto first = static_cast<int>(system.A.first_row());
    const auto count = static_cast<int>(A.rows());
    const int last = first + count - 1;
    std::iota(rows_.begin(), rows_.end(), first);
    std::vector<int> lengths(A.rows() + 1);
    std::adjacent_difference(A.row_offsets().data(), A.row_offsets().data() + A.rows() + 1, lengths.begin());
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &A_);
    HYPRE_IJMatrixSetObjectType(A_, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(A_);
    HYPRE_IJMatrixSetValues(A_, count, &lengths[1], rows_.data(), A.columns().data(), A.values().data());
    HYPRE_IJMatrixAssemble(A_);
    for (HYPRE_IJVector* vector : {&b_, &x_}) {
      HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, vector);
      HYPRE_IJVectorSetObjectType(*vector, HYPRE_PARCSR);
      HYPRE_IJVectorInitialize(*vector);
      HYPRE_IJVectorSetValues(*vector, count, rows_.data(), system.b.data());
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

  Timing solve(const HypreSettings& settings, Vector& answer) const {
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
    HYPRE_BoomerAMGSetAggNumLevels(amg, settings.aggressive_levels);
    HYPRE_BoomerAMGSetStrongThreshold(amg, settings.strength);
    HYPRE_BoomerAMGSetNumFunctions(amg, block_size_);

    HYPRE_Solver method = nullptr;
    Timing timing;
    HYPRE_Int iterations = 0;
    if (settings.uses_gmres) {
      HYPRE_ParCSRGMRESCreate(MPI_COMM_WORLD, &method);
      HYPRE_ParCSRGMRESSetTol(method, rtol);
      HYPRE_ParCSRGMRESSetKDim(method, restart);
      HYPRE_ParCSRGMRESSetPrecond(method, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
      timing = {seconds([&] { HYPRE_ParCSRGMRESSetup(method, A, b, x); }),
                seconds([&] { HYPRE_ParCSRGMRESSolve(method, A, b, x); })};
      HYPRE_ParCSRGMRESGetNumIterations(method, &iterations);
      HYPRE_ParCSRGMRESDestroy(method);
    } else {
      HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &method);
      HYPRE_ParCSRPCGSetTol(method, rtol);
      HYPRE_ParCSRPCGSetTwoNorm(method, 1);
      HYPRE_ParCSRPCGSetMaxIter(method, 300);
      HYPRE_ParCSRPCGSetPrecond(method, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
      timing = {seconds([&] { HYPRE_ParCSRPCGSetup(method, A, b, x); }),
                seconds([&] { HYPRE_ParCSRPCGSolve(method, A, b, x); })};
      HYPRE_ParCSRPCGGetNumIterations(method, &iterations);
      HYPRE_ParCSRPCGDestroy(method);
    }
    timing.iterations = iterations;
    HYPRE_IJVectorGetValues(x_, static_cast<int>(rows_.size()), rows_.data(), answer.data());
    HYPRE_BoomerAMGDestroy(amg);
    return timing;
  }

 private:
  std::vector<int> rows_;
  int block_size_;
  HYPRE_IJMatrix A_ = nullptr;
  HYPRE_IJVector b_ = nullptr;
  HYPRE_IJVector x_ = nullptr;
};

/// With no setting but the tolerance. A new matrix remembers nothing of the last solve, and like hypre's it is made
/// before the clock starts.
Timing solve_with_krylith(const SplitSystem& system, Vector& x) {
  kl::fill(x, 0.0);
  const auto A = kl::mpi::Matrix<double>::from_rows(MPI_COMM_WORLD, made_anew(system.rows));
  std::optional<kl::Solver<double>> solver;
  Timing timing{seconds([&] { solver.emplace(A, kl::for_one_solve({.rtol = rtol}, 1)); })};
  timing.solve = seconds([&] { timing.iterations = solver->solve(system.b, x).iterations(); });
  return timing;
}

Vector right_hand_side(const std::filesystem::path& name, const Problem& problem) {
  const std::filesystem::path file = name.parent_path() / (name.stem().string() + "_b.npy");
  return exists(file) ? kl::read_dense<double>(file, problem.A.executor())
                      : (problem.reference * known_solution(problem.A.rows())).to(problem.A.executor());
}

void add_rows(Table& table, const std::string& name) {
  const Problem problem = Problem::load(name, kl::Executor::cpu(1));
  const SplitSystem system(problem, right_hand_side(name, problem));
  Vector x = Vector::zeros(system.A.executor(), system.A.rows());
  const Hypre hypre(system);
  const bool is_symmetric = kl::choose(problem.A, {.preconditioner = "jacobi"}).solver == "cg";
  std::vector<HypreSettings> settings{{"hypre", 0, 0.25, !is_symmetric},
                                      {"strength 0.5", 0, 0.5, !is_symmetric},
                                      {"aggressive", 1, 0.25, !is_symmetric},
                                      {"both", 1, 0.5, !is_symmetric}};
  // Identity rows leave A unsymmetric, and yet CG often converges.
  if (!is_symmetric) settings.push_back({"aggressive, CG", 1});

  // In turns, so that a busy spell of the machine falls on all alike.
  constexpr int rounds = 3;
  const std::size_t contenders = settings.size() + 1;
  std::vector<std::vector<Timing>> timings(contenders);
  std::vector<bool> has_converged(contenders, true);
  for (std::size_t turn = 0; turn < rounds * contenders; ++turn) {
    const std::size_t k = turn % contenders;
    timings[k].push_back(k < settings.size() ? hypre.solve(settings[k], x) : solve_with_krylith(system, x));
    if (!(system.relative_residual(x) <= 2 * rtol)) has_converged[k] = false;
  }
  double best = HUGE_VAL;
  for (std::size_t k = 0; k < contenders; ++k) {
    std::ranges::sort(timings[k], {}, &Timing::whole);
    if (k < settings.size() && has_converged[k]) best = std::min(best, timings[k][rounds / 2].whole());
  }
  for (std::size_t k = 0; k < contenders && is_first_rank(); ++k) {
    const Timing& median = timings[k][rounds / 2];
    table.add({.matrix = problem.name,
               .contender = k < settings.size() ? settings[k].name : "krylith",
               .cells = {std::to_string(median.iterations), fmt::format("{:.0f}", 1e3 * median.set_up),
                         fmt::format("{:.0f}", 1e3 * median.solve)},
               .speed_up = best / median.whole(),
               .fault = has_converged[k] ? "" : "it missed the tolerance"});
  }
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  HYPRE_Init();
  if (!bench::is_first_rank()) std::ignore = std::freopen("/dev/null", "w", stdout);
  std::vector<std::string> matrices(argv + 1, argv + argc);
  if (matrices.empty()) matrices = {"diffusion7:100"};
  bench::Table table(
      "AMG with one core a rank",
      "In double, from zero to a relative residual of 1e-08. The speed-up is over hypre " HYPRE_RELEASE_VERSION
      "\nwith the best of its settings.",
      {{"Iterations", 10}, {"Set-up, ms", 10}, {"Solve, ms", 9}});
  for (const std::string& name : matrices) bench::add_rows(table, name);
  HYPRE_Finalize();
  MPI_Finalize();
  return table.finish() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "krylith_vs_hypre: " << error.what() << '\n';
  return 2;
}
