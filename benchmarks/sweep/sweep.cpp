// The C++ and C interfaces beside Eigen, on the files that sweep.py has written. It prints a line for each feature.

#include <fmt/format.h>

#include <Eigen/Sparse>
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <functional>
#include <unsupported/Eigen/IterativeSolvers>
#include <unsupported/Eigen/SparseExtra>
#include <vector>

#include "krylith.h"
#include "krylith/krylith.hpp"

namespace {

namespace kl = krylith;
using ByRows = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using ByColumns = Eigen::SparseMatrix<double>;
using Vector = Eigen::VectorXd;
using Call = std::function<void()>;

constexpr int iterations = 20;
constexpr int whole_matrix = Eigen::Lower | Eigen::Upper;

/// One matrix as each library holds it.
struct Twin {
  explicit Twin(const std::filesystem::path& file)
      : ours(kl::read_matrix<double>(file, kl::Executor::cpu())),
        theirs(Eigen::Map<const ByRows>(ours.rows(), ours.cols(), ours.nnz(), ours.row_offsets().data(),
                                        ours.columns().data(), ours.values().data())),
        by_columns(theirs) {}

  kl::Csr<double> ours;
  ByRows theirs;
  ByColumns by_columns;
};

class Sweep {
 public:
  explicit Sweep(const std::filesystem::path& folder)
      : folder_(folder),
        heat_(folder / "heat.npz"),
        transport_(folder / "transport.npz"),
        b_(kl::read_dense<double>(folder / "b.txt", exec_)),
        x_(b_.clone()),
        their_b_(Vector::Map(b_.data(), b_.rows())),
        their_x_(their_b_) {}

  void products();
  void algebra();
  void methods();
  void whole_solves();
  void from_c();

 private:
  /// The two take turns, after a round that compares their x. The medians count.
  void race(std::string_view feature, const Call& ours, const Call& theirs, std::string_view interface = "C++");

  /// For work whose result is a matrix. The first round compares their products with b.
  template <class Ours, class Theirs>
  void race_matrices(std::string_view feature, const Ours& ours, const Theirs& theirs) {
    ours().apply(b_, x_);
    their_x_ = theirs() * their_b_;
    race(feature, [&] { ours(); }, [&] { theirs(); });
  }

  template <class Peer, class Matrix>
  void race_solvers(std::string_view feature, const Twin& A, const Matrix& theirs, const kl::SolveOptions& options) {
    const auto solve_by_peer = [&] {
      Peer peer;
      if constexpr (requires { peer.setTolerance(0); }) {
        peer.setTolerance(*options.rtol);
        peer.setMaxIterations(options.max_iterations);
      }
      peer.compute(theirs);
      their_x_ = peer.solve(their_b_);
    };
    race(
        feature,
        [&] {
          kl::fill(x_, 0.0);
          kl::solve(A.ours, b_, x_, options);
        },
        solve_by_peer);
  }

