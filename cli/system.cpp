#include "system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <string_view>
#include <type_traits>
#include <vector>

#include "console.hpp"
#include "finite.hpp"
#include "krylith/error.hpp"
#include "krylith/rigid_body_modes.hpp"
#include "krylith/solver.hpp"
#include "ranks.hpp"

namespace krylith::cli {
namespace {

double known_solution(std::int64_t i) { return 1 + std::sin(static_cast<double>(i + 1)) / 2; }

/// A x*, for an A on the host. Rows often cancel, so each is summed in extended precision and rounded once. That also
/// gives every device and kernel the same b.
template <Scalar T>
std::vector<T> known_right_hand_side(const Csr<T>& A) {
  using Wide = std::conditional_t<is_complex<T>, std::complex<long double>, long double>;
  const auto* offsets = A.row_offsets().data();
  const std::span<const std::int32_t> columns = A.columns();
  const auto [first, last] = columns.empty() ? std::ranges::minmax({0}) : std::ranges::minmax(columns);
  std::vector<double> x(last - first + 1);
  for (std::int64_t j = first; j <= last; ++j) x[j - first] = known_solution(j);

  const T* values = A.values().data();
  std::vector<T> b(A.rows());
  for (std::int64_t i = 0; i < std::ssize(b); ++i) {
    Wide sum = 0;
    for (auto k = offsets[i]; k < offsets[i + 1]; ++k)
      sum += Wide(values[k]) * static_cast<long double>(x[columns[k] - first]);
    b[i] = static_cast<T>(sum);
    if (!is_finite(b[i])) {
      throw InvalidArgument(fmt::format("row {} of b = A x* overflows this precision; give a right-hand side", i + 1));
    }
  }
  return b;
}

/// x plus the part of x* that lies in the null space.
template <Scalar T>
Dense<T> with_known_null_part(const System<T>& system, const Dense<T>& x) {
  const std::int64_t first = ranks::count_before(x.rows());
  std::vector<T> values(x.rows());
  for (std::int64_t i = 0; i < x.rows(); ++i) values[i] = static_cast<Real<T>>(known_solution(first + i));
  const auto sum = Dense<T>::from_vector(x.executor(), std::move(values));
  const Dense<T> projected = sum.clone();
  // With no iterations, a solve only projects its guess.
  solve(ranks::join(system.A), system.b, projected,
        {.solver = "cg",
         .preconditioner = "none",
         .max_iterations = 0,
         .pack = false,
         .null_space = system.options.null_space});
  axpy(-1, projected, sum);
  axpy(1, x, sum);
  return sum;
}

std::optional<InputFile> open_if_given(const std::string& path, const MatrixArguments& arguments) {
  return path.empty() || !ranks::is_first() ? std::nullopt : std::optional(open_file(path, arguments));
}

}  // namespace

SystemFiles::SystemFiles(const SolveArguments& arguments)
    : arguments_(arguments),
      matrix_(arguments),
      rhs_(open_if_given(arguments.rhs, arguments)),
      guess_(open_if_given(arguments.guess, arguments)),
      null_space_(open_if_given(arguments.null_space, arguments)),
      near_null_space_(open_if_given(arguments.near_null_space, arguments)),
      coordinates_(open_if_given(arguments.coordinates, arguments)) {
  if (rhs_) rhs_ = rhs_->as_right_hand_side();
}

bool SystemFiles::is_complex() const {
  return ranks::any(matrix_.is_complex() || (rhs_ && rhs_->is_complex()) || (guess_ && guess_->is_complex()) ||
                    (null_space_ && null_space_->is_complex()));
}

template <Scalar T>
std::optional<System<T>> SystemFiles::read(const Executor& exec) {
  Csr<T> A = matrix_.read_on_host<T>(exec);
  const std::optional<Dense<double>> nodes = read_nodes(exec);
  const int node_size = std::max({static_cast<int>(ranks::total_count(nodes ? nodes->cols() : 0)),
                                  arguments_.options.amg.block_size, arguments_.options.block_jacobi.block_size});
  if (node_size > 1) A = ranks::balance(A, node_size);
  if (const std::int64_t rows = ranks::total_count(A.rows()); ranks::count() > 1 && rows != A.cols())
    throw InvalidArgument(
        fmt::format("{} is {} x {}, but --distributed needs a square matrix", arguments_.matrix, rows, A.cols()));
  const std::int64_t unknowns = ranks::count() > 1 ? A.rows() : A.cols();
  if (!rhs_ && matrix_.file()) rhs_ = matrix_.file()->right_hand_side();
  if (!arguments_.reading.rhs_variable.empty() && ranks::is_first() && (!rhs_ || rhs_->variable().empty()))
    throw InvalidArgument("--rhs-variable is for a MATLAB or Octave file; drop it");
  if (is_complex() && !krylith::is_complex<T>) return std::nullopt;

  using enum RightHandSide;
  const RightHandSide source = ranks::any(rhs_.has_value()) ? (arguments_.rhs.empty() ? stored : given) : generated;
  const auto b = source != generated
                     ? read_vectors<T>(rhs_, source == stored ? "the stored right-hand side" : arguments_.rhs,
                                       "a right-hand side", A.rows(), exec)
                     : Dense<T>::from_vector(exec, known_right_hand_side(A));

  const auto guess = !arguments_.guess.empty() ? read_vectors<T>(guess_, arguments_.guess, "a guess", unknowns, exec)
                                               : Dense<T>::zeros(exec, unknowns, b.cols());
  if (guess.cols() != b.cols()) {
    throw InvalidArgument(
        fmt::format("{} is {} x {}, but the guess must be {} x {} to fit the matrix and the right-hand side",
                    arguments_.guess, A.cols(), guess.cols(), A.cols(), b.cols()));
  }

  SolveOptions options = arguments_.options;
  options.amg = read_amg_options(exec, A.rows(), nodes);
  if (!arguments_.null_space.empty())
    options.null_space = read_vectors<T>(null_space_, arguments_.null_space, "a null space", A.rows(), exec);
  return System<T>{moved_to(exec, A), b, guess, options, source};
}

template <Scalar T>
Dense<T> SystemFiles::read_vectors(const std::optional<InputFile>& file, const std::string& path, std::string_view role,
                                   std::int64_t rows, const Executor& exec) const {
  const std::int64_t all_rows = ranks::total_count(rows);
  const std::string needs = fmt::format("{} for {} must have {} rows", role, arguments_.matrix, all_rows);
  const Executor host = host_for(exec, arguments_);
  const Dense<T> read = file ? read_columns<T>(*file, path, all_rows, needs, host) : Dense<T>::zeros(host, 0, 0);
  return moved_to(exec, ranks::redistribute(read, rows));
}

std::optional<Dense<double>> SystemFiles::read_nodes(const Executor& exec) const {
  if (!arguments_.may_use_amg() || !arguments_.near_null_space.empty()) return std::nullopt;
  return coordinates_ ? coordinates_->read_dense<double>(exec) : matrix_.coordinates(exec);
}

AmgOptions SystemFiles::read_amg_options(const Executor& exec, std::int64_t rows,
                                         const std::optional<Dense<double>>& nodes) const {
  AmgOptions options = arguments_.options.amg;
  if (!arguments_.may_use_amg()) return options;
  if (!arguments_.near_null_space.empty()) {
    options.near_null_space =
        read_vectors<double>(near_null_space_, arguments_.near_null_space, "a near-null space", rows, exec);
  } else if (ranks::any(nodes.has_value())) {
    if (const std::int64_t all_rows = ranks::total_count(rows); nodes && nodes->rows() * nodes->cols() != all_rows) {
      throw InvalidArgument(fmt::format("{} is {} x {}, but must have one coordinate for each of the {} rows of {}",
                                        arguments_.coordinates, nodes->rows(), nodes->cols(), all_rows,
                                        arguments_.matrix));
    }
    options.near_null_space =
        ranks::redistribute(nodes ? rigid_body_modes(*nodes) : Dense<double>::zeros(exec, 0, 0), rows);
    if (options.block_size == 0) options.block_size = static_cast<int>(ranks::total_count(nodes ? nodes->cols() : 0));
  }
  return options;
}

std::vector<std::string> inputs_of(const SolveArguments& arguments) {
  return {arguments.matrix, arguments.rhs, arguments.null_space, arguments.near_null_space, arguments.coordinates};
}

void note_source_of_b(RightHandSide source, const SolveArguments& arguments) {
  if (arguments.quiet || source == RightHandSide::given) return;
  note(source == RightHandSide::stored ? "using the right-hand side that is stored with the matrix"
                                       : fmt::format("no right-hand side was given; using b = {}", generated_b));
}

template <Scalar T>
std::optional<std::string> warning_of_vanished_b(const Dense<T>& b) {
  if (!std::is_same_v<Real<T>, float>) return std::nullopt;
  for (std::int64_t j = 0; j < b.cols(); ++j) {
    if (ranks::any(std::ranges::any_of(b.column(j).to_vector(), [](T value) { return value != T{0}; }))) continue;
    return fmt::format("{} is zero in float; if the files hold values below 1e-45, use --precision double",
                       b.cols() == 1 ? "b" : fmt::format("column {} of b", j + 1));
  }
  return std::nullopt;
}

template <Scalar T>
double solution_error(const System<T>& system, const Dense<T>& x) {
  const std::vector<T> values = (system.options.null_space.empty() ? x : with_known_null_part(system, x)).to_vector();
  const std::int64_t first = ranks::count_before(x.rows());
  // Extended precision has the range for the square of any double.
  long double error = 0;
  long double size = 0;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    const long double exact = known_solution(first + i);
    error += std::norm(std::complex<long double>(values[i]) - exact);
    size += exact * exact;
  }
  const double whole_size = ranks::total(static_cast<double>(size));
  const double own = values.empty() ? 0 : static_cast<double>(std::sqrt(error / whole_size));
  return norm(ranks::gather(Dense<double>::filled(Executor::cpu(1), 1, own)));
}

#define KRYLITH_INSTANTIATE(T)                                                \
  template std::optional<System<T>> SystemFiles::read(const Executor&);       \
  template std::optional<std::string> warning_of_vanished_b(const Dense<T>&); \
  template double solution_error(const System<T>&, const Dense<T>&)

KRYLITH_INSTANTIATE(float);
KRYLITH_INSTANTIATE(double);
KRYLITH_INSTANTIATE(std::complex<float>);
KRYLITH_INSTANTIATE(std::complex<double>);

}  // namespace krylith::cli