  kl::Executor exec_ = kl::Executor::cpu();
  std::filesystem::path folder_;
  Twin heat_;
  Twin transport_;
  kl::Dense<double> b_;
  kl::Dense<double> x_;
  Vector their_b_;
  Vector their_x_;
};

void Sweep::race(std::string_view feature, const Call& ours, const Call& theirs, std::string_view interface) {
  ours();
  theirs();
  const double difference = (Vector::Map(x_.data(), x_.rows()) - their_x_).norm() / their_x_.norm();
  std::array<std::vector<double>, 2> seconds;
  for (double total = 0; total < 0.3;) {
    for (int side = 0; side < 2; ++side) {
      const auto start = std::chrono::steady_clock::now();
      side == 0 ? ours() : theirs();
      total +=
          seconds[side].emplace_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  }
  for (auto& times : seconds) std::ranges::sort(times);
  const std::size_t middle = seconds[0].size() / 2;
  fmt::print("{}\t{}\t{}\t{}\t{}\n", interface, feature, seconds[0][middle], seconds[1][middle], difference);
}

void Sweep::products() {
  const kl::Csr<double>& A = transport_.ours;
  const auto by_peer = [&] { their_x_.noalias() = transport_.theirs * their_b_; };
  const std::vector<kl::Operator<double>> formats{A, kl::pack(A), kl::to_coo(A), kl::to_sell(A), kl::to_hyb(A)};
  for (const auto& format : formats)
    race(fmt::format("product in {}", format.name()), [&] { format.apply(b_, x_); }, by_peer);
  race(
      "transposed product", [&] { A.apply(b_, x_, kl::Op::transpose); },
      [&] { their_x_.noalias() = transport_.theirs.transpose() * their_b_; });

  Eigen::MatrixXd block = their_b_.replicate(1, 8);
  Eigen::MatrixXd ours = block;
  Eigen::MatrixXd theirs = block;
  const auto view = [&](Eigen::MatrixXd& columns) {
    return kl::Dense<double>::view(exec_, columns.data(), A.rows(), 8);
  };
  race(
      "product with 8 columns",
      [&] {
        A.apply(view(block), view(ours));
        Vector::Map(x_.data(), x_.rows()) = ours.col(7);
      },
      [&] {
        theirs.noalias() = transport_.theirs * block;
        their_x_ = theirs.col(7);
      });
}

void Sweep::algebra() {
  const kl::Csr<double>& A = transport_.ours;
  const ByRows& E = transport_.theirs;
  std::vector<kl::Triplet<double>> triplets;
  std::vector<Eigen::Triplet<double>> their_triplets;
  for (int i = 0; i < E.rows(); ++i) {
    for (ByRows::InnerIterator entry(E, i); entry; ++entry) {
      const auto j = static_cast<int>(entry.col());
      for (const auto& [row, col] : {std::pair{i, j}, {j, i}}) {
        triplets.push_back({row, col, entry.value()});
        their_triplets.emplace_back(row, col, entry.value());
      }
    }
  }
  race_matrices(
      "from_triplets", [&] { return kl::Csr<double>::from_triplets(exec_, A.rows(), A.cols(), triplets); },
      [&] {
        ByRows assembled(E.rows(), E.cols());
        assembled.setFromTriplets(their_triplets.begin(), their_triplets.end());
        return assembled;
      });
  race_matrices("transpose", [&] { return kl::transpose(A); }, [&] { return ByRows(E.transpose()); });
  race_matrices("sparse sum", [&] { return kl::add(A, heat_.ours); }, [&] { return ByRows(E + heat_.theirs); });
  race_matrices("sparse product", [&] { return kl::multiply(A, A); }, [&] { return ByRows(E * E); });

  Eigen::PermutationMatrix<Eigen::Dynamic> P;
  race("amd ordering", [&] { kl::amd_ordering(A); }, [&] { Eigen::AMDOrdering<int>()(transport_.by_columns, P); });
  const auto order = kl::Array<std::int32_t>::view(exec_, P.indices().data(), P.size());
  race_matrices("permutation", [&] { return kl::permuted(A, order); }, [&] { return ByRows(P.transpose() * E * P); });

  race(
      "write .mtx", [&] { kl::write_matrix(folder_ / "ours.mtx", A); },
      [&] { Eigen::saveMarket(E, folder_ / "theirs.mtx"); });
  race_matrices(
      "read .mtx", [&] { return kl::read_matrix<double>(folder_ / "ours.mtx", exec_); },
      [&] {
        ByRows read;
        Eigen::loadMarket(read, folder_ / "theirs.mtx");
        return read;
      });
}

void Sweep::methods() {
  const auto limited = [](const char* method, const char* preconditioner, int limit) {
    return kl::SolveOptions{.solver = method, .preconditioner = preconditioner, .rtol = 1e-30, .max_iterations = limit};
  };
  using Eigen::IdentityPreconditioner;
  race_solvers<Eigen::ConjugateGradient<ByRows, whole_matrix>>("cg, 20 iterations", heat_, heat_.theirs,
                                                               limited("cg", "jacobi", iterations));
  race_solvers<Eigen::MINRES<ByRows, whole_matrix>>("minres, 20 iterations", heat_, heat_.theirs,
                                                    limited("minres", "none", iterations));
  race_solvers<Eigen::GMRES<ByRows, IdentityPreconditioner>>("gmres, 20 iterations", transport_, transport_.theirs,
                                                             limited("gmres", "none", iterations));
}

void Sweep::whole_solves() {
  const auto to_the_end = [](const char* method, const char* preconditioner) {
    return kl::SolveOptions{.solver = method, .preconditioner = preconditioner, .rtol = 1e-8, .max_iterations = 20'000};
  };
  using Cholesky = Eigen::SimplicialLDLT<ByColumns>;
  using Lu = Eigen::SparseLU<ByColumns>;
  race_solvers<Cholesky>("solve, symmetric", heat_, heat_.by_columns, {});
  race_solvers<Lu>("solve, nonsymmetric", transport_, transport_.by_columns, {});
  race_solvers<Cholesky>("direct, symmetric", heat_, heat_.by_columns, {.solver = "direct"});
  race_solvers<Lu>("direct, nonsymmetric", transport_, transport_.by_columns, {.solver = "direct"});
  race_solvers<Eigen::ConjugateGradient<ByColumns, whole_matrix, Eigen::IncompleteCholesky<double>>>(
      "cg with ic0", heat_, heat_.by_columns, to_the_end("cg", "ic0"));
  race_solvers<Eigen::BiCGSTAB<ByRows, Eigen::IncompleteLUT<double>>>(
      "bicgstab with ilut", transport_, transport_.theirs, to_the_end("bicgstab", "ilut"));
}

void Sweep::from_c() {
  const kl::Csr<double>& A = heat_.ours;
  krylith_csr matrix{};
  matrix.rows = matrix.cols = A.rows();
  matrix.row_offsets = A.row_offsets().data();
  matrix.columns = A.columns().data();
  matrix.values = A.values().data();
  krylith_solver* solver = nullptr;
  Eigen::SimplicialLDLT<ByColumns> peer;
  const auto create = [&](const char* options) {
    krylith_destroy(solver);
    if (krylith_create(&solver, &matrix, options) != KRYLITH_OK) throw std::runtime_error(krylith_message());
  };
  const auto solve = [&] {
    kl::fill(x_, 0.0);
    if (krylith_solve(solver, b_.data(), x_.data()) != KRYLITH_OK) throw std::runtime_error(krylith_message());
  };
  race(
      "solve",
      [&] {
        create(nullptr);
        solve();
      },
      [&] { their_x_ = peer.compute(heat_.by_columns).solve(their_b_); }, "C");
  create("solver=direct");
  race(
      "factorise again and solve",
      [&] {
        krylith_refresh(solver);
        solve();
      },
      [&] {
        peer.factorize(heat_.by_columns);
        their_x_ = peer.solve(their_b_);
      },
      "C");
  krylith_destroy(solver);
}

}  // namespace

int main(int /*argc*/, char** argv) try {
  Sweep sweep(argv[1]);
  sweep.products();
  sweep.algebra();
  sweep.methods();
  sweep.whole_solves();
  sweep.from_c();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
